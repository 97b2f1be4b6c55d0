// Follows "cdk8s import" in docs/apps.md. Its program needs the generated class, so the other examples' test skips it.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { compileErrors } from '../../commands/import/support';
import { firstBlock } from '../../docs/pages';
import { readFiles, ROOT, tempDir } from '../../support/files';
import { run } from '../support/processes';

const bin = (name: string) => join(ROOT, 'node_modules', '.bin', name);

test("the manual's CRD gives a class that compiles, and whose object comes after the CRD", async () => {
  const cwd = tempDir({
    'cdk8s.yaml': 'language: typescript\napp: tsx main.ts\n',
    'crds/queue.yaml': firstBlock('docs/apps.md', 'yaml'),
    'tsconfig.json': JSON.stringify({ compilerOptions: { paths: { 'cdk8s-hookless': [join(ROOT, 'build')] } } }),
  });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  await run(bin('cdk8s'), ['import', 'crds/queue.yaml', '--no-check-upgrade'], { cwd });

  expect(compileErrors({ main: firstBlock('docs/apps.md', 'typescript') }, cwd)).toEqual([]);
  await run(bin('tsx'), ['main.ts'], { cwd });

  const files = readFiles(join(cwd, 'dist', 'releases', 'shop'));
  expect(files['wave-98/customresourcedefinition-queues.example.com.yaml']).toBeDefined();
  expect(parse(files['wave-99/queue-shop-orders.yaml']).spec).toEqual({ partitions: 3 });
}, 600_000);
