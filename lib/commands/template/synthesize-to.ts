import type { Problem } from '../../base/problems';
import { EMPTY_LOCK } from '../../lock/lock';
import { toStream } from '../../output/stream';
import type { SynthInput } from '../../synth/model';
import { synthesize } from '../../synth/synthesize';
import type { HelmFlags } from '../shared/helm-flags';
import type { OrderFlags } from '../shared/order-flags';
import { withOrderFlags } from '../shared/ordered-input';
import type { UnhookFlags } from '../shared/unhook-flags';
import type { ValuesFlags } from '../shared/values-flags';
import type { WiringFlags } from '../shared/wiring-flags';

export interface TemplateFlags extends ValuesFlags, HelmFlags, UnhookFlags, OrderFlags, WiringFlags {}

/** Returns what to print: the stream, or with a folder the line that says what changed in it. */
export function synthesizeTo(
  flags: OrderFlags & WiringFlags,
  given: SynthInput,
  release: { readonly name: string; readonly cwd: string },
  review: (warnings: readonly Problem[]) => void,
): string {
  const input = withOrderFlags(given, flags);
  const path = flags.outputDir;
  if (path === undefined) {
    // Only Argo CD keeps the order of a stream.
    const synthesis = synthesize({ ...input, argoCdWaits: true, keepsNoLock: true }, EMPTY_LOCK);
    review(synthesis.warnings);
    return toStream(synthesis);
  }
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a stream needs none of the code that writes trees
  const { writeReleaseFolder } = require('../shared/release-folder') as typeof import('../shared/release-folder');
  return writeReleaseFolder(input, { ...release, path, flags }, review);
}
