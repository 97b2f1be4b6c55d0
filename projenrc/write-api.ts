import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPORTS, REPORTS_FOLDER } from './api-report';

mkdirSync(REPORTS_FOLDER, { recursive: true });
for (const [name, report] of Object.entries(REPORTS)) writeFileSync(join(REPORTS_FOLDER, name), report());
