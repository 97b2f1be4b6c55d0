import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { once, sideBySide, type Work } from './measure';
import { HOOKLESS, Project } from './project';
import type { Row } from './report';

/** The directions of apps/growing.ts, with their sizes. */
const DIRECTIONS = {
  objects: '1,000 to 10,000 objects',
  releases: '200 to 2,000 releases',
  revisions: '500 to 5,000 revisions',
  depth: '9 to 90 waves',
  policies: '100 to 1,000 pods, and as many policies that select all',
  bindings: '100 to 1,000 pods, and as many bindings of their account',
  'release-depth': 'a chain of 200 to 2,000 releases',
};

export function* growth(runs: number): Generator<Row> {
  for (const [direction, sizes] of Object.entries(DIRECTIONS)) {
    const [small, large] = [1, 10].map((factor) => commandsFor(direction, factor));
    for (const name of Object.keys(small)) {
      const [before, ours] = sideBySide([small[name], large[name]], runs);
      const factor = ours.seconds / before.seconds;
      yield {
        work: `\`${name}\`, ${sizes}`,
        ours,
        beside: ['a tenth', before],
        result: `${factor.toFixed(1)} times the time`,
        target: ['12 times', factor <= 12],
      };
    }
  }
}

function commandsFor(direction: string, factor: number): Record<string, Work> {
  const project = new Project('growing', [direction, factor]);
  const { cwd } = project;
  const earlier = direction === 'revisions' ? ['2', '3', '4', '5'] : ['2'];
  for (const version of earlier) once({ command: project.command(version), cwd });
  cpSync(join(cwd, 'dist'), join(cwd, 'earlier'), { recursive: true });
  once({ command: project.command(), cwd });
  writeFileSync(join(cwd, 'hooks.yaml'), asHooks(join(cwd, 'dist', 'releases')));

  const hookless = (...args: string[]): Work => ({ command: [...HOOKLESS, ...args], cwd });
  return {
    synth: { ...hookless('synth'), before: () => project.remove('dist') },
    check: hookless('check', 'dist'),
    unhook: hookless('unhook', 'hooks.yaml', '--name', 'chart'),
    plan: hookless('plan', '--from', 'earlier', '--to', 'dist'),
  };
}

/** The same objects as a chart would render them: each wave but the last is a hook weight. */
function asHooks(folder: string): string {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.yaml') && !path.endsWith('kustomization.yaml'))
    .map((path) => `---\n${readFileSync(join(folder, path), 'utf8')}`)
    .join('')
    .replace(
      /^( +)argocd\.argoproj\.io\/sync-wave: "(?!99)(\d+)"$/gm,
      '$1helm.sh/hook: pre-install\n$1helm.sh/hook-weight: "$2"',
    );
}
