import { plural } from '../../../base/text';
import { isEncrypted } from '../../../manifest/sops';
import { type Finding, stuck } from '../finding';
import { type Examined, isOutdated, outdatedLines } from '../objects/examine';
import { withInstallWarning } from '../objects/install-jobs';
import { type ClusterOutput, hasVariables, type Order, type Stage } from '../stages';
import type { Engine, Verdict } from './engine';

/** No engine is known to apply the output, so the objects alone tell. */
export class ObjectsAlone implements Engine {
  public readonly name = 'none';
  public readonly notes = new Set<string>();
  public readonly order: Order;

  /** `unwired` says why nothing applies a stage, where an engine is installed that could. */
  public constructor(
    private readonly output: ClusterOutput,
    private readonly unwired: (stage: Stage) => Finding | undefined = () => undefined,
  ) {
    this.order = output.fluxEntry ? output.fluxOrder() : output.syncWaveOrder();
  }

  public judge(stage: Stage, objects: readonly Examined[]): Promise<Verdict> {
    const verdict = judgeObjects(stage, objects, this.output);
    const unwired = verdict.isPending ? this.unwired(stage) : undefined;
    return Promise.resolve(unwired ? { ...verdict, otherwise: [unwired] } : verdict);
  }
}

/** Also for what no engine's wiring covers, such as plain charts. */
export function judgeObjects(stage: Stage, objects: readonly Examined[], output: ClusterOutput): Verdict {
  const outdated = objects.filter(isOutdated);
  if (outdated.length === 0) return { isPending: false, outdated };
  const [{ entry }] = outdated;
  const target = stage.wave === undefined ? `-f ${output.prefix}${entry.file}` : `-k ${output.prefix}${stage.paths[0]}`;
  // kubectl would apply the variables and the ciphertext as they stand.
  const needsFlux = hasVariables(stage) || objects.some((each) => isEncrypted(each.entry.object));
  const byHand = needsFlux ? '' : `; by hand, that is \`kubectl apply --server-side ${target}\``;
  const fix = `check that this is the right cluster, and whatever applies the output${byHand}`;
  const cause = stuck('not-applied', entry.object, {
    message: `the cluster lacks the output's version of ${plural(outdated.length, 'object')}`,
    evidence: outdatedLines(outdated),
    fix: withInstallWarning(fix, outdated),
  });
  return { isPending: true, outdated, otherwise: [{ ...cause, entry }] };
}
