import { describe, type KubeObject } from '../../../manifest/object';
import type { Entry } from '../../../output/read/snapshot';
import { diagnoseWebhook } from '../causes';
import { type Finding, stuck } from '../finding';
import type { ClusterView } from '../model';

const SILENT_WEBHOOK = /failed calling webhook \\?"([^"\\]+)/;

/** What the API server says, and what to do about it. The first that matches counts. */
const FIXES: readonly (readonly [RegExp, string])[] = [
  [/denied (?:the )?request/, 'change the object so that the policy admits it, or have the policy changed'],
  [/immutable|updates to \w+ spec for fields other/, 'undo the change to that field, or give the object a new name'],
  [/no matches for kind|could not find the requested resource|CRD is installed/, 'install the CRD of that kind first'],
  [/exceeded quota/, 'raise the ResourceQuota, or ask for less'],
  [/cannot \w+ resource|attempting to grant RBAC/, "give the engine's ServiceAccount that right"],
  [/namespaces \\?"[^"]+" not found/, 'create the Namespace, or deploy the release that has it'],
];

/** An engine's error from applying. `entry` is the object that it names, and `applier` the engine's own object. */
export async function refusedApply(
  message: string,
  entry: Entry | undefined,
  applier: KubeObject,
  cluster: ClusterView,
): Promise<Finding[]> {
  const subject = entry?.object ?? applier;
  const webhook = SILENT_WEBHOOK.exec(message)?.[1];
  if (webhook !== undefined) {
    const [behind] = await diagnoseWebhook(webhook, cluster);
    const cause = stuck('webhook-unavailable', subject, {
      message: `the webhook ${webhook} does not answer, so the API server refuses the apply`,
      evidence: [message, `${describe(behind.object)}: ${behind.message}`],
      fix: behind.fix,
    });
    return [{ ...cause, entry }];
  }
  const cause = stuck('apply-refused', subject, {
    message: 'the API server refuses the apply',
    evidence: [message],
    fix: FIXES.find(([pattern]) => pattern.test(message))?.[1] ?? 'correct the object in the source, and push again',
  });
  return [{ ...cause, entry }];
}

/** The object that an error names first: as `Kind/namespace/name`, or as `Kind.group "name"` or `kinds "name"`. */
export function entryNamedIn(message: string, entries: readonly Entry[]): Entry | undefined {
  const words = new Set(message.split(/[\s,]+/).map((word) => word.replace(/:$/, '')));
  const byPath = entries.find(({ object: { kind, metadata } }) =>
    words.has([kind, metadata.namespace, metadata.name].filter(Boolean).join('/')),
  );
  if (byPath) return byPath;
  const quoted = [...message.matchAll(/(\w+)\S* \\?"([^"\\]+)\\?"/g)];
  return entries.find(({ object: { kind, metadata } }) =>
    quoted.some(([, type, name]) => name === metadata.name && type.toLowerCase().startsWith(stemOf(kind))),
  );
}

/** What a kind and its plural share. */
function stemOf(kind: string): string {
  return kind.toLowerCase().replace(/y$/, '');
}
