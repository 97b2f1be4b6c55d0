/** What tells the time of a render from a time that someone wrote down. Two renders in one second cannot. */
export interface RenderClock {
  /** When the first render started, in milliseconds. Helm must run with TZ=UTC. */
  readonly startedAt: number;
  /** The user's values and flags. A time that stands there is theirs. */
  readonly givenText: string;
}

/** `2026-01-05T10:15:00Z`, `2026-01-05-10-15`, `20260105101500` and the like, to the minute or the second. */
const DATE_AND_TIME = /(?<!\d)(20\d\d)\D?([01]\d)\D?([0-3]\d)\D?([0-2]\d)\D?([0-5]\d)(?:\D?([0-5]\d))?/;
const UNIX_TIME = /(?<!\d)(1[6-9]\d{8}|2\d{9})(?:\d{3})*(?!\d)/;
const TIME_AT_END = new RegExp(`[-.](?:${DATE_AND_TIME.source}z?|${UNIX_TIME.source})$`);

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const LONGEST_RENDER = 10 * MINUTE;

export function isTime(text: string): boolean {
  return DATE_AND_TIME.test(text) || UNIX_TIME.test(text);
}

export function isRenderTime(text: string, clock: RenderClock): boolean {
  const time = timeIn(text);
  if (!time || clock.givenText.includes(time.text)) return false;
  return time.start + time.precision > clock.startedAt && time.start < clock.startedAt + LONGEST_RENDER;
}

/** A name without the time at its end. With no clock, any time there is taken for the render's. */
export function withoutTime(name: string, clock: RenderClock | undefined): string {
  const match = TIME_AT_END.exec(name);
  if (!match || (clock && !isRenderTime(match[0], clock))) return name;
  return name.slice(0, match.index);
}

function timeIn(text: string): { text: string; start: number; precision: number } | undefined {
  const date = DATE_AND_TIME.exec(text);
  if (date) {
    const [year, month, day, hour, minute] = date.slice(1, 6).map(Number);
    const second = date.at(6);
    const start = Date.UTC(year, month - 1, day, hour, minute, Number(second ?? 0));
    return { text: date[0], start, precision: second === undefined ? MINUTE : SECOND };
  }
  const unix = UNIX_TIME.exec(text);
  return unix ? { text: unix[0], start: Number(unix[1]) * SECOND, precision: SECOND } : undefined;
}
