import type { Report } from '../base/report';
import { listSome } from '../base/text';
import { isEmptyLock, type Lock } from '../lock/lock';
import { DNS_LABEL } from '../manifest/names';
import { describeKey, type KubeObject } from '../manifest/object';
import { deployedObjects } from '../synth/moves';

/** What tells one output's Kustomizations and Applications from another's. A synthesis has it in its lock. */
export type Naming = Pick<Lock, 'cluster' | 'wiringPrefix'>;

/** The name in the cluster of a Kustomization or an Application. */
export function wiringName(name: string, { wiringPrefix }: Naming): string {
  return wiringPrefix ? `${wiringPrefix}-${name}` : name;
}

/** With the cluster's name, since one Argo CD often manages several clusters. */
export function applicationName(release: string, naming: Naming): string {
  return wiringName(naming.cluster ? `${naming.cluster}-${release}` : release, naming);
}

/** Checks the names that the prefix gives to the wiring, and that a new prefix deletes nothing. */
export function checkPrefix(wiring: readonly KubeObject[], before: Lock, after: Lock): Report {
  const report: Report = { errors: [], warnings: [] };
  const place = 'wiringPrefix';

  // Both engines put the name in a label of what they apply.
  const tooLong = wiring.find(({ metadata }) => metadata.name.length > DNS_LABEL.max);
  if (tooLong && after.wiringPrefix) {
    const { name } = tooLong.metadata;
    report.errors.push({
      place,
      message: `the name of the ${tooLong.kind} ${name} has ${name.length} characters, and the limit is ${DNS_LABEL.max}`,
      fix: 'give a shorter prefix',
    });
  }
  if (before.wiringPrefix === after.wiringPrefix || isEmptyLock(before)) return report;

  const change = `the prefix changes from "${before.wiringPrefix ?? ''}" to "${after.wiringPrefix ?? ''}"`;
  const prunable = before.fluxNamespace === undefined ? [] : prunableObjects(before);
  if (prunable.length > 0) {
    report.errors.push({
      place,
      message: `${change}, so Flux would delete the old Kustomizations, and with them ${listSome(prunable)}`,
      fix: 'undo the change, call handOver(app), and let that commit deploy; then change it in the next. If this output was never deployed, delete it and its lock',
    });
  } else {
    report.warnings.push({
      place,
      message: `${change}, and with it the name of every Kustomization and Application`,
      fix: 'if you applied the entry or the Applications by hand, apply the new ones; once all are healthy, delete what is left under the old names, and only then end the handover',
    });
  }
  return report;
}

function prunableObjects(lock: Lock): string[] {
  return [...deployedObjects(lock)]
    .filter(([, object]) => object.release !== undefined && !object.protected)
    .map(([key]) => describeKey(key));
}
