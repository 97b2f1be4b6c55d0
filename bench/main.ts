import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { Argument, InvalidArgumentError, program } from 'commander';
import { anyChart, fleet, type Helm, template } from './charts';
import { growth } from './growth';
import { largeApp } from './large';
import { planOfOneRelease } from './plan';
import { formatRow, HEAD, type Row } from './report';

const SUITES: Record<string, (flags: Flags) => Iterable<Row>> = {
  template: (flags) => template(flags.runs, helmOf(flags)),
  public: ({ runs, helm, publicChart = [] }) => anyChart(runs, helm, publicChart),
  fleet: (flags) => fleet(flags.runs, helmOf(flags)),
  large: ({ runs }) => largeApp(runs),
  plan: ({ runs, baselineCli }) => planOfOneRelease(runs, baselineCli),
  growth: ({ runs }) => growth(runs),
};

interface Flags {
  readonly runs: number;
  readonly helm: string;
  readonly litmusChart?: string;
  readonly puppetChart?: string;
  readonly publicChart?: readonly string[];
  readonly baselineCli?: string;
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}

function helmOf({ helm, litmusChart, puppetChart }: Flags): Helm | undefined {
  if (!litmusChart || !puppetChart) return undefined;
  return { program: helm, charts: { 'litmus-agent': resolve(litmusChart), puppetserver: resolve(puppetChart) } };
}

function bench(suites: string[], flags: Flags): void {
  const { runs, litmusChart, puppetChart } = flags;
  if (!litmusChart !== !puppetChart) program.error('error: --litmus-chart and --puppet-chart go together');
  console.log(
    `Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}, medians of ${runs} runs\n\n${HEAD}`,
  );
  for (const suite of suites.length > 0 ? suites : Object.keys(SUITES)) {
    for (const row of SUITES[suite](flags)) {
      console.log(formatRow(row));
      if (row.target?.[1] === false) process.exitCode = 1;
    }
  }
}

program
  .name('npm run bench --')
  .description('Measures whole processes side by side, and exits 1 if a target is missed.')
  .addArgument(new Argument('[suites...]', 'what to measure (default: all)').choices(Object.keys(SUITES)))
  .option('--runs <count>', 'how many runs to take the median of', count, 3)
  .option('--litmus-chart <dir>', 'the litmus-agent chart, with its dependencies, to compare with Helm')
  .option('--puppet-chart <dir>', 'the puppetserver chart, likewise')
  .option('--public-chart <dir>', 'any other chart, likewise; repeat it for more', (dir, earlier: string[] = []) => [
    ...earlier,
    resolve(dir),
  ])
  .option('--baseline-cli <file>', "an earlier build's build/cli/main.js, to compare plan with", (file) =>
    resolve(file),
  )
  .option('--helm <program>', 'the Helm to run', 'helm')
  .action(bench)
  .parse();
