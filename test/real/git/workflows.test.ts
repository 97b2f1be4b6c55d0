import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse } from 'yaml';
import { bundle } from '../../support/bundle';
import { ROOT, tempDir } from '../../support/files';
import { Clone, GIT_ENV } from './clone';

const WORKFLOW = readFileSync(join(ROOT, 'lib/commands/init/template/plan.yaml.txt'), 'utf8');
const [CHANGED_STEPS, COMMIT_WORKFLOW] = [
  ...readFileSync(join(ROOT, 'docs/ci.md'), 'utf8')
    .split('## CI commits')[1]
    .matchAll(/```yaml\n([^]*?)```/g),
].map(([, text]) => parse(text));
const PEOPLE_COMMIT = parse(WORKFLOW).jobs;
const replaced = (step: any) => CHANGED_STEPS.find(({ name }) => step.name?.startsWith(name)) ?? step;
const CI_COMMITS = {
  plan: { ...PEOPLE_COMMIT.plan, steps: PEOPLE_COMMIT.plan.steps.map(replaced) },
  commit: COMMIT_WORKFLOW.jobs.commit,
};
const DROPPED = 'revision-dropped:ConfigMap/shop/shop-settings';

let bin: string;
beforeAll(() => {
  const programs = {
    npx: `[ $1 = tsc ] && exit; shift; exec node ${bundle('import "./lib/cli/start"')} "$@"`,
    npm: 'true',
    gh: `case "$*" in
      'pr view 7 '*) echo "$QUEUED_DESCRIPTION" ;;
      *--field*) for last; do :; done; cp "\${last#body=@}" "$RUNNER_TEMP/comment" ;;
    esac`,
  };
  bin = tempDir(Object.fromEntries(Object.entries(programs).map(([name, script]) => [name, `#!/bin/sh\n${script}\n`])));
  for (const name of Object.keys(programs)) chmodSync(join(bin, name), 0o755);
});

/** Runs the `run` steps of a job in a checkout, as GitHub does. */
function runJob(job: any, { cwd }: Clone, description = '', isQueued = false) {
  const temp = tempDir();
  const context = {
    "github.event.merge_group.base_sha || format('origin/{0}', github.base_ref)": 'origin/main',
    'github.event.merge_group.head_ref': isQueued ? 'refs/heads/gh-readonly-queue/main/pr-7-0a1b2c' : '',
    'github.event.pull_request.body': isQueued ? '' : description,
    'github.token': 'x',
    'github.event.number': isQueued ? '' : 1,
  };
  let passed = true;
  for (const step of job.steps.filter(({ run }) => run)) {
    if (!passed && !step.if?.includes('!cancelled()')) continue;
    const given = Object.entries<string>({ ...job.env, ...step.env }).map(([name, value]) => [
      name,
      value.replace(/\$\{\{ (.*) \}\}/, (_, key) => context[key]),
    ]);
    const runner = {
      PATH: [bin, process.env.PATH].join(delimiter),
      RUNNER_TEMP: temp,
      QUEUED_DESCRIPTION: description,
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
    };
    const env = { ...process.env, ...GIT_ENV, ...runner, ...Object.fromEntries(given) };
    if (spawnSync('bash', ['-e', '-c', step.run], { cwd, env }).status !== 0) passed = false;
  }
  return {
    passed,
    comment: existsSync(join(temp, 'comment')) ? readFileSync(join(temp, 'comment'), 'utf8') : undefined,
  };
}

/** A server whose `main` has deployed v1 and then v2, and a developer's clone of it. */
async function project() {
  const developer = await Clone.deployed();
  await developer.commit({ text: 'v2' });
  const server = tempDir();
  developer.git('clone', '--bare', '.', server);
  developer.git('remote', 'add', 'origin', server);
  const checkout = (branch?: string) => {
    const clone = new Clone(tempDir());
    clone.git('clone', '--branch=main', server, '.');
    if (branch) clone.git('merge', '--no-ff', '--no-edit', `origin/${branch}`);
    return clone;
  };
  return {
    developer,
    /** `main`, or what it would be with a branch merged. */
    checkout,
    merge: (branch: string) => checkout(branch).git('push', 'origin', 'main'),
    async propose(branch: string, change: () => unknown) {
      developer.git('fetch', 'origin');
      developer.git('switch', '--force-create', branch, 'origin/main');
      await change();
      developer.git('push', '--force', 'origin', branch);
    },
  };
}

test.each([
  ['people commit', PEOPLE_COMMIT],
  ['CI commits', CI_COMMITS],
])('where %s, a revert and a lost lock fail the check', async (_, jobs) => {
  const { developer, propose, checkout } = await project();
  await propose('undo', () => developer.git('revert', '--no-edit', 'HEAD'));
  expect(runJob(jobs.plan, checkout('undo'))).toEqual({ passed: false, comment: expect.stringContaining(DROPPED) });
  await propose('lost', () => {
    developer.git('rm', '-r', 'hookless-lock');
    developer.save();
  });
  expect(runJob(jobs.plan, checkout('lost'))).toEqual({ passed: false, comment: expect.stringContaining('lock-lost') });
});

test('where people commit, stale output fails the check and fresh output passes', async () => {
  const { developer, propose, checkout } = await project();
  await propose('edit', () => developer.save({ text: 'v3' }));
  expect(runJob(PEOPLE_COMMIT.plan, checkout('edit'))).toEqual({
    passed: false,
    comment: expect.stringMatching(/^<!--.*\n\*\*The output is stale[^]*1 workload restarts/),
  });
  await propose('refused', () => developer.save({ 'cdk8s.yaml': 'app: exit 1' }));
  expect(runJob(PEOPLE_COMMIT.plan, checkout('refused'))).toEqual({
    passed: false,
    comment: expect.stringMatching(/^<!--.*\n\*\*Synth refuses this source.*\s*$/),
  });
  await propose('edit', () => developer.commit({ text: 'v3' }, '--base=origin/main'));
  expect(runJob(PEOPLE_COMMIT.plan, checkout('edit'))).toEqual({
    passed: true,
    comment: expect.stringContaining('1 workload restarts'),
  });
});

test('where CI commits, the description accepts a danger, and its text stays text', async () => {
  const { developer, propose, checkout } = await project();
  await propose('undo', () => developer.git('revert', '--no-edit', 'HEAD'));
  const clone = checkout('undo');
  const result = runJob(CI_COMMITS.plan, clone, `"$(touch made)"\r\nhookless-accept: ${DROPPED}`);
  expect(result).toEqual({ passed: true, comment: expect.stringContaining('1 danger, all accepted') });
  expect(existsSync(join(clone.cwd, 'made'))).toBe(false);

  expect(runJob(CI_COMMITS.plan, checkout('undo'), '', true).passed).toBe(false);
  expect(runJob(CI_COMMITS.plan, checkout('undo'), `hookless-accept: ${DROPPED}`, true)).toEqual({ passed: true });
});

test('where CI commits, two merges that race its commit lose no mounted revision', async () => {
  const { developer, propose, checkout, merge } = await project();
  await propose('first', () => developer.save({ text: 'v3' }));
  await propose('second', () => developer.save({ more: 'more' }));
  await propose('third', () => developer.save({ text: 'v2', db: 'first' }));
  expect(runJob(CI_COMMITS.plan, checkout('first'))).toEqual({
    passed: true,
    comment: expect.stringContaining('v3'),
  });

  merge('first');
  const overtaken = checkout();
  merge('second');
  expect(runJob(CI_COMMITS.commit, overtaken).passed).toBe(false);
  expect(checkout().mounted()).toBe('v2');
  expect(runJob(CI_COMMITS.commit, checkout()).passed).toBe(true);
  expect([checkout().mounted(), checkout().revisions()]).toEqual(['v3', ['v2', 'v3']]);

  // The other order: CI's commit lands first, and a branch that has never seen it is merged.
  merge('third');
  const last = checkout();
  const deployed = last.git('rev-parse', 'HEAD').trim();
  expect(runJob(CI_COMMITS.commit, last).passed).toBe(true);
  expect([last.waveOf('db'), await last.verdict('--no-synth', `--base=${deployed}`)]).toEqual(['98', [0]]);
  const again = checkout();
  expect([runJob(CI_COMMITS.commit, again).passed, again.git('rev-parse', 'HEAD')]).toEqual([
    true,
    last.git('rev-parse', 'HEAD'),
  ]);
});
