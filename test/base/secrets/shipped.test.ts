// Synth does not search the programs that the charts ship, so this does. It must load no chart.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findSecrets, shipped } from '../../../lib/base/secrets';
import { listFiles } from '../../../lib/workspace/files';
import { ROOT } from '../../support/files';

const CHARTS = join(ROOT, 'lib', 'charts');
const programs = listFiles(CHARTS).filter((path) => path.includes('/scripts/') || path.endsWith('.bundle.js'));

test('no program of a chart holds a secret', () => {
  expect(programs.length).toBeGreaterThan(10);
  const hasSecret = (path: string) => findSecrets(readFileSync(join(CHARTS, path), 'utf8'), basename(path)).length > 0;
  expect(programs.filter(hasSecret)).toEqual([]);
});

test('only the very text that is shipped is spared', () => {
  const script = shipped('psql postgres://app:Zk8qLm2xVt9w@db/app\n');
  expect(findSecrets(script)).toEqual([]);
  expect(findSecrets(`${script}exit\n`)).toHaveLength(1);
});
