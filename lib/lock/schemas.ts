import * as z from 'zod/mini';
import { DNS_LABEL } from '../manifest/names';
import { LOCK_FORMAT } from './format';
import { LAST_WAVE } from './wave-numbers';

const flag = z.optional(z.boolean());
const wave = z.int().check(z.gte(0), z.lte(LAST_WAVE));
const someWaves = z.optional(z.array(wave));
const objectKey = z.string().check(z.regex(/^[^/]+\/[^/]*\/./));
const textByKey = z.optional(z.record(z.string(), z.string()));
// These files get deleted, so none may lie outside the output folder.
const outputPath = z.string().check(z.refine(staysInsideFolder));

export const mainFileSchema = z.strictObject({
  format: z.literal([1, LOCK_FORMAT]),
  cluster: z.optional(z.string()),
  fluxNamespace: z.optional(z.string()),
  wiringPrefix: z.optional(z.string().check(z.regex(DNS_LABEL.pattern))),
  verbatimFiles: z.optional(z.array(outputPath)),
});
export const plainFileSchema = z.strictObject({ objects: z.record(objectKey, z.strictObject({ protected: flag })) });
const hash = z.string().check(z.regex(/^[\da-f]*$/));
const tracked = z.strictObject({
  digest: hash,
  runsAt: z.optional(z.string()),
  hash: z.optional(hash),
  literal: flag,
  unrolled: z.optional(hash),
});
export const releaseFileSchema = z.strictObject({
  format: z.optional(z.literal(LOCK_FORMAT)),
  waves: z.array(wave),
  pinnedWaves: someWaves,
  shared: flag,
  removed: z.optional(z.enum(['prune', 'orphan'])),
  application: z.optional(z.string().check(z.regex(DNS_LABEL.pattern))),
  chart: z.optional(z.strictObject({ source: z.string(), version: z.string(), digest: z.string() })),
  existingConfig: textByKey,
  hooks: z.optional(z.strictObject({ requests: z.array(hash), tracked: z.record(objectKey, tracked) })),
  objects: z.record(
    objectKey,
    z.strictObject({ wave, formerWaves: someWaves, protected: flag, hashed: flag, gone: flag, left: flag }),
  ),
});
export const revisionFileSchema = z.strictObject({
  seq: z.int().check(z.gte(0)),
  consumers: z.array(objectKey),
  adopted: flag,
  data: textByKey,
  binaryData: textByKey,
  secret: z.optional(
    z.strictObject({
      version: z.optional(z.string()),
      externalSecret: z.optional(z.record(z.string(), z.unknown())),
      sops: z.optional(z.string()),
    }),
  ),
});
const revisionName = z.string().check(z.regex(DNS_LABEL.pattern));
export const rollbackFileSchema = z.strictObject({ to: revisionName, from: revisionName });

function staysInsideFolder(path: string): boolean {
  const steps = path.split(/[/\\]/);
  return steps.every((step) => !['', '.', '..'].includes(step) && !/[:\0]/.test(step));
}
