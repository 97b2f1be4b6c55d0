import { describe, field, formatPath, listAt } from '../manifest/object';
import { podSpecsOf } from '../manifest/pods';
import { findScalars } from '../manifest/walk';
import type { Rule } from './rule';

const isNoMode = (value: unknown): boolean =>
  typeof value === 'number' ? value > 0o777 || value < 0 : /^0o?[0-7]+$/i.test(String(value));

export const fileMode: Rule = {
  id: 'file-mode',
  summary: "A volume's file mode above 511, which is an octal mode typed in decimal, or a mode given as text.",
  perObject: true,
  *check({ subjects }) {
    for (const subject of subjects) {
      for (const pod of podSpecsOf(subject.object)) {
        const volumes = listAt(pod.spec, 'volumes');
        for (const inner of findScalars(volumes, isNoMode)) {
          if (inner[1] === 'csi' || (inner.at(-1) !== 'defaultMode' && inner.at(-1) !== 'mode')) continue;
          const value = field(volumes, ...inner);
          const path = [...pod.path, 'volumes', ...inner];
          const digits = /^(?:0o?)?([0-7]{3})$/i.exec(String(value))?.[1] ?? '644';
          yield {
            subject,
            path,
            message: `${describe(subject.object)}: ${formatPath(path)} is ${JSON.stringify(value)}, and a mode is a number from 0 to 511`,
            fix: `write it in octal: 0o${digits} in TypeScript, 0${digits} in YAML`,
          };
        }
      }
    }
  },
};
