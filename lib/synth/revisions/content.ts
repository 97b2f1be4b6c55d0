import type { ConfigContent } from '../../lock/lock';
import { contentHash } from '../../manifest/hash';
import { fieldsAt } from '../../manifest/object';

/** The data of a ConfigMap or a ledger entry, without empty sections. */
export function contentOf(source: object): ConfigContent {
  const section = (name: string): ConfigContent => {
    const values = fieldsAt(source, name);
    return Object.keys(values).length > 0 ? { [name]: values } : {};
  };
  return { ...section('data'), ...section('binaryData') };
}

export function revisionHash(source: object): string {
  return contentHash(contentOf(source));
}
