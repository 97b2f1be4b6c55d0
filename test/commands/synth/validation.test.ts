import { writeFiles } from '../../support/files';
import { program, project, single } from './support';

const PLUGIN = `exports.NoWord = class {
  constructor({ word, status = 'failure' }) { Object.assign(this, { word, status }); }
  async validate(context) {
    await new Promise(setImmediate);
    console.log('checking');
    const violatingResources = context.manifests.flatMap((manifestPath) => context.parseManifest(manifestPath)
      .map(({ metadata, data }) => ({ resourceName: metadata.name, manifestPath, locations: ['data.text'], data }))
      .filter(({ data }) => data?.text === this.word));
    if (violatingResources.length === 0) return context.report.submit('success');
    context.report.addViolation({ ruleName: 'no-word', recommendation: 'mind the word', fix: 'reword it', violatingResources });
    context.report.submit(this.status);
  }
};
exports.Silent = class { validate() {} };
exports.Exits = class { validate() { process.exit(0); } };`;

const list = (changes = {}) =>
  JSON.stringify([
    { package: './policy.js', class: 'NoWord', version: '1.0.0', properties: { word: 'bad' }, ...changes },
  ]);

function withPolicy(main: string, validations: string, more = '') {
  const made = project(main, `validations: ${validations}\n${more}`);
  writeFiles(made.cwd, { 'policy.js': PLUGIN, 'list.yaml': `\uFEFF${list()}\r\n` });
  return made;
}

test('a failed validation names the file and writes nothing, until --no-validate', async () => {
  const { synth, edit, stored } = withPolicy(single('good'), 'list.yaml');
  expect(await synth()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Wrote/), stderr: 'checking\n' });
  const before = stored();
  edit(single('bad'));
  const refusal = {
    code: 1,
    stderr: expect.stringMatching(/error: dist\/.*\(shop-settings-\w+, data.text\): no-word/),
  };
  expect(await synth()).toMatchObject(refusal);
  expect(stored()).toEqual(before);
  expect(await synth('--no-validate')).toMatchObject({ code: 0 });
  expect(await synth('--check')).toMatchObject(refusal);
});

test("a plain App's output is validated, by a package in the plugins' folder", async () => {
  const main = program(`const app = new App();
new ApiObject(new Chart(app, 'c'), 'o', { apiVersion: 'v1', kind: 'ConfigMap', data: { text: 'bad' } }); app.synth();`);
  const { cwd, synth } = withPolicy(main, list({ package: 'words' }), 'pluginsDirectory: plugins');
  const folder = 'plugins/words/1.0.0/node_modules/words';
  writeFiles(cwd, { [`${folder}/package.json`]: '{}', [`${folder}/index.js`]: PLUGIN });
  expect(await synth()).toMatchObject({ code: 1, stderr: expect.stringContaining('dist/c.k8s.yaml') });
});

test('violations of a report that passes are warnings', async () => {
  const { synth } = withPolicy(single('bad'), list({ properties: { word: 'bad', status: 'success' } }));
  expect(await synth()).toMatchObject({ code: 0, stderr: expect.stringMatching(/warning: dist.*no-word/) });
});

test.each([
  [list({ class: 'Silent' }), /never called report.submit/],
  [list({ class: 'Exits' }), /ended the process/],
  [list({ package: 'words', version: '^1' }), /is not exact/],
  [list({ class: undefined }), /cdk8s.yaml: .*class/],
  ['gone.yaml', /gone.yaml: /],
])('validations: %s fails', async (validations, message) => {
  const { synth, stored } = withPolicy(single('good'), validations);
  expect(await synth()).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  expect(stored()).toEqual({});
});
