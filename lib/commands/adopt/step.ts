import { printable, wrap } from '../../base/text';

/** One step of a move. A step with nothing to say or do is left out. */
export interface Step {
  readonly id:
    'differences' | 'check' | 'pause' | 'protect' | 'release' | 'replace' | 'deploy' | 'clean' | 'retire' | 'review';
  readonly title: string;
  readonly notes: readonly string[];
  /** Lines to show after the notes, as they are. */
  readonly listing?: readonly string[];
  /** What no command can do, such as a commit. The step's commands wait for it. */
  readonly byHand?: string;
  /** For a POSIX shell. */
  readonly commands: readonly string[];
}

const WIDTH = 118;

/** A shell script that is meant to be read, and run a step at a time. */
export function toScript(heading: string, steps: readonly Step[]): string {
  const header = [
    '#!/bin/sh',
    `# ${printable(heading)}`,
    '# Read it first, and go a step at a time. Never run "helm uninstall".',
    'set -eu',
  ];
  const blocks = [header, ...steps.map((step, index) => stepLines(step, index + 1))];
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function stepLines({ title, notes, listing = [], byHand, commands }: Step, number: number): string[] {
  const lines = [`# ${number}. ${printable(title)}`, ...notes.flatMap(comment)];
  lines.push(...listing.map((line) => `#    ${printable(line)}`.trimEnd()));
  if (byHand !== undefined) lines.push(...comment(`BY HAND: ${byHand}`));
  return [...lines, ...commands];
}

function comment(note: string): string[] {
  return wrap('#    -', printable(note).split(' '), '#      ', WIDTH);
}
