import { LIMITS, overLimit } from '../../base/limits';
import { HooklessError } from '../../base/problems';
import { type FieldPath, formatPath } from '../../manifest/object';

/** Helm's limits. */
export const MAX_INDEX = 65_536;
const MAX_STEPS = 31;

export type SetFlag = '--set' | '--set-string' | '--set-file' | '--set-json' | '--set-literal';

export interface Assignment {
  readonly path: FieldPath;
  readonly value: unknown;
}

/**
 * The assignments in one argument of a `--set` flag, such as `a.b[0]=x,c={y,z}`.
 * Messages give positions and keys, never a value: passwords are passed this way.
 */
export function parseSet(flag: SetFlag, argument: string, readFile: (name: string) => string): Assignment[] {
  const cursor = new Cursor(flag, argument);
  const readValue = (path: FieldPath): unknown => {
    switch (flag) {
      case '--set-literal':
        return cursor.rest();
      case '--set-json':
        return cursor.json(path);
      case '--set':
        return cursor.value(path, typed);
      case '--set-file':
        return cursor.value(path, readFile);
      case '--set-string':
        return cursor.value(path, (word) => word);
    }
  };
  const assignments: Assignment[] = [];
  while (!cursor.atEnd()) {
    const path = cursor.key();
    assignments.push({ path, value: readValue(path) });
  }
  return assignments;
}

function typed(word: string): unknown {
  if (/^(true|false|null)$/i.test(word)) return JSON.parse(word.toLowerCase());
  // A leading zero keeps a number text. So does a size that JavaScript would round; a template prints the same digits.
  const isNumber = /^(0|[1-9]\d*|[+-]\d+)$/.test(word) && Number.isSafeInteger(Number(word));
  return isNumber ? Number(word) + 0 : word;
}

class Cursor {
  private at = 0;

  public constructor(
    private readonly flag: SetFlag,
    private readonly text: string,
  ) {}

  public atEnd(): boolean {
    return this.at >= this.text.length;
  }

  public rest(): string {
    const rest = this.text.slice(this.at);
    this.at = this.text.length;
    return rest;
  }

  /** Reads up to and including the `=`. */
  public key(): FieldPath {
    const start = this.at;
    const path: (string | number)[] = [];
    const stops = this.flag === '--set-literal' ? '=[.' : '=[.,';
    const refuse = (message: string, fix: string): never =>
      this.refuse(`the key at character ${start + 1} ${message}`, fix);
    for (let stop = '.'; stop !== '=';) {
      if (path.length >= MAX_STEPS) refuse(`is more than ${MAX_STEPS} levels deep`, 'use a values file');
      if (stop === '[') {
        const digits = this.until(']');
        const index = /^(\+?\d+|-0+)$/.test(digits.word) ? Math.abs(Number(digits.word)) : Infinity;
        if (digits.stop === '' || index > MAX_INDEX)
          refuse(`needs an index from 0 to ${MAX_INDEX} in its brackets`, 'write it as name[0]');
        path.push(index);
        stop = this.text.charAt(this.at++);
        if (stop !== '' && !stops.includes(stop))
          refuse('has text right after "]"', 'write name[0].key=value or name[0]=value');
      } else {
        const name = this.until(stops);
        if (name.word === '') refuse('has an empty part', 'remove the extra "." or ",", or put a backslash before it');
        path.push(name.word);
        stop = name.stop;
      }
      if (stop === '' || stop === ',') refuse('has no value', 'write key=value, and a comma inside a value as "\\,"');
    }
    return path;
  }

  /** One word, or a list of words in braces. */
  public value(path: FieldPath, convert: (word: string) => unknown): unknown {
    if (this.atEnd()) return '';
    if (!this.take(/\{/y)) return convert(this.until(',').word);
    const items: unknown[] = [];
    for (let stop = ','; stop === ',';) {
      const item = this.until(',}');
      if (item.stop === '')
        this.refuse(
          `the list for ${formatPath(path)} does not end`,
          'close it with "}", or write a "{" that is text as "\\{"',
        );
      items.push(convert(item.word));
      stop = item.stop;
    }
    this.take(/,/y);
    return items;
  }

  /** One JSON value; none at all is `null`. */
  public json(path: FieldPath): unknown {
    this.take(/\s*/y);
    if (this.atEnd() || this.take(/,/y)) return null;
    const start = this.at;
    let depth = 0;
    do {
      const token = this.take(/"(?:[^"\\]|\\.)*"|true|false|null|-?\d[\d.eE+-]*|[^]/y);
      if (token === '{' || token === '[') depth++;
      if (token === '}' || token === ']') depth--;
      if (depth > LIMITS.nesting) throw overLimit('nesting', this.flag);
    } while (depth > 0 && !this.atEnd());
    const source = this.text.slice(start, this.at);
    this.take(/\s*,?/y);
    try {
      return JSON.parse(source);
    } catch {
      return this.refuse(
        `the value for ${formatPath(path)} is not JSON`,
        'put text and names in double quotes, and the whole argument in single ones',
      );
    }
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0] ?? '';
    this.at += found.length;
    return found;
  }

  /** Reads past the first of `stops` that no backslash hides. At the end of the text the stop is `''`. */
  private until(stops: string): { word: string; stop: string } {
    let word = '';
    while (!this.atEnd()) {
      const char = this.text.charAt(this.at++);
      if (stops.includes(char)) return { word, stop: char };
      word += char === '\\' && this.flag !== '--set-literal' ? this.text.charAt(this.at++) : char;
    }
    return { word, stop: '' };
  }

  private refuse(message: string, fix: string): never {
    throw new HooklessError({ place: this.flag, message, fix });
  }
}

/** A path as `--set` takes it. */
export function setKeyOf(path: FieldPath): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[\\.,=[]/g, '\\$&')}`));
  return steps.join('').slice(1);
}
