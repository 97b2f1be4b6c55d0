import { renovateSettings } from '../../../lib/commands/init/renovate';

const SOURCE = `
new HelmChart(app, 'certs', {
  namespace: 'certs',
  values: { version: '9', chart: 'inner', webhook: { image: { repository: 'quay.io/a/hook', tag: 'v2' } } },
  // version: 'v1.0.0',
  version: "v1.16.2",
  chart: 'cert-manager', repo: 'https://charts.example.com',
});
new HelmChart(app, 'own', { chart: './charts/own', namespace: 'own' });
new HelmChart(app, 'info', { chart: 'oci://ghcr.io/a/info', namespace: 'info', version: '6.7.0' });
const containers = [{ image: 'registry.example.com:5000/web:1.4' }, { image: 'registry.example.com:5000/web' }];
const database = { imageName: 'ghcr.io/a/postgresql:17.6' };
`;

/** As Renovate's recursive strategy does it. */
function narrow(text: string, [first, ...rest]: string[], groups = {}): object[] {
  if (first === undefined) return [groups];
  return [...text.matchAll(new RegExp(first, 'g'))].flatMap((match) =>
    narrow(match[0], rest, { ...groups, ...match.groups }),
  );
}

test('the expressions find charts and images, and no namesake', () => {
  const [repo, oci, images] = JSON.parse(renovateSettings()).customManagers;
  expect(narrow(SOURCE, repo.matchStrings)).toEqual([
    { depName: 'cert-manager', registryUrl: 'https://charts.example.com', currentValue: 'v1.16.2' },
  ]);
  expect(narrow(SOURCE, oci.matchStrings)).toEqual([{ depName: 'ghcr.io/a/info', currentValue: '6.7.0' }]);
  expect(images.matchStrings.flatMap((expression: string) => narrow(SOURCE, [expression]))).toEqual([
    { depName: 'registry.example.com:5000/web', currentValue: '1.4' },
    { depName: 'ghcr.io/a/postgresql', currentValue: '17.6' },
    { depName: 'quay.io/a/hook', currentValue: 'v2' },
  ]);
});

test('they find a chart whose id is a template literal, and the other shapes of an image', () => {
  const [, oci, images, withRegistry] = JSON.parse(renovateSettings()).customManagers;
  const source = `
    new HelmChart(app, \`info-\${cluster}\`, { chart: 'oci://ghcr.io/a/info', version: '6.7.0' });
    const values = { a: { tag: '1', repository: 'a/b' }, b: { registry: 'quay.io', repository: 'c/d', tag: '2' } };`;
  const found = ({ matchStrings }: any) => matchStrings.flatMap((expression) => narrow(source, [expression]));
  expect(narrow(source, oci.matchStrings)).toEqual([{ depName: 'ghcr.io/a/info', currentValue: '6.7.0' }]);
  expect(found(images)).toEqual([{ depName: 'a/b', currentValue: '1' }]);
  expect(found(withRegistry)).toEqual([{ registry: 'quay.io', repository: 'c/d', currentValue: '2' }]);
});
