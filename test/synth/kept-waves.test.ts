import { combineLocks } from '../../lib/lock/combine';
import { lockToFiles } from '../../lib/lock/format';
import { EMPTY_LOCK, type Lock } from '../../lib/lock/lock';
import { parseLock } from '../../lib/lock/parse';
import type { ReleaseInput } from '../../lib/synth/model';
import { synthesize } from '../../lib/synth/synthesize';

/** One release of ConfigMaps. In `a<b c`, b needs a to be ready and c stands alone. */
function commit(source: string, before: Lock = EMPTY_LOCK, options: Partial<ReleaseInput> = {}) {
  const chains = source.split(' ').map((chain) => chain.split('<'));
  const keys = (name: string) => [`ConfigMap/shop/${name}`];
  const { releases, lock, warnings } = synthesize(
    {
      releases: [{ name: 'shop', place: 'shop', namespace: 'shop', ...options }],
      resources: [...new Set(chains.flat())].map((name) => ({
        release: 'shop',
        place: name,
        object: { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } },
      })),
      dependencies: chains.flatMap((chain) =>
        chain.slice(1).map((name, index) => ({ from: keys(name), to: keys(chain[index]), place: name })),
      ),
    },
    before,
  );
  const files = lockToFiles(lock);
  const waves = releases[0].waves.map(({ number, resources }) =>
    [number, ...resources.map(({ object }) => object.metadata.name)].join(' '),
  );
  return { waves, files, warnings, lock: parseLock(files, 'lock') };
}

const history = (...sources: string[]) =>
  sources.reduce((last, source) => commit(source, last.lock), commit(sources[0]));

describe('an empty wave', () => {
  test('outlasts its last object until the release next changes', () => {
    expect(history('a<b', 'b', 'b').waves).toEqual(['98', '99 b']);
    expect(history('a<b', 'b', 'b c').waves).toEqual(['99 b c']);
  });

  test('stays while an object that was in it is in the output, and no longer', () => {
    expect(history('a<c', 'a<b<c', 'a c', 'a c d').waves).toEqual(['97 a', '98', '99 c d']);
    expect(history('a<c', 'a<b<c', 'c', 'c d').waves).toEqual(['99 c d']);
  });

  test('comes back with such an object', () => {
    expect(history('a<c', 'a<b<c', 'c', 'c d', 'a c').waves).toEqual(['97 a', '98', '99 c']);
  });

  test('of a suspended release stays, since deleting it would prune nothing', () => {
    const suspended = { flux: { suspend: true } };
    const { lock } = commit('b c', commit('b', commit('a<b').lock, suspended).lock, suspended);
    expect(commit('b c d', lock).waves).toEqual(['98', '99 b c d']);
  });

  test('of format 1 stays, since nothing says what has left it', () => {
    const { files } = history('a<c', 'a<b<c', 'a c');
    const text = files.get('releases/shop.json')!.replace(/ *"format": 2,\n|"formerWaves":\[\d+\],/g, '');
    const upgraded = commit('a c', parseLock(files.set('releases/shop.json', text), 'lock'));
    expect(commit('a c d', upgraded.lock).waves).toEqual(['97 a', '98', '99 c d']);
  });
});

test('the lock forgets a removed object only if it was never anywhere but in the last wave', () => {
  const { objects } = history('a<b c', 'b').lock.releases.get('shop')!;
  expect([...objects.keys()]).toEqual(['ConfigMap/shop/a', 'ConfigMap/shop/b']);
});

describe('against a base', () => {
  test('a chain that was drafted and taken out again leaves no trace', () => {
    const base = commit('a<b');
    const drafts = history('a<b', 'a<v<w<x<y<z<b', 'a<b');
    expect(drafts.waves[0]).toBe('93 a');
    expect(commit('a<b', combineLocks(base.lock, drafts.lock)).files).toEqual(base.files);
  });

  test('a branch from before resetWaves keeps the reset', () => {
    const drifted = history('a<b', 'b<a', 'a<b', 'b<a');
    const branch = commit('c<b<a', drifted.lock);
    const handedOver = commit('b<a', drifted.lock, { protect: true });
    const main = commit('b<a', commit('b<a', handedOver.lock, { resetWaves: true }).lock);
    expect(commit('c<b<a', combineLocks(main.lock, branch.lock)).waves).toEqual(['97 c', '98 b', '99 a']);
  });

  test('that has no lock, the numbers of the working copy hold, since the lock may only have moved', () => {
    expect(commit('a b', combineLocks(EMPTY_LOCK, commit('a<b').lock)).waves).toEqual(['98 a', '99 b']);
  });
});

describe('drift', () => {
  const reversals = (count: number) =>
    history(...Array.from({ length: count }, (_, index) => (index % 2 ? 'b<a' : 'a<b')));

  test.each([
    ['steps', () => history('a<b<c<d', 'a b c d'), 'a b c d', '4 waves run one after another, where 1 wave would do'],
    ['empty waves', () => reversals(36), 'b<a', 'reconciles 35 empty waves at every commit, where 2 waves would do'],
    ['numbers', () => reversals(92), 'b<a', 'the numbers are down to 7'],
  ])('that costs %s is said, and the cure works', (_, drift, source, cost) => {
    const { warnings, lock } = drift();
    expect(warnings).toEqual([{ place: 'shop', message: expect.stringContaining(cost), fix: expect.any(String) }]);

    const reset = commit(source, commit(source, lock, { protect: true }).lock, { resetWaves: true });
    const cured = commit(source, reset.lock);
    expect([cured.warnings, cured.files]).toEqual([[], commit(source).files]);
  });

  test('that costs little is not, and nor is a release that needs its waves', () => {
    expect(history('a<b<c', 'a b c').warnings).toEqual([]);
    expect(history(Array.from({ length: 95 }, (_, index) => `n${index}`).join('<')).warnings).toEqual([]);
  });
});
