import type { Problem } from '../../base/problems';
import type { Item } from '../../helm/unhook/model';
import type { ChartPin } from '../../lock/chart';
import type { Existing } from '../../manifest/catalog';
import { impliedNamespace } from '../../synth/implied-namespace';
import type { ExistingConfig, Resource, SynthInput } from '../../synth/model';
import { withoutRefusedNulls } from './chart-nulls';
import { generatorOptionsOf } from './generator-flags';
import type { Io } from './io';
import { kindsOf } from './kinds-flag';
import type { UnhookFlags } from './unhook-flags';

export interface UnhookedRelease {
  readonly name: string;
  readonly namespace: string;
  readonly createNamespace: boolean;
  readonly chart?: ChartPin;
  /** The chart's Secrets that the user is to create. */
  readonly existing: readonly Existing[];
  readonly existingConfig: readonly ExistingConfig[];
}

/** A chart's objects, off their hooks, as one release for synth. */
export function unhookedInput(
  items: readonly Item[],
  release: UnhookedRelease,
  flags: UnhookFlags,
  io: Io,
): { input: SynthInput; warnings: Problem[] } {
  const { name, namespace, createNamespace, chart, existing, existingConfig } = release;
  const warnings: Problem[] = [];
  const resources = withoutRefusedNulls(items, flags.keepNulls, warnings).map(
    ({ object, place, revisioned }): Resource => ({
      object,
      place,
      revisioned,
      release: name,
    }),
  );
  if (createNamespace) {
    resources.push({ object: impliedNamespace(namespace), place: '--namespace', release: name, implied: true });
  }
  const input: SynthInput = {
    releases: [
      { name, namespace, chart, existingConfig, generator: generatorOptionsOf(flags), place: chart ? name : '--name' },
    ],
    resources,
    existing,
    kinds: kindsOf(flags, io),
    unknownReferences: 'expect',
    ignoreRules: flags.ignore,
  };
  return { input, warnings };
}
