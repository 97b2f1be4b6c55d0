import {
  describe,
  field,
  type Identity,
  isFields,
  keyOf,
  type KubeObject,
  listAt,
  stringAt,
} from '../../../manifest/object';

const OWN_CLUSTER = ['https://kubernetes.default.svc', 'in-cluster'];
const ERRORS = ['ComparisonError', 'InvalidSpecError', 'UnknownError'];

/** A sync. */
export interface Operation {
  readonly phase?: string;
  readonly message?: string;
  readonly revision?: string;
  /** The objects that the API server has refused. */
  readonly refusals: readonly { readonly key: string; readonly message: string }[];
}

/** A live Argo CD Application. */
export class LiveApplication {
  public constructor(public readonly object: KubeObject) {}

  public get description(): string {
    return describe(this.object);
  }

  /** What it has fetched and compared. It may not have synced that. */
  public get revision(): string | undefined {
    return stringAt(this.object, 'status', 'sync', 'revision');
  }

  public get isSynced(): boolean {
    return stringAt(this.object, 'status', 'sync', 'status') === 'Synced';
  }

  public get isAutomated(): boolean {
    const automated = field(this.object, 'spec', 'syncPolicy', 'automated');
    return isFields(automated) && automated.enabled !== false;
  }

  public get isForOwnCluster(): boolean {
    const destination = field(this.object, 'spec', 'destination');
    return ['server', 'name'].some((key) => OWN_CLUSTER.includes(stringAt(destination, key) ?? ''));
  }

  /** Why Argo CD cannot render or compare it. */
  public get errors(): string[] {
    return listAt(this.object, 'status', 'conditions')
      .filter((condition) => ERRORS.includes(stringAt(condition, 'type') ?? ''))
      .map((condition) => stringAt(condition, 'message') ?? '');
  }

  /** The sync that runs, or else the last one. */
  public get operation(): Operation {
    const state = field(this.object, 'status', 'operationState');
    const refusals = listAt(state, 'syncResult', 'resources')
      .filter((result) => stringAt(result, 'status') === 'SyncFailed')
      .map((result) => ({ key: keyOf(identityIn(result)), message: stringAt(result, 'message') ?? '' }));
    return {
      phase: stringAt(state, 'phase'),
      message: stringAt(state, 'message'),
      revision: stringAt(state, 'syncResult', 'revision') ?? stringAt(state, 'operation', 'sync', 'revision'),
      refusals,
    };
  }

  public get resources(): Identity[] {
    return listAt(this.object, 'status', 'resources').map(identityIn);
  }

  /** `Synced` or `OutOfSync`, by each object's key. */
  public syncStates(): Map<string, string | undefined> {
    const resources = listAt(this.object, 'status', 'resources');
    return new Map(resources.map((resource) => [keyOf(identityIn(resource)), stringAt(resource, 'status')]));
  }

  public command(verb: string): string {
    return `argocd app ${verb} ${this.object.metadata.name}`;
  }
}

function identityIn(resource: unknown): Identity {
  const text = (key: string): string => stringAt(resource, key) ?? '';
  return { group: text('group'), kind: text('kind'), namespace: text('namespace'), name: text('name') };
}
