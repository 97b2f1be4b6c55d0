import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { lastOutput, once, sideBySide } from './measure';
import { HOOKLESS, Project } from './project';
import type { Row } from './report';

/** The ways to compare two outputs that do not run the app. */
const WAYS = [
  { flags: ['--base', 'HEAD~', '--no-synth'], hasTarget: true },
  // Without git to say what changed, every file must be read in both folders.
  { flags: ['--from', 'earlier', '--to', 'dist'], hasTarget: false },
];
const EXPECTED = '40 workloads restart';

/** `baseline` is the CLI of an earlier build, which gets the same files. */
export function* planOfOneRelease(runs: number, baseline?: string): Generator<Row> {
  const cwd = repositoryWithOneChange();
  const programs = baseline ? [HOOKLESS, [process.execPath, baseline]] : [HOOKLESS];
  for (const { flags, hasTarget } of WAYS) {
    const work = `\`plan ${flags.join(' ')}\`, a new image in one release of 1,000`;
    const works = programs.map((program) => ({ command: [...program, 'plan', ...flags], cwd }));
    for (const warmUp of works) {
      once(warmUp);
      if (!lastOutput().includes(EXPECTED)) throw new Error(`${warmUp.command.join(' ')} does not say "${EXPECTED}"`);
    }
    const [ours, theirs] = sideBySide(works, runs * 3);
    if (!baseline) {
      yield { work, ours };
      continue;
    }
    const share = ours.seconds / theirs.seconds;
    yield {
      work,
      ours,
      beside: ['the baseline', theirs],
      result: `${share.toFixed(2)} of the time`,
      target: hasTarget ? ['a quarter', share <= 0.25] : undefined,
    };
  }
}

/** The large app in two commits, with a copy of the first one's output in `earlier`. */
function repositoryWithOneChange(): string {
  const project = new Project('large');
  const { cwd } = project;
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'commit.gpgSign=false', 'gc.auto=0'];
  const git = (...args: string[]): unknown =>
    execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd });
  const commit = (...args: string[]): void => {
    once({ command: project.command(...args), cwd });
    git('add', '--force', 'dist', 'hookless-lock');
    git('commit', '--quiet', '--no-verify', '--message=Synthesize');
  };

  git('init', '--quiet', '--initial-branch=main');
  commit();
  cpSync(join(cwd, 'dist'), join(cwd, 'earlier'), { recursive: true });
  commit('changed');
  // As in a clone.
  git('repack', '-a', '-d', '--quiet');
  return cwd;
}
