import { type Finding, progressing, stuck } from '../finding';
import { type Inquiry } from './inquiry';
import type { Log } from './logs';
import { explainNeeds } from './missing';
import type { Container } from './pod-model';

/** Where the Puppet chart's scripts, the Litmus registrar and the generator of Secrets are mounted. */
const OUR_PROGRAM = /^\/(?:hookless\/scripts|registrar\/program|generator\/program)\//;
const AWAITED_KEY = /^waiting for the key (\S+) of Secret ([^/\s]+)\/([^,\s]+),/;

export function isOurs({ spec }: Pick<Container, 'spec'>): boolean {
  return spec.command?.some((word) => OUR_PROGRAM.test(word)) ?? false;
}

/** Our programs end their logs with `waiting for ...`, or with `error: ...` and perhaps `fix: ...`. */
export async function explainLastWords(
  container: Container,
  { lines, evidence }: Log,
  inquiry: Inquiry,
): Promise<Finding[]> {
  if (!isOurs(container)) return [];
  const { pod, label } = container;
  const said = lines.filter((line) => !line.startsWith('warning: '));
  const fix = /^ +fix: (.+)/.exec(said.at(-1) ?? '')?.[1];
  const last = said.at(fix ? -2 : -1) ?? '';

  if (last.startsWith('error: ')) {
    const message = `${label} says: ${last.slice('error: '.length)}`;
    return [stuck('pod-error', pod, { message, evidence, fix: fix ?? 'mend what it names; it tries again by itself' })];
  }
  if (!last.startsWith('waiting for ')) return [];

  const [, key, namespace, name] = AWAITED_KEY.exec(last) ?? [];
  const needs = key ? [{ group: '', kind: 'Secret', namespace, name, keys: [key] }] : [];
  const lacking = await explainNeeds(pod, needs, [`log: ${last}`], inquiry);
  if (lacking.length > 0) return lacking;
  const message = `${label} is ${last}`;
  return [
    progressing('pod-waiting', pod, { message, evidence, fix: 'see to what it waits for; it then goes on by itself' }),
  ];
}
