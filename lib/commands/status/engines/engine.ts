import type { Finding } from '../finding';
import type { Examined } from '../objects/examine';
import type { Order, Stage } from '../stages';

export type EngineName = 'flux' | 'argocd' | 'none';

/** What an engine says of a stage. */
export interface Verdict {
  /** The engine has yet to apply or pass the stage, so an earlier stage that is not live explains it. */
  readonly isPending: boolean;
  /** The objects that are not what the output says. */
  readonly outdated: readonly Examined[];
  /** Causes that hold whatever the earlier stages and the objects do. */
  readonly causes?: readonly Finding[];
  /** Causes to give where neither of those explains it. */
  readonly otherwise?: readonly Finding[];
  /** What the engine last applied. */
  readonly revision?: string;
}

export interface Engine {
  readonly name: EngineName;
  readonly order: Order;
  /** Things to know that keep nothing from being live. */
  readonly notes: Set<string>;
  judge(stage: Stage, objects: readonly Examined[]): Promise<Verdict>;
}
