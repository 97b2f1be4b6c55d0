import { describe, fieldsAt, isKind } from '../manifest/object';
import type { Rule } from './rule';

const LIMIT = 1024 * 1024;

export const configSize: Rule = {
  id: 'config-size',
  summary: 'A ConfigMap with more than 1 MiB of data.',
  perObject: true,
  *check({ subjects }) {
    for (const subject of subjects) {
      if (!isKind(subject.object, 'ConfigMap')) continue;
      const bytes = (section: string, encoding: BufferEncoding): number =>
        Object.values(fieldsAt(subject.object, section)).reduce(
          (sum: number, value) => sum + Buffer.byteLength(String(value), encoding),
          0,
        );
      const size = bytes('data', 'utf8') + bytes('binaryData', 'base64');
      if (size <= LIMIT) continue;
      yield {
        subject,
        message: `${describe(subject.object)} holds ${size} bytes, and Kubernetes allows 1 MiB (${LIMIT})`,
        fix: 'split it into several ConfigMaps, or move the data into an image or a volume',
      };
    }
  },
};
