import { annotation, ARGO, HELM } from '../manifest/annotations';
import { describe } from '../manifest/object';
import type { Rule } from './rule';

export const hook: Rule = {
  id: 'hook',
  summary: 'A Helm or Argo CD hook annotation. Flux applies a hook as an ordinary object, and Argo CD recreates it at every sync.',
  * check({ subjects }) {
    for (const subject of subjects) {
      const key = [HELM.hook, HELM.weight, ARGO.hook].find((name) => annotation(subject.object, name) !== undefined);
      if (key === undefined) continue;
      yield {
        subject,
        path: ['metadata', 'annotations', key],
        message: `${describe(subject.object)} has the hook annotation ${key}`,
        fix: 'remove it and state the order with addDependency; for a whole chart, use HelmChart or `hookless unhook`',
      };
    }
  },
};
