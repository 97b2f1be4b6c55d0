import { Clone } from './clone';

test('init warns of what a folder above keeps out of git', async () => {
  const clone = Clone.empty({ '.gitignore': 'dist\n*.tgz\npackage-lock.json\n!/infra/package-lock.json\n' });
  const { stderr } = await clone.run('init', 'infra', '--from', 'file:vendor/cdk8s-hookless-0.1.0.tgz');
  expect(stderr.match(/(?<=it ignores ).*(?=,)/g)).toEqual(['dist', 'the tarball in vendor']);
});
