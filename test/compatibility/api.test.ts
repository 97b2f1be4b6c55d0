import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPORTS, REPORTS_FOLDER } from '../../projenrc/api-report';

test.each(Object.keys(REPORTS))('%s is current; after a change that only adds, run `npm run api`', (name) => {
  expect(REPORTS[name]()).toBe(readFileSync(join(REPORTS_FOLDER, name), 'utf8'));
});
