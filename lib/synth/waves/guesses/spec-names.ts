import { namesIn } from '../../../manifest/mentions';
import { type FieldPath, type Fields, isFields, type KubeObject, stringAt } from '../../../manifest/object';

/** Text in a custom resource that could be an object's name. */
export interface SpecName {
  readonly name: string;
  /** Given with the name, as in `namespace/name`, in a DNS name, or in a field beside it. */
  readonly namespace?: string;
  /** Given in a field beside it. */
  readonly kind?: string;
  /** `whole` is all of a field's value, `host` a label of a DNS name, and `part` any other piece of a URL or list. */
  readonly form: 'whole' | 'host' | 'part';
  readonly path: FieldPath;
}

const NOT_SPEC = new Set(['apiVersion', 'kind', 'metadata', 'status']);
const NEVER_A_NAME = new Set(['apiVersion', 'apiGroup', 'group', 'kind', 'image']);
/** In prose or a script, only a word such as `db:5432`, `db.shop` or `shop/db` is taken for an address. */
const ADDRESS = /\w[./:]+\w/;
const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** A DNS name has at most 253 characters. The rest is room for a URL around it. */
const MAX_ADDRESS = 2048;

/** The names in a custom resource's spec, or for a kind without one, in whatever it has instead. */
export function specNamesOf(object: KubeObject): SpecName[] {
  const found: SpecName[] = [];
  const visit = (value: unknown, path: FieldPath, holder: Fields): void => {
    if (typeof value === 'string') {
      for (const name of namesInValue(value, path, holder)) found.push(name);
    } else if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) visit(item, [...path, index], holder);
    } else if (isFields(value)) {
      for (const [key, child] of Object.entries(value)) {
        if (typeof child !== 'string' || !NEVER_A_NAME.has(key)) visit(child, [...path, key], value);
      }
    }
  };
  for (const [key, value] of Object.entries(object)) {
    if (!NOT_SPEC.has(key)) visit(value, [key], {});
  }
  // An operator's own label may stand for a reference, as `strimzi.io/cluster` does.
  for (const [key, value] of Object.entries(object.metadata.labels ?? {})) {
    const isOfVendor = key.includes('/') && vendorOf(key) === vendorOf(object.apiVersion);
    if (isOfVendor) found.push({ name: String(value), form: 'whole', path: ['metadata', 'labels', key] });
  }
  return found;
}

/** The domain that owns an API version or a label: `strimzi.io` for `kafka.strimzi.io/v1`. */
export function vendorOf(qualifiedName: string): string {
  const labels = qualifiedName.split('/')[0].split('.');
  return labels.slice(-2).join('.');
}

function* namesInValue(value: string, path: FieldPath, holder: Fields): Iterable<SpecName> {
  const words = value.trim().split(/\s+/);
  if (words.length === 1) {
    const kind = path.at(-1) === 'name' ? stringAt(holder, 'kind') : undefined;
    yield { name: words[0], namespace: stringAt(holder, 'namespace'), kind, form: 'whole', path };
  }
  for (const word of words) {
    const isAddress = words.length === 1 || ADDRESS.test(word);
    if (isAddress && word.length <= MAX_ADDRESS) yield* namesInAddress(word, path);
  }
}

function* namesInAddress(address: string, path: FieldPath): Iterable<SpecName> {
  const pieces = namesIn(address.replace(SCHEME, ''));
  for (const [index, piece] of pieces.entries()) {
    if (piece !== address) {
      const isHost = address.includes(`//${piece}`) || address.includes(`@${piece}`) || isPort(pieces[index + 1]);
      yield { name: piece, form: isHost ? 'host' : 'part', path };
    }
    if (index > 0) yield { name: piece, namespace: pieces[index - 1], form: 'part', path };

    // `service.namespace...`, or `pod.service` with or without its namespace.
    const [first, second, third] = piece.split('.');
    if (second === undefined) continue;
    yield { name: first, namespace: second, form: 'host', path };
    if (/-\d+$/.test(first)) yield { name: second, namespace: third, form: 'host', path };
  }
}

function isPort(piece: string | undefined): boolean {
  return piece !== undefined && /^\d{2,5}$/.test(piece);
}
