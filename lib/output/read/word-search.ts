import { append, getOrAdd } from '../../base/collections';

const WORD = /[A-Za-z0-9]+/g;
const ESCAPE = /\\(?:(x\w{2}|u\w{4}|U\w{8})|(\n[ \t]*)|[^])/g;
/** Indexing the words costs about as much as this many scans of the texts. */
const SCANS_BEFORE_INDEX = 40;

/** Whether a text holds another, and not as a part of a longer run of letters and digits. */
export function holdsWords(text: string, wanted: string): boolean {
  if (wanted === '') return true;
  for (let start = text.indexOf(wanted); start >= 0; start = text.indexOf(wanted, start + 1)) {
    if (!splitsWord(text, start) && !splitsWord(text, start + wanted.length)) return true;
  }
  return false;
}

function splitsWord(text: string, offset: number): boolean {
  return offset > 0 && /^[A-Za-z0-9]{2}$/.test(text.slice(offset - 1, offset + 1));
}

/** Finds the YAML files that may hold some strings, without parsing them. It may find too many, but never too few. */
export class WordSearch {
  private readonly texts: readonly string[];
  private readonly binaryFiles: readonly number[];
  private readonly found = new Map<string, string[]>();
  private filesByWord?: Map<string, number[]>;

  public constructor(
    private readonly paths: readonly string[],
    textOf: (path: string) => string,
  ) {
    this.texts = paths.map((path) => withImpliedWords(textOf(path)));
    this.binaryFiles = [...this.texts.keys()].filter((file) => /[!:]binary\b/.test(this.texts[file]));
  }

  /** The paths, in their order. Quoting and folding change only what lies between words, so each is sought alone. */
  public holding(...strings: string[]): readonly string[] {
    const words = strings.flatMap((text) => text.match(WORD) ?? []);
    return getOrAdd(this.found, words.join(' '), () => {
      const files = this.filesToScan(words).filter((file) => words.every((word) => holdsWords(this.texts[file], word)));
      // Base64 hides a file's words.
      const all = new Set([...files, ...this.binaryFiles].sort((a, b) => a - b));
      return [...all].map((file) => this.paths[file]);
    });
  }

  private filesToScan(words: readonly string[]): number[] {
    if (words.length === 0 || this.found.size < SCANS_BEFORE_INDEX) return [...this.texts.keys()];
    this.filesByWord ??= this.indexWords();
    const lists = words.map((word) => this.filesByWord?.get(word) ?? []);
    return lists.reduce((shortest, list) => (list.length < shortest.length ? list : shortest));
  }

  private indexWords(): Map<string, number[]> {
    const filesByWord = new Map<string, number[]>();
    for (const [file, text] of this.texts.entries()) {
      for (const word of new Set(text.match(WORD))) append(filesByWord, word, file);
    }
    return filesByWord;
  }
}

/** Adds the words that only parsing would show: those next to an escape or spelt with one, and a typed list's kind. */
function withImpliedWords(text: string): string {
  if (!/\\|List\b/.test(text)) return text;
  const unescaped = text.replace(ESCAPE, (_, code?: string, lineBreak?: string) => {
    // Words are ASCII, so any other character only ends one.
    if (code !== undefined) return String.fromCharCode(Math.min(parseInt(code.slice(1), 16), 0x80));
    return lineBreak === undefined ? ' ' : '';
  });
  return [text, unescaped, ...(unescaped.match(/\b\w+(?=List\b)/g) ?? [])].join('\n');
}
