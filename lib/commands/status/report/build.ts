import { groupBy } from '../../../base/collections';
import { plural } from '../../../base/text';
import { describe, identityOf, keyOf } from '../../../manifest/object';
import type { EngineName } from '../engines/engine';
import type { Finding } from '../finding';
import type { Look } from '../look';
import { finishedInstallNotes } from '../objects/install-jobs';
import type { SourceApp } from '../source-app';
import { type ClusterOutput, FLUX_ENTRY, type Stage } from '../stages';
import { isLive, type Traced, type Wait } from '../trace';
import { withFlags } from './commands';
import { hideSecrets } from './hide';
import type { CauseReport, ReleaseReport, Report, State, WaitReport, WaveName, WaveReport } from './model';

const WORST_FIRST: readonly State[] = ['stuck', 'unknown', 'progressing', 'waiting', 'live'];
const MOST_EVIDENCE = 20;

/** One cause, and every stage that has it. */
interface Root {
  readonly finding: Finding;
  readonly stages: Traced[];
}

export function buildReport(look: Look, output: ClusterOutput, app: SourceApp): Report {
  const shown = stagesToShow(look, output);
  const roots = rootsOf(shown);
  const causes = roots.map((root) => causeReport(root, shown, look, output, app));
  if (look.doubt) causes.push(causeReport({ finding: look.doubt, stages: [] }, [], look, output, app));

  const listed = shown.filter((traced) => isWorthListing(traced, roots));
  const releases = [...groupBy(listed, ({ stage }) => stage.release)].map(([name, stages]): ReleaseReport => {
    const waves = stages.map((traced) => waveReport(traced, look.doubt !== undefined));
    return { name, state: worstOf(waves.map(({ state }) => state)), waves };
  });
  const ofEngine = [...look.engine.notes].filter((note) => !causes.some(({ message }) => message === note));
  const notes = [...ofEngine, ...shown.flatMap(({ objects }) => objects.flatMap(finishedInstallNotes))];
  if (app.note) notes.push(app.note);
  return {
    live: causes.length === 0,
    context: look.connection.context,
    cluster: output.cluster || undefined,
    engine: look.engine.name,
    releases,
    causes: causes.sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state)),
    notes,
  };
}

/** The stages that were asked for, and those on the way to their roots. */
function stagesToShow({ wanted, traced }: Look, output: ClusterOutput): Traced[] {
  const shown = new Set(wanted);
  for (const stage of shown) {
    for (const { via, root } of traced.get(stage)!.waits) shown.add(via).add(root.stage);
  }
  return output.stages.filter((stage) => shown.has(stage)).map((stage) => traced.get(stage)!);
}

/** An empty wave matters only while it has to prune, and the entry only if no wave shows its cause. */
function isWorthListing(traced: Traced, roots: readonly Root[]): boolean {
  if (traced.objects.length > 0) return true;
  if (traced.stage.release !== FLUX_ENTRY) return !isLive(traced);
  return roots.some(({ stages }) => stages.length === 1 && stages[0] === traced);
}

function rootsOf(shown: readonly Traced[]): Root[] {
  const pairs = shown.flatMap((traced) => traced.findings.map((finding) => ({ finding, traced })));
  return [...groupBy(pairs, ({ finding }) => sameCauseKey(finding)).values()].map((same) => {
    const [first, ...others] = same.map(({ finding }) => finding);
    const further = new Set(others.flatMap(({ evidence }) => evidence));
    for (const line of first.evidence) further.delete(line);
    const stages = [...new Set(same.map(({ traced }) => traced))];
    return { finding: { ...first, evidence: [...first.evidence, ...further] }, stages };
  });
}

/** An account that may not read one object of a kind may rarely read the next. */
function sameCauseKey({ id, object, message }: Finding): string {
  if (id === 'cannot-read') return `${id} ${object.kind}`;
  return `${id} ${keyOf(object)} ${message}`;
}

function waveReport({ stage, objects, verdict, findings, waits }: Traced, isInDoubt: boolean): WaveReport {
  const outdated = new Set(verdict.outdated.map(({ entry }) => entry));
  const ready = objects.filter((object) => !outdated.has(object.entry) && object.findings.length === 0);
  const states: State[] = findings.map(({ health }) => health);
  if (waits.length > 0) states.push('waiting');
  if (states.length === 0 && isInDoubt) states.push('unknown');
  const { revision } = verdict;
  return { wave: stage.wave, state: worstOf(states), objects: objects.length, ready: ready.length, revision };
}

function worstOf(states: readonly State[]): State {
  return WORST_FIRST.find((state) => states.includes(state)) ?? 'live';
}

function causeReport(
  { finding, stages }: Root,
  shown: readonly Traced[],
  look: Look,
  output: ClusterOutput,
  app: SourceApp,
): CauseReport {
  const { id, health, object, entry } = finding;
  const firstWave = stages.find(({ stage }) => stage.release !== FLUX_ENTRY) ?? stages.at(0);
  const stage = (entry && output.stageOf(entry)) ?? firstWave?.stage ?? look.wanted[0];
  const connection = object.kind === 'Application' && !entry ? (look.hub ?? look.connection) : look.connection;
  const hide = (text: string): string => hideSecrets(text, look.secrets, object);
  // As one text, since a private key in a log spans lines.
  const lines = hide(finding.evidence.join('\n'))
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '');
  const evidence = lines.slice(0, MOST_EVIDENCE);
  if (lines.length > MOST_EVIDENCE) evidence.push(`and ${plural(lines.length - MOST_EVIDENCE, 'more line')}`);

  const holdsUp = new Map<string, WaitReport>();
  for (const { stage: waiting, waits } of shown) {
    const wait = waits.find(({ root }) => stages.includes(root));
    if (!wait || holdsUp.has(waiting.release)) continue;
    const why = whyOf(wait, waiting, look.engine.name, app.whyWaits(waiting, wait.via, entry));
    holdsUp.set(waiting.release, { ...nameOf(waiting), waitsFor: nameOf(wait.via), why });
  }
  return {
    id,
    state: health,
    ...nameOf(stage),
    object,
    message: hide(finding.message),
    evidence,
    fix: withFlags(hideSecrets(finding.fix, [], object), connection.flags),
    subject: entry && identityOf(entry.object),
    file: entry && output.prefix + entry.file,
    construct: entry && app.constructOf(entry),
    holdsUp: [...holdsUp.values()],
  };
}

function whyOf({ via, need }: Wait, waiting: Stage, engine: EngineName, ofApp: string | undefined): string {
  if (need) return `${describe(need.entry!.object)} needs ${describe(need.waitsFor!)}`;
  if (ofApp !== undefined) return ofApp;
  if (via.release === waiting.release) return "a release's waves go in order";
  const isShared = engine !== 'flux' && via.application !== undefined && via.application === waiting.application;
  return isShared ? 'they share an Application, which syncs wave by wave' : 'its Kustomization depends on that one';
}

function nameOf({ release, wave }: Stage): WaveName {
  return { release, wave };
}
