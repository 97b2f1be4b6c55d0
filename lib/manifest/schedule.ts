/** A schedule as variables that a pod's script can read. */
export type Schedule =
  | {
      /** The schedule as five cron fields. */
      readonly CRON: string;
    }
  | {
      /** The interval of an `@every` schedule, in seconds. */
      readonly EVERY_SECONDS: string;
    };

const MACROS: Readonly<Record<string, string>> = {
  '@hourly': '0 * * * *',
  '@daily': '0 0 * * *',
  '@midnight': '0 0 * * *',
  '@weekly': '0 0 * * 0',
  '@monthly': '0 0 1 * *',
  '@yearly': '0 0 1 1 *',
  '@annually': '0 0 1 1 *',
};

interface CronField {
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
}

const FIELDS: readonly CronField[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { min: 0, max: 7, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

/**
 * Each cron field becomes `*` or a list of numbers, which a shell can match. `undefined` if the text is no schedule.
 */
export function parseSchedule(text: string): Schedule | undefined {
  const every = /^@every +(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(text.trim());
  if (every) {
    const seconds = Number(every[1] ?? 0) * 3600 + Number(every[2] ?? 0) * 60 + Number(every[3] ?? 0);
    return seconds > 0 ? { EVERY_SECONDS: String(seconds) } : undefined;
  }
  const words = (Object.hasOwn(MACROS, text.trim()) ? MACROS[text.trim()] : text).trim().toLowerCase().split(/\s+/);
  if (words.length !== FIELDS.length) return undefined;
  const lists = words.map((word, index) => (word === '*' || word === '?' ? '*' : listOf(word, FIELDS[index])));
  return lists.includes(undefined) ? undefined : { CRON: lists.join(' ') };
}

function listOf(word: string, { min, max, names = [] }: CronField): string | undefined {
  const numberOf = (name: string): number => {
    if (names.includes(name)) return names.indexOf(name) + min;
    return /^\d+$/.test(name) ? Number(name) : NaN;
  };
  const numbers = new Set<number>();
  for (const part of word.split(',')) {
    const range = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/([1-9]\d*))?$/.exec(part) as (string | undefined)[] | null;
    if (!range) return undefined;
    const [, from, to, step] = range;
    const first = from === undefined ? min : numberOf(from);
    // `*` and `5/10` run to the end, and a lone number stands for itself.
    const impliedLast = from === undefined || step ? max : first;
    const last = to === undefined ? impliedLast : numberOf(to);
    if (!(min <= first && first <= last && last <= max)) return undefined;
    // Sunday is both 0 and 7.
    for (let number = first; number <= last; number += Number(step ?? 1)) numbers.add(max === 7 ? number % 7 : number);
  }
  return [...numbers].sort((a, b) => a - b).join(',');
}

/** Whether the API server takes the text as a CronJob's schedule. Unlike cron, it has no weekday 7. */
export function isCronJobSchedule(text: string): boolean {
  return parseSchedule(text) !== undefined && !/\s(?:\S*[,-])?7(?:[-,/]\S*)?$/.test(text.trim());
}
