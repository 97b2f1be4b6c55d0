import { groupBy } from '../../base/collections';
import { HooklessError } from '../../base/problems';
import { printable, shellQuoted, wrap } from '../../base/text';
import type { Fields, Identity } from '../../manifest/object';
import type { Installed } from './installed';

const WIDTH = 110;
/** Flux removes what a manager called `kubectl...` has written. */
const MANAGER = '--field-manager=hookless-adopt';

export const TIMEOUT = '--timeout=30m';

/** One word of a POSIX shell command. */
export function quote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (printable(word) !== word) return throughPrintf(word);
  return shellQuoted(word);
}

/** An RBAC name may hold control characters. POSIX quotes have no escapes, so printf writes them. */
function throughPrintf(word: string): string {
  // A shell drops both, and the command would then hit an object of another name.
  if (word.endsWith('\n') || word.includes('\0')) {
    throw new HooklessError({
      place: word,
      message: 'a shell script cannot name this, since it ends in a line break or holds a null character',
      fix: 'rename it, or take it out of the input and move it by hand',
    });
  }
  const characters = [...word].map((character) =>
    character === '\\' || printable(character) !== character ? octalEscapes(character) : character,
  );
  return `"$(printf %b ${quote(characters.join(''))})"`;
}

function octalEscapes(character: string): string {
  return [...Buffer.from(character)].map((byte) => `\\0${byte.toString(8).padStart(3, '0')}`).join('');
}

/** `deployment.apps/web` */
export function resource({ kind, group, name }: Identity): string {
  const type = group ? `${kind.toLowerCase()}.${group}` : kind.toLowerCase();
  return `${type}/${name}`;
}

export function kubectl(namespace: string, ...words: readonly string[]): string {
  const start = namespace ? `kubectl -n ${quote(namespace)}` : 'kubectl';
  return wrap(start, words.map(quote), '  ', WIDTH).join(' \\\n');
}

/** One command for each namespace. `verb` goes before the objects, and `flags` after. */
export function forAll(verb: string, subjects: readonly Identity[], ...flags: readonly string[]): string[] {
  const byNamespace = groupBy(subjects, ({ namespace }) => namespace);
  return [...byNamespace].map(([namespace, group]) => kubectl(namespace, verb, ...group.map(resource), ...flags));
}

export type Target = Pick<Installed, 'identity' | 'mayBeAbsent'>;

/** The same for a verb that has no `--ignore-not-found`: what may be absent is looked up first. */
function forPresent(verb: string, targets: readonly Target[], ...flags: readonly string[]): string[] {
  const present = targets.filter(({ mayBeAbsent }) => !mayBeAbsent).map(({ identity }) => identity);
  const uncertain = targets.filter(({ mayBeAbsent }) => mayBeAbsent).map(({ identity }) => identity);
  const commands = forAll(verb, present, ...flags);
  for (const [namespace, group] of groupBy(uncertain, (identity) => identity.namespace)) {
    const lookUp = kubectl(namespace, 'get', ...group.map(resource), '--ignore-not-found', '-o', 'name');
    commands.push(`${lookUp} |\n  xargs -r ${kubectl(namespace, verb, ...flags)}`);
  }
  return commands;
}

/** `null` removes an annotation. */
export function annotate(targets: readonly Target[], annotations: Readonly<Record<string, string | null>>): string[] {
  return patch(targets, { metadata: { annotations } });
}

export function patch(targets: readonly Target[], body: Fields): string[] {
  return forPresent('patch', targets, MANAGER, '--type=merge', '-p', printable(JSON.stringify(body)));
}

/** Objects that get the same patch share a command. An empty patch gets none. */
export function patchEach(patches: readonly { readonly target: Target; readonly body: Fields }[]): string[] {
  const notEmpty = patches.filter(({ body }) => Object.keys(body).length > 0);
  const byBody = groupBy(notEmpty, ({ body }) => JSON.stringify(body));
  return [...byBody.values()].flatMap((group) => {
    const targets = group.map(({ target }) => target);
    return patch(targets, group[0].body);
  });
}

export function labelSelector(labels: Readonly<Fields>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${String(value)}`)
    .join(',');
}
