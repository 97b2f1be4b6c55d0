import { firstBlock } from '../../docs/pages';
import { tempDir, writeFiles } from '../../support/files';
import { stepsOf, Terminal } from './terminal';

test("the README's plan is what its app gives for the edit that it describes", async () => {
  const app = firstBlock('README.md', 'ts');
  const files = { 'main.ts': app, 'cdk8s.yaml': 'app: npx tsx main.ts', '.gitignore': 'node_modules' };
  const terminal = new Terminal(tempDir(files), ['git']);
  terminal.linkPackages();
  await terminal.run(
    'git init --initial-branch=main && hookless synth && git add --all && git commit --message=Deploy',
  );
  await terminal.run('git update-ref refs/remotes/origin/main HEAD');

  writeFiles(terminal.cwd, { 'main.ts': app.replace('shop:1.4', 'shop:1.5').replace('workers = 4', 'workers = 8') });
  const [{ command, shown }] = stepsOf(firstBlock('README.md', 'console'));
  expect(await terminal.run(command)).toBe(shown);
});
