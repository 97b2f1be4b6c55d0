import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CHARTS } from '../lib/charts';
import { isOwnSecretRef } from '../lib/constructs/secret-ref';
import { loadValues } from '../lib/helm/values/load-values';
import { type Measurement, SCRATCH, sideBySide, type Work } from './measure';
import { HOOKLESS, Project } from './project';
import type { Row } from './report';

/** The upstream charts' folders, by name, and the program that renders them. */
export interface Helm {
  readonly program: string;
  readonly charts: Readonly<Record<string, string>>;
}

const CLUSTERS = 100;
const valuesOf = (chart: string): string => join(__dirname, 'values', `${chart}.yaml`);
const flagsOf = (chart: string): string[] => ['-n', chart, '-f', valuesOf(chart)];
const helmTemplate = ({ program, charts }: Helm, chart: string): Work => ({
  command: [program, 'template', chart, charts[chart], ...flagsOf(chart)],
});

export function* template(runs: number, helm?: Helm): Generator<Row> {
  const work = '`hookless template`, the full Puppet stack';
  const ourWork = { command: [...HOOKLESS, 'template', 'puppetserver', 'puppetserver', ...flagsOf('puppetserver')] };
  // Each run is short, so it takes more of them to get a steady median.
  const works = helm ? [ourWork, helmTemplate(helm, 'puppetserver')] : [ourWork];
  const [ours, theirs] = sideBySide(works, runs * 7);
  if (!helm) return yield { work, ours };
  const factor = ours.seconds / theirs.seconds;
  yield {
    work,
    ours,
    beside: ['`helm template`', theirs],
    result: `${factor.toFixed(1)} times the time`,
    target: ['2 times', factor <= 2],
  };
}

/** Someone else's chart, with its default values and no render in the cache. */
export function* anyChart(runs: number, program: string, charts: readonly string[]): Generator<Row> {
  for (const chart of charts) {
    const args = ['template', 'demo', chart, '-n', 'demo', '--include-crds'];
    const cache = join(SCRATCH, 'cache');
    const ourWork = {
      command: ['env', `XDG_CACHE_HOME=${cache}`, ...HOOKLESS, ...args, '--helm', program],
      before: () => rmSync(join(cache, 'cdk8s-hookless', 'renders'), { recursive: true, force: true }),
    };
    const [ours, theirs] = sideBySide([ourWork, { command: [program, ...args] }], runs * 7);
    const factor = ours.seconds / theirs.seconds;
    yield {
      work: `\`hookless template\`, ${basename(chart)}`,
      ours,
      beside: ['`helm template`', theirs],
      result: `${factor.toFixed(1)} times the time`,
      target: ['4 times', factor <= 4],
    };
  }
}

export function* fleet(runs: number, helm?: Helm): Generator<Row> {
  const work = `${CLUSTERS} clusters, each with the agent and the full Puppet stack`;
  const project = new Project('fleet');
  const props = { litmus: propsOf('litmus-agent'), puppet: propsOf('puppetserver') };
  const json = JSON.stringify(props, (_key, value: unknown) =>
    isOwnSecretRef(value) ? { secretRef: value.secretName } : value,
  );
  writeFileSync(join(project.cwd, 'props.json'), json);

  const ourWork = {
    command: project.command(),
    cwd: project.cwd,
    before: () => project.remove('dist', 'hookless-lock'),
  };
  const calls = helm
    ? Object.keys(helm.charts).map((chart) => ({ ...helmTemplate(helm, chart), times: CLUSTERS }))
    : [];
  const [ours, ...parts] = sideBySide([ourWork, ...calls], runs);
  if (!helm) return yield { work, ours };
  const theirs = parts.reduce((a, b): Measurement => ({
    seconds: a.seconds + b.seconds,
    megabytes: Math.max(a.megabytes, b.megabytes),
  }));
  const factor = theirs.seconds / ours.seconds;
  const beside = [`${2 * CLUSTERS} \`helm template\` calls`, theirs] as const;
  yield { work, ours, beside, result: `${factor.toFixed(1)} times faster`, target: ['5 times faster', factor >= 5] };
}

function propsOf(chart: string): object {
  const values = loadValues({ values: ['-'] }, { cwd: __dirname, stdin: () => readFileSync(valuesOf(chart)) });
  return CHARTS[chart]().toProps(values, { releaseName: chart, namespace: chart }).props;
}
