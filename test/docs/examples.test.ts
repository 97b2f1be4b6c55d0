import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { createProgram } from '../../lib/cli/program';
import { readYaml } from '../../lib/manifest/read/yaml';
import { compileErrors } from '../commands/import/support';
import { readFiles, ROOT, tempDir } from '../support/files';
import { blocks, firstBlock } from './pages';

const exportsOfPackage = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).exports;
const programs = blocks('ts');

/** Runs a program against the compiled package, and returns the files that it wrote. */
function synth(code: string) {
  const cwd = tempDir({
    'main.js': transformSync(code, { loader: 'ts', format: 'cjs' }).code.replace(
      /"(cdk8s-hookless[\w/]*)"/g,
      (_, name) => JSON.stringify(join(ROOT, exportsOfPackage[name.replace('cdk8s-hookless', '.')].default)),
    ),
  });
  const { status, stderr } = spawnSync(process.execPath, ['main.js'], {
    cwd,
    env: { NODE_PATH: join(ROOT, 'node_modules') },
    encoding: 'utf8',
  });
  expect({ status, stderr }).toMatchObject({ status: 0 });
  return Object.keys(readFiles(cwd)).filter((path) => path !== 'main.js');
}

test('every TypeScript example compiles under strict', () => {
  const folder = tempDir();
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  expect(
    compileErrors(Object.fromEntries(programs.map(({ place, code }) => [place.replace(/\W/g, '-'), code])), folder),
  ).toEqual([]);
});

// A HelmChart needs Helm and a chart, which the tests under test/real have.
test.each(programs.filter(({ code }) => !code.includes('new HelmChart(')))(
  'the program at $place synthesizes',
  ({ code }) => {
    expect(synth(code)).toContainEqual(expect.stringMatching(/^dist\/.*\.yaml$/));
  },
);

test('the app on the page of concepts writes the files that the page shows', () => {
  const shown = firstBlock('docs/concepts.md', 'text').trimEnd().split('\n');
  expect(synth(firstBlock('docs/concepts.md', 'ts'))).toEqual(expect.arrayContaining(shown));
});

test.each(blocks('yaml', 'json'))('the data at $place can be read', ({ place, code }) => {
  expect(readYaml(code, place).length).toBeGreaterThan(0);
});

const commandLines = blocks('sh', 'console').flatMap(({ place, language, code }) =>
  code
    .replaceAll('\\\n', ' ')
    .split('\n')
    .flatMap((line) => (language === 'sh' ? line : (/^\$ (.*)/.exec(line)?.[1] ?? [])))
    .flatMap((line) => /(?:^|[|&] *)(?:npx )?hookless ([^|>#&]*)/.exec(line.trim())?.[1] ?? [])
    .map((line) => ({ place, line })),
);

test.each(commandLines)('the CLI takes "$line", at $place', ({ line }) => {
  const program = createProgram({ stdout() {}, stderr() {} } as any);
  const reached = jest.fn();
  const disarm = (command: typeof program) =>
    command.commands.length > 0 ? command.commands.forEach(disarm) : command.action(reached);
  disarm(program);
  program.parse(
    line.match(/(?:"[^"]*"|'[^']*'|<\([^)]*\)|\S)+/g)!.map((word) => word.replace(/["']/g, '')),
    { from: 'user' },
  );
  expect(reached).toHaveBeenCalledTimes(1);
});

test('the diagram of waves is that of the example', () => {
  expect(readFiles(join(ROOT, 'dist/releases/shop'))['README.md']).toContain(firstBlock('docs/waves.md', 'mermaid'));
});

// Readers copy examples, and an app that states no version gets far slower wiring.
test('every example for Flux states its version', () => {
  const apps = programs.filter(({ code }) => code.includes('new GitOpsApp(') && !code.includes('flux: false'));
  expect(apps.filter(({ code }) => !/flux: \{\s+version:/.test(code)).map(({ place }) => place)).toEqual([]);
});
