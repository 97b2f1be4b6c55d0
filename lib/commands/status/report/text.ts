import { plural } from '../../../base/text';
import { describe, keyOf } from '../../../manifest/object';
import { type Line, line, paintLines } from '../../shared/lines';
import { shortRevision } from '../commits';
import type { CauseReport, ReleaseReport, Report, State, WaveName } from './model';

const ENGINE_WORDS = { flux: 'under Flux', argocd: 'under Argo CD', none: 'by its objects alone' };
const TONES: Readonly<Record<State, Line['tone']>> = {
  live: 'create',
  waiting: 'detail',
  progressing: 'change',
  unknown: 'change',
  stuck: 'prune',
};
/** With more releases than this, a live one gets no line for each wave. */
const MOST_IN_FULL = 10;
const MOST_WAITS = 8;
const MOST_CAUSES = 20;
/** A line of a report is cut at 400 characters, and an engine's error often ends in its cause. */
const EVIDENCE_PIECE = /.{1,380}(?: |$)|.{1,380}/gsu;
const MOST_PIECES = 4;
/** A command that is cut short may name another object. */
const LONGEST_FIX = 2000;

export function toText(report: Report, color: boolean): string {
  const { context, cluster, engine, releases, causes, notes } = report;
  const ofCluster = cluster ? ` for ${cluster}` : '';
  const lines = [line('effect', 0, `The output${ofCluster} in the context ${context}, ${ENGINE_WORDS[engine]}:`)];
  const width = Math.max(...releases.map(({ name }) => name.length));
  for (const release of releases) lines.push(...releaseLines(release, width, releases.length > MOST_IN_FULL));
  for (const cause of causes.slice(0, MOST_CAUSES)) lines.push(...causeLines(cause));
  if (causes.length > MOST_CAUSES) {
    lines.push(line('heading', 0, `And ${plural(causes.length - MOST_CAUSES, 'more cause')}: see --format json.`));
  }
  lines.push(line('heading', 0, summaryOf(report)));
  for (const note of notes) lines.push(line('change', 0, `note: ${note}`));
  return `${paintLines(lines, color).join('\n')}\n`;
}

/** One line for a CI log. */
export function progressOf({ releases, causes }: Report): string {
  const waves = releases.flatMap((release) => release.waves);
  const live = waves.filter(({ state }) => state === 'live').length;
  const [first] = causes;
  const others = causes.length > 1 ? ` (and ${causes.length - 1} more)` : '';
  const cause = first ? `; ${waveName(first)}: ${first.message} [${first.id}]${others}` : '';
  return line('detail', 0, `${live} of ${plural(waves.length, 'wave')} live${cause}`).text;
}

function releaseLines({ name, state, waves }: ReleaseReport, width: number, isBrief: boolean): Line[] {
  if (isBrief && state === 'live') return [line(TONES.live, 1, `${name.padEnd(width)}  live`)];
  return waves.map((wave, index) => {
    const columns = [
      (index === 0 ? name : '').padEnd(width),
      (wave.wave === undefined ? '' : `wave ${wave.wave}`).padEnd(7),
      wave.state.padEnd(11),
      `${wave.ready}/${wave.objects} ready`.padEnd(11),
      shortRevision(wave.revision ?? ''),
    ];
    return line(TONES[wave.state], 1, columns.join('  ').trimEnd());
  });
}

function causeLines(cause: CauseReport): Line[] {
  const { subject, object, construct, file, holdsUp } = cause;
  const lines = [line('heading', 0, `${waveName(cause)}: ${describe(subject ?? object)} [${cause.id}]`)];
  const isElsewhere = subject !== undefined && keyOf(subject) !== keyOf(object);
  lines.push(line(TONES[cause.state], 1, isElsewhere ? `${describe(object)}: ${cause.message}` : cause.message));
  for (const text of cause.evidence) {
    const pieces = text.match(EVIDENCE_PIECE)?.slice(0, MOST_PIECES) ?? [];
    for (const piece of pieces) lines.push(line('detail', 1, `| ${piece.trimEnd()}`));
  }
  if (file) lines.push(line('detail', 1, construct ? `made by: ${construct}, in ${file}` : `file: ${file}`));
  for (const wait of holdsUp.slice(0, MOST_WAITS)) {
    lines.push(line('detail', 1, `${waveName(wait)} waits for ${waveName(wait.waitsFor)} (${wait.why})`));
  }
  if (holdsUp.length > MOST_WAITS) {
    lines.push(line('detail', 1, `and it holds up ${plural(holdsUp.length - MOST_WAITS, 'more release')}`));
  }
  return [...lines, line('effect', 1, `fix: ${cause.fix}`, LONGEST_FIX)];
}

function waveName({ release, wave }: WaveName): string {
  return wave === undefined ? release : `${release} wave ${wave}`;
}

function summaryOf({ live, releases }: Report): string {
  if (live && releases.length === 0) return 'Live: there is nothing to apply or to prune.';
  if (live) return `Live: ${plural(releases.length, 'release')}.`;
  const others = releases.filter(({ state }) => state !== 'live').length;
  return `Not live: ${others} of ${plural(releases.length, 'release')}.`;
}
