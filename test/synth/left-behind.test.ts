import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Manifest, Release } from '../../lib';
import { combineLocks } from '../../lib/lock/combine';
import { EMPTY_LOCK, type Lock, type ObjectLock } from '../../lib/lock/lock';
import { withObjectsLeftBehind } from '../../lib/synth/left-behind';
import { tempDir } from '../support/files';
import { newApp, stderrOf } from '../support/synth';

const KEY = 'ConfigMap/shop/ledger';

describe('through synth', () => {
  const configMap = (name: string, annotations = {}) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, annotations },
  });
  const ledger = configMap('ledger', { 'hookless.dev/protect': 'true' });

  function synth(dir: string, objectsByRelease: Record<string, any[]>) {
    const app = newApp({ dir });
    for (const [name, objects] of Object.entries(objectsByRelease)) {
      const release = new Release(app, name, { namespace: 'shop', createNamespace: false });
      for (const object of [configMap(name), ...objects]) new Manifest(release, object.metadata.name, object);
    }
    const warnings = stderrOf(() => app.synth());
    const lock = JSON.parse(readFileSync(join(dir, 'hookless-lock/releases/shop.json'), 'utf8'));
    return { warnings, entry: lock.objects[KEY] };
  }

  test('the lock remembers what left while protected, until it returns; the warning comes once', () => {
    const dir = tempDir();
    synth(dir, { shop: [ledger] });
    const entry = { wave: 99, gone: true, left: true };
    expect(synth(dir, { shop: [] })).toEqual({ entry, warnings: expect.stringContaining('if that protection has') });
    expect(synth(dir, { shop: [] })).toEqual({ entry, warnings: '' });
    expect(synth(dir, { shop: [configMap('ledger')] }).entry).toEqual({ wave: 99 });
  });

  test('what is handed over to another release is not left', () => {
    const dir = tempDir();
    synth(dir, { shop: [ledger] });
    expect(synth(dir, { shop: [], billing: [ledger] })).toEqual({ entry: undefined, warnings: '' });
  });
});

describe('from a base that never protected it', () => {
  const lockWith = (entry?: ObjectLock): Lock => ({
    ...EMPTY_LOCK,
    releases: new Map([['shop', { waves: [99], objects: new Map(entry ? [[KEY, entry]] : []) }]]),
  });

  function removal(local: ObjectLock) {
    const report = { errors: [], warnings: [] as any[] };
    const lock = withObjectsLeftBehind(combineLocks(lockWith({ wave: 99 }), lockWith(local)), lockWith(), report);
    return {
      messages: report.warnings.map(({ message }) => message),
      entry: lock.releases.get('shop')!.objects.get(KEY),
    };
  }

  test.each([{ protected: true }, { gone: true, left: true }])('a branch with %j is told of the deletion', (local) => {
    expect(removal({ wave: 99, ...local })).toEqual({
      messages: [expect.stringContaining('the merge deletes: ConfigMap shop/ledger')],
      entry: { wave: 99, gone: true, left: true },
    });
  });

  test('a plain removal leaves no trace', () => {
    expect(removal({ wave: 99 })).toEqual({ messages: [], entry: undefined });
  });
});
