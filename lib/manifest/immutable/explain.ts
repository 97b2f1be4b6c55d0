import { listSome } from '../../base/text';
import { differences } from '../field-changes';
import { formatPath } from '../object';
import type { ImmutableChange } from './check';

export function explainImmutable({ path, before, after, reason }: ImmutableChange): string {
  const name = formatPath(path);
  const details = differences(before, after, '').map((detail) => {
    const values = detail.diff ? 'differs' : `${detail.before ?? 'unset'} -> ${detail.after ?? 'unset'}`;
    return detail.path === '' ? values : `${detail.path.replace(/^\./, '')}: ${values}`;
  });
  return `${name} ${reason}${details.length > 0 ? ` (${listSome(details, 3)})` : ''}`;
}
