import { shellQuoted } from '../../../base/text';

const COMMAND = /\b(?:kubectl(?= (?:apply|delete|describe|logs|rollout) )|flux(?= (?:reconcile|resume) ))/g;
const PLAIN_WORD = /^[\w@:=/.,+-]+$/;

/** A fix whose commands carry these flags, so that a pasted one reaches the cluster that `status` has read. */
export function withFlags(fix: string, flags: readonly string[]): string {
  return fix.replace(COMMAND, (program) => [program, ...flags.map(shellWord)].join(' '));
}

function shellWord(word: string): string {
  return PLAIN_WORD.test(word) ? word : shellQuoted(word);
}
