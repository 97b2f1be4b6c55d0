import { isUtf8 } from 'node:buffer';
import { compareText, isCrd } from '../../manifest/kinds';
import { fieldsAt, isKind, type KubeObject } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import { fromBase64, toBase64, toBytes } from './pair';

/** Unpadded, a shorter word may decode to text by chance. */
export const BASE64_RUN = /(?<![A-Za-z\d+/])(?:[A-Za-z\d+/]{10}[A-Za-z\d+/]*={1,2}|[A-Za-z\d+/]{16}[A-Za-z\d+/]*)/g;
/** From this length, a text does not turn up by chance inside a longer word. */
export const DISTINCT_LENGTH = 8;
const DEEPEST_ENCODING = 3;

/** The bytes of each key of a Secret, as the API server would store them, sorted by key. */
export function secretData(secret: KubeObject): Map<string, string> {
  const data = new Map<string, string>();
  for (const [key, value] of Object.entries(fieldsAt(secret, 'data'))) data.set(key, fromBase64(textOf(value)));
  for (const [key, value] of Object.entries(fieldsAt(secret, 'stringData'))) data.set(key, toBytes(textOf(value)));
  return new Map([...data].sort(([a], [b]) => compareText(a, b)));
}

function textOf(value: unknown): string {
  const given = value ?? '';
  return typeof given === 'string' ? given : JSON.stringify(given);
}

export function isText(bytes: string): boolean {
  return !/[^\t\n\r -~\x80-\xff]/.test(bytes) && isUtf8(Buffer.from(bytes, 'latin1'));
}

/** What a run of base64 stands for, if that is text. */
export function decodedText(run: string): string | undefined {
  const bytes = fromBase64(run);
  return isText(bytes) && toBase64(bytes) === run ? bytes : undefined;
}

/** A text, and each text that it holds in base64. */
export function withDecoded(bytes: string, depth = DEEPEST_ENCODING): string[] {
  if (depth === 0) return [bytes];
  const inner = (bytes.match(BASE64_RUN) ?? []).flatMap((run) => decodedText(run) ?? []);
  return [bytes, ...inner.flatMap((text) => withDecoded(text, depth - 1))];
}

/** Every value in the objects, as bytes, a line apart. It leaves out Secrets' data and the prose of schemas. */
export function textOutsideSecrets(objects: readonly KubeObject[]): string {
  const texts: string[] = [];
  for (const object of objects) {
    const { apiVersion, kind, metadata, type } = object;
    const searched = isKind(object, 'Secret') || isCrd(object) ? [apiVersion, kind, metadata, type ?? ''] : object;
    findScalars(searched, (value) => {
      texts.push(String(value));
      return false;
    });
  }
  return toBytes(texts.join('\n'));
}

/** Whether `part` stands in `text` with no letter or digit joined to it. */
export function hasWhole(text: string, part: string): boolean {
  const isJoined = (outer = '', inner = ''): boolean => /^[A-Za-z\d]{2}$/.test(outer + inner);
  for (let at = text.indexOf(part); at >= 0 && part !== ''; at = text.indexOf(part, at + 1)) {
    if (!isJoined(text[at - 1], part[0]) && !isJoined(text[at + part.length], part.at(-1))) return true;
  }
  return false;
}
