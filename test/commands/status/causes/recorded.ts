import { readFileSync } from 'node:fs';
import { diagnose } from '../../../../lib/commands/status/causes';
import { RecordedView, RECORDING } from './recorded-view';

const LINES = readFileSync(RECORDING, 'utf8').trim().split('\n');
/** When the node last wrote an Event, by its own clock. How long a container has run is counted up to then. */
export const RECORDED_AT = Math.max(
  ...LINES.map((line) => JSON.parse(line))
    .filter(({ source }) => source?.component === 'kubelet')
    .map(({ lastTimestamp }) => Date.parse(lastTimestamp)),
);

/** One namespace of the recording, to edit and to diagnose. */
export class Recorded {
  public objects: any[];

  public constructor(public readonly namespace: string) {
    this.objects = LINES.map((line) => JSON.parse(line)).filter((one) => (one.metadata ?? one).namespace === namespace);
  }

  /** The first object of this kind that passes the test. */
  public one(kind: string, test: (object: any) => unknown = () => true) {
    const found = this.objects.find((object) => object.kind === kind && test(object));
    if (!found) throw new Error(`the recording has no such ${kind} in ${this.namespace}`);
    return found;
  }

  public add(object: any) {
    const added = {
      ...object,
      metadata: { namespace: this.namespace, uid: `${object.kind}-${object.metadata.name}`, ...object.metadata },
    };
    this.objects.push(added);
    return added;
  }

  public remove(kind: string) {
    this.objects = this.objects.filter((object) => object.kind !== kind);
  }

  /** Adds an Event that is newer than the recorded ones. */
  public addEvent(about: any, type: string, reason: string, message: string) {
    const lastTimestamp = new Date(Date.UTC(2100, 0, 1, 0, this.objects.length)).toISOString();
    this.add({
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: reason },
      involvedObject: about.metadata,
      type,
      reason,
      message,
      lastTimestamp,
    });
  }

  public setLog(text: string) {
    for (const log of this.objects.filter(({ kind }) => kind === 'log')) log.text = text;
  }

  /** Of its workload, by default. `forbidden` is as for `RecordedView`. */
  public async diagnose({ live = this.workload(), forbidden = [] as string[] } = {}) {
    const view = new RecordedView(this.objects, forbidden);
    const clock = jest.spyOn(Date, 'now').mockReturnValue(RECORDED_AT);
    const { health, causes } = await diagnose(live, view).finally(() => clock.mockRestore());
    const text = causes.flatMap(({ message, evidence, fix }) => [message, ...evidence, fix]).join('\n');
    return { health, causes, ids: causes.map(({ id }) => id), text, reads: view.reads };
  }

  public workload() {
    const isTop = ({ kind, metadata }) =>
      /^(Deployment|StatefulSet|DaemonSet|Job|Pod)$/.test(kind) && !metadata.ownerReferences;
    return this.objects.find(isTop);
  }
}
