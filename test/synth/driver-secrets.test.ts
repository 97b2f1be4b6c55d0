import { ExternalSecret, Manifest, Release, RevisionedSecret } from '../../lib';
import { find, newShop, objectsOf, wavesOf } from '../support/synth';

const azureFile = (secretName: string) => ({ name: 'share', azureFile: { secretName, shareName: 'files' } });
const fromVault = { store: { name: 'vault' }, data: { key: 'storage/key' } };

function addWeb(scope: Release, volume: object, container: object = {}) {
  const labels = { app: 'web' };
  const spec = { containers: [{ name: 'web', image: 'web:1', ...container }], volumes: [volume] };
  return new Manifest<any>(scope, 'web', {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
}

test('a volume and a ServiceAccount follow a RevisionedSecret', () => {
  const { app, shop } = newShop();
  const { name } = new RevisionedSecret(shop, 'storage', { version: 'v2' });
  addWeb(shop, azureFile(name));
  new Manifest<any>(shop, 'account', { apiVersion: 'v1', kind: 'ServiceAccount', secrets: [{ name }] });

  const objects = objectsOf(app);
  expect(find(objects, 'Deployment', 'web').spec.template.spec.volumes).toEqual([azureFile('shop-storage-v2')]);
  expect(find(objects, 'ServiceAccount', 'shop-account').secrets).toEqual([{ name: 'shop-storage-v2' }]);
  expect(app.preview().synthesis.warnings).toEqual([]);
});

test('a PersistentVolume follows too, with a warning that it cannot do so twice', () => {
  const { app, shop } = newShop();
  const { name } = new RevisionedSecret(shop, 'storage', { version: 'v2' });
  const csi = { driver: 'smb', volumeHandle: 'files', nodeStageSecretRef: { name, namespace: 'shop' } };
  new Manifest<any>(shop, 'files', { apiVersion: 'v1', kind: 'PersistentVolume', spec: { csi } });

  expect(find(objectsOf(app), 'PersistentVolume', 'shop-files').spec.csi.nodeStageSecretRef.name).toBe(
    'shop-storage-v2',
  );
  expect(app.preview().synthesis.warnings).toMatchObject([
    { message: expect.stringMatching(/spec\.csi\.nodeStageSecretRef\.name .* refuses a change/) },
  ]);
});

test('a Secret that the app lacks is expected, and not refused', () => {
  const { app, shop } = newShop();
  addWeb(shop, azureFile('platform-storage'));
  expect(app.preview().synthesis.releases[0].expects).toMatchObject([{ kind: 'Secret', name: 'platform-storage' }]);
});

test('its ExternalSecret comes first, unless the user ordered it later', () => {
  const wavesWith = (secretWaits: boolean) => {
    const { app, shop } = newShop();
    const secret = new ExternalSecret(shop, 'storage', fromVault);
    const web = addWeb(shop, azureFile(secret.name));
    if (secretWaits) secret.node.addDependency(web);
    return wavesOf(app);
  };
  expect(wavesWith(false)).toMatchObject({ 'ExternalSecret shop-storage': 98, 'Deployment web': 99 });
  expect(wavesWith(true)).toMatchObject({ 'ExternalSecret shop-storage': 99, 'Deployment web': 98 });
});

test('it makes no cycle between releases', () => {
  const { app, shop } = newShop();
  const later = new Release(app, 'later', { namespace: 'shop' });
  later.node.addDependency(shop);
  addWeb(shop, azureFile(new ExternalSecret(later, 'storage', fromVault).name));
  expect(app.preview().synthesis.releases.find(({ name }) => name === 'shop')?.dependsOn).not.toContain('later');
});

test('a variable from the same Secret still ties the releases together', () => {
  const { app, shop } = newShop();
  const { name } = new ExternalSecret(new Release(app, 'keys', { namespace: 'shop' }), 'storage', fromVault);
  addWeb(shop, azureFile(name), { envFrom: [{ secretRef: { name } }] });
  const { waves } = app.preview().synthesis.releases.find((release) => release.name === 'shop')!;
  expect(waves.at(-1)!.waitsFor).toContainEqual({ release: 'keys', wave: 99 });
});
