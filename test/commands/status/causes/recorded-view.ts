import { join } from 'node:path';
import type { ClusterView, LogRequest, ObjectType, Read } from '../../../../lib/commands/status/model';
import { groupOf, type Identity, type KubeObject } from '../../../../lib/manifest/object';

/** What a real node made of test/node/status/faults.ts. A line is an object, an Event, or of the kind `log`. */
export const RECORDING = join(__dirname, 'recording.jsonl');

/** A cluster as it was recorded. `forbidden` lists the kinds that may not be read, and `log` for logs. */
export class RecordedView implements ClusterView {
  public reads = 0;

  public constructor(
    private readonly objects: readonly any[],
    private readonly forbidden: readonly string[] = [],
  ) {}

  public async get(identity: Identity) {
    return this.answer(
      identity.kind,
      this.all(identity, identity.namespace).find(({ metadata }) => metadata.name === identity.name),
    );
  }

  public async list(type: ObjectType, namespace: string) {
    return this.answer(type.kind, this.all(type, namespace));
  }

  public async crdOf({ group, kind }: ObjectType) {
    const crds = this.all({ group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' }, '');
    const crd = crds.find(({ spec }) => spec.group === group && spec.names.kind === kind);
    return this.answer('CustomResourceDefinition', crd);
  }

  public async events({ metadata }: KubeObject) {
    const events = this.all({ group: '', kind: 'Event' }, '').filter(
      (event) => event.involvedObject.uid === metadata.uid,
    );
    const timeOf = (event) => Date.parse(event.lastTimestamp ?? event.eventTime);
    return this.answer(
      'Event',
      events.sort((a, b) => timeOf(a) - timeOf(b)),
    );
  }

  public async logs({ namespace, pod, container, previous = false, lines }: LogRequest) {
    const log = this.objects.find(
      (one) =>
        one.namespace === namespace && one.pod === pod && one.container === container && one.previous === previous,
    );
    return this.answer('log', (log?.text ?? '').trimEnd().split('\n').slice(-lines));
  }

  private all({ group, kind }: ObjectType, namespace: string) {
    return this.objects.filter(
      (object) =>
        object.kind === kind &&
        groupOf(object.apiVersion) === group &&
        ['', object.metadata.namespace].includes(namespace),
    );
  }

  private answer<T>(kind: string, value: T): Read<T> {
    this.reads++;
    return this.forbidden.includes(kind)
      ? { ok: false, reason: 'forbidden', message: `${kind} is forbidden` }
      : { ok: true, value };
  }
}
