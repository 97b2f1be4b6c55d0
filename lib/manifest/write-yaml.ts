import { isConstant, perConstant } from '../base/constant';
import { remembered } from '../base/remember';
import { printableLines, unicodeEscape } from '../base/text';
import type { Fields } from './object';

// General YAML writers quote by the specification, while kubectl and kustomize read by Go's rules. They also take most
// of the time of a large synth. This one leaves unquoted only what no reader can take for anything but text.

const PLAIN = /^[A-Za-z/](?:[\w./@+=,();* -]|:(?! |$))*$/;
const RESERVED = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
/* eslint-disable no-control-regex -- control characters are the subject */
const NOT_IN_BLOCK = /^\s|\n[ \t]+\n*$|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/;
/* eslint-enable no-control-regex */
const NEEDS_ESCAPE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
const FIRST_KEYS = ['apiVersion', 'kind', 'metadata'];

/** Characters that no spelling brings unchanged through kubectl, kustomize and Flux, and halves of surrogate pairs. */
export const UNSAFE_CHARACTER = /[\x7f-\x9f\u2028\u2029\ufffe\uffff\p{Surrogate}]/u;

/** Whether a text of several lines may be written as a literal block, where nothing can be escaped. */
type FitsBlock = (text: string) => boolean;

const fitsBlock: FitsBlock = remembered((text) => !NOT_IN_BLOCK.test(text));
const inlineOnce = remembered(inline);
const sectionOf = perConstant((value: unknown) => {
  const text = node(value, '  ', false, fitsBlock);
  return isConstant(value) ? [':', text].join('') : `:${text}`;
});
const blocksOf = remembered((text) => remembered((indent) => block(text, indent)));

/** One YAML document for a JSON object, with sorted keys. */
export function toYaml(document: object): string {
  return write(document, fitsBlock);
}

/** The same below some lines of comment. */
export function toYamlFile(header: string, document: object): string {
  return write(document, fitsBlock, header);
}

/** The same data for a terminal: what would reverse the direction of text is escaped too. */
export function toPrintableYaml(document: object): string {
  // Such characters are then left only between double quotes, where an escape reads back as the character.
  return printableLines(write(document, (text) => fitsBlock(text) && printableLines(text) === text));
}

function write(document: object, fits: FitsBlock, header = ''): string {
  const fields = document as Fields;
  const keys = presentKeys(fields);
  if (keys.length === 0) return `${header}{}\n`;
  const ordered = [
    ...FIRST_KEYS.filter((key) => keys.includes(key)),
    ...keys.filter((key) => !FIRST_KEYS.includes(key)),
  ];
  const section = (key: string): string =>
    inlineOnce(key) + (fits === fitsBlock ? sectionOf(fields[key]) : `:${node(fields[key], '  ', false, fits)}`);
  // Joined, since V8 keeps added strings as a tree of their parts, which takes several times the memory.
  return [header, ...ordered.map(section)].join('');
}

function presentKeys(fields: Fields): string[] {
  const keys = Object.keys(fields).filter((key) => fields[key] !== undefined);
  // Most maps are tiny, and for those the call of `sort` costs more than the sorting.
  return keys.every((key, index) => index === 0 || keys[index - 1] < key) ? keys : keys.sort();
}

function mapping(
  fields: Fields,
  keys: readonly string[],
  firstIndent: string,
  indent: string,
  fits: FitsBlock,
): string {
  let text = '';
  for (const key of keys)
    text += `${text ? indent : firstIndent}${inlineOnce(key)}:${node(fields[key], `${indent}  `, false, fits)}`;
  return text;
}

/** What follows a key's colon or an item's dash, up to and including the last newline. */
function node(value: unknown, indent: string, afterDash: boolean, fits: FitsBlock): string {
  if (typeof value === 'string')
    return ` ${value.includes('\n') && fits(value) ? blocksOf(value)(indent) : inlineOnce(value)}\n`;
  if (typeof value !== 'object' || value === null) return ` ${String(value ?? null)}\n`;
  const opening = afterDash ? ' ' : `\n${indent}`;
  if (!Array.isArray(value)) {
    const keys = presentKeys(value as Fields);
    return keys.length === 0 ? ' {}\n' : mapping(value as Fields, keys, opening, indent, fits);
  }
  let text = '';
  for (const item of value) text += `${text ? indent : opening}-${node(item, `${indent}  `, true, fits)}`;
  return text || ' []\n';
}

function needsNoQuotes(text: string): boolean {
  return text.length < 1000 && PLAIN.test(text) && !text.endsWith(' ') && !RESERVED.test(text);
}

function inline(text: string): string {
  return needsNoQuotes(text) ? text : toJsonInYaml(text);
}

/** JSON, with the characters escaped that a YAML parser would refuse or take for line ends. */
export function toJsonInYaml(value: unknown): string {
  return JSON.stringify(value).replace(NEEDS_ESCAPE, unicodeEscape);
}

function block(text: string, indent: string): string {
  const chomping = chompingIndicator(text);
  const body = chomping === '-' ? text : text.slice(0, -1);
  return `|${chomping}\n${indent}${body.replace(/\n(?=[^\n])/g, `\n${indent}`)}`;
}

/** Tells a reader how many of the last line ends belong to the text: all, one or none. */
function chompingIndicator(text: string): string {
  if (text.endsWith('\n\n')) return '+';
  return text.endsWith('\n') ? '' : '-';
}
