import { append, groupBy } from '../../base/collections';
import { printable } from '../../base/text';
import { describeCause, explainWaves, guessMark, shortName, shortNames } from '../../output/diagram/explain';
import type { Reason, SynthesizedRelease, Wave } from '../../synth/model';

/** Every object with its cause, and below it every edge that starts at it. The diagram abridges both. */
export function toWaveList(releases: readonly SynthesizedRelease[]): string {
  return releases.flatMap(waveParagraphs).join('\n');
}

function waveParagraphs(release: SynthesizedRelease): string[] {
  const placementsByWave = groupBy(explainWaves(release).values(), ({ wave }) => wave);
  const edges = edgeLines(release);
  const waves = release.waves.filter(({ number }) => placementsByWave.has(number));
  return waves.map((wave, index) => {
    const lines = [heading(release, wave, index === 0)];
    for (const { key, cause } of placementsByWave.get(wave.number) ?? []) {
      lines.push(`  ${shortName(key, release)} (${describeCause(cause, release)})`);
      for (const line of edges.get(key) ?? []) lines.push(`    ${line}`);
    }
    return lines.map((line) => `${printable(line)}\n`).join('');
  });
}

function heading(release: SynthesizedRelease, { number, waitsFor }: Wave, isFirst: boolean): string {
  const wholeReleases = isFirst ? release.dependsOn.map((name) => `all of ${name}, by addDependency`) : [];
  const awaited = [...wholeReleases, ...waitsFor.map(({ release: name, wave }) => `${name}, wave ${wave}`)];
  const title = `${release.name}, wave ${number}`;
  return awaited.length > 0 ? `${title} (after ${awaited.join('; ')})` : title;
}

/** By the object that they start at. */
function edgeLines(release: SynthesizedRelease): Map<string, Set<string>> {
  const namesByGroup = new Map<readonly string[], string>();
  const lines = new Map<string, string[]>();
  const add = (reason: Reason, need: string): void => {
    const names = namesByGroup.get(reason.to) ?? shortNames(reason.to, release);
    namesByGroup.set(reason.to, names);
    for (const key of reason.from) append(lines, key, `${reason.why} ${names} (${need})${guessMark(reason)}`);
  };
  for (const reason of release.reasons) add(reason, reason.needs === 'ready' ? 'earlier' : 'no later');
  for (const reason of release.outsideReasons) add(reason, `${reason.release}, wave ${reason.wave}`);
  return new Map([...lines].map(([key, own]) => [key, new Set(own)]));
}
