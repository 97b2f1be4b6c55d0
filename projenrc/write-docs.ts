import { writeFileSync } from 'node:fs';
import { generatedDocs } from './generated-docs';

for (const { file, current, fresh } of generatedDocs()) {
  if (fresh !== current) writeFileSync(file, fresh);
}
