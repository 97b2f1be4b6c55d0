import { type KubeObject, listAt, stringAt } from '../../manifest/object';
import { containersOf, podSpecsOf } from '../../manifest/pods';

/** The items of `env` of a workload's containers, by `CONTAINER/NAME`. */
export function variablesOf(workload: KubeObject): Map<string, unknown> {
  const containers = podSpecsOf(workload).flatMap(({ spec }) => containersOf(spec, ['initContainers', 'containers']));
  const variables = new Map<string, unknown>();
  for (const { container } of containers) {
    for (const variable of listAt(container, 'env')) {
      variables.set(`${stringAt(container, 'name')}/${stringAt(variable, 'name')}`, variable);
    }
  }
  return variables;
}
