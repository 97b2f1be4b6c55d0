import { FLAG_SPELLING } from '../../../lib/commands/shared/unhook-flags';
import { unhook as unhookRenders } from '../../../lib/helm/unhook/unhook';
import { annotated, claim, configMap, deployment, hook, job, role } from '../../support/manifests';
import { mounts } from '../../support/objects';
import { binding, Folder, unhook } from './support';

function withPodMetadata(workload: any, metadata: { annotations?: object; labels?: object }) {
  const { template } = workload.spec;
  const labels = { ...template.metadata.labels, ...metadata.labels };
  return { ...workload, spec: { ...workload.spec, template: { ...template, metadata: { ...metadata, labels } } } };
}

const sources = (objects: any[]) => objects.map((object) => ({ object, place: 'chart' }));
const objectsOf = (first: object[], second: object[], clock?: { startedAt: number; givenText: string }) =>
  unhookRenders(
    { first: sources(first), second: sources(second), namespace: 'shop', clock },
    {},
    FLAG_SPELLING,
  ).items.map(({ object }): any => object);

describe('from one render', () => {
  const dated = (suffix: string, tag = 1) => [
    withPodMetadata(job(`seed-${suffix}`), { labels: { run: `seed-${suffix}` } }),
    deployment('web', { container: { image: `app:${tag}`, args: ['wait', `job/seed-${suffix}`] } }),
  ];

  test.each([
    ['2026-03-01-09-30', '2026-03-02-18-05'],
    ['20260301093059', '20260302180501'],
    ['1772357459', '1772474701'],
  ])('a Job named after the time %s runs at upgrades, not at each render', async (first, second) => {
    const folder = new Folder();
    const { runs, get } = await folder.commit(dated(first));
    expect(runs).toEqual(['seed']);
    expect(get('Deployment', 'web').spec.template.spec.containers[0].args[1]).toBe(
      `job/${get('Job', 'seed').metadata.name}`,
    );
    expect((await folder.commit(dated(second))).stdout).toContain('up to date');
    expect((await folder.commit(dated(second, 2))).runs).toEqual(['seed']);
  });

  test('one that is deployed under its dated name keeps it, until a render has another', async () => {
    const folder = new Folder();
    await folder.commit(dated('20260301093059'), '--ignore', 'unstable-render');
    expect((await folder.commit(dated('20260301093059'))).stdout).toContain('up to date');
    expect((await folder.commit(dated('20260302180501'))).jobs).toEqual(['seed']);
  });

  test('a version or a day in a name stays, as do times that tell two Jobs apart', async () => {
    const names = ['a-1-2-3', 'b-20260301', 'c-20260301093000', 'c-20260301094500'];
    const { get } = await unhook(names.map((name) => job(name)));
    expect(names.map((name) => get('Job', name).kind)).toEqual(['Job', 'Job', 'Job', 'Job']);
  });

  test('rollme gives way to a hash of the ConfigMaps, and one that the user counts up stays', async () => {
    const templateOf = async (rollme: string, value = 'a') => {
      const web = withPodMetadata(deployment('web', mounts.config('settings')), { annotations: { rollme } });
      return (await unhook([web, configMap('settings', { value })])).get('Deployment', 'web').spec.template;
    };
    expect(await templateOf('x7Kp2')).toEqual(await templateOf('Qm91z'));
    expect(await templateOf('x7Kp2')).not.toEqual(await templateOf('x7Kp2', 'edited'));
    expect((await templateOf('2')).metadata.annotations).toEqual({ rollme: '2' });
  });
});

describe('from two renders', () => {
  test('random names of Jobs and hooks, and random triggers on pods, are taken out', () => {
    const render = (word: string) => [
      hook('pre-install', job(`setup-${word}-db`, mounts.config(`script-${word}`))),
      hook('pre-install', configMap(`script-${word}`)),
      withPodMetadata(deployment('web'), { annotations: { nonce: word, team: 'a' }, labels: { release: word } }),
    ];
    const objects = objectsOf(render('ab1cd'), render('zy9xw'));
    expect(objects.map(({ metadata }) => metadata.name)).toEqual(['setup-db', 'script', 'web']);
    expect(objects[2].spec.template.metadata).toEqual({ annotations: { team: 'a' }, labels: { app: 'web' } });
    expect(objectsOf(render('q5r6s'), render('t7u8v'))).toEqual(objects);
  });

  test.each<[string, (word: string) => object[]]>([
    ["a claim's name", (word) => [hook('pre-install', claim(`data-${word}`))]],
    ["a Deployment's name", (word) => [deployment(`web-${word}`)]],
    ['a variable', (word) => [deployment('web', { container: { env: [{ name: 'ID', value: word }] } })]],
    ["an object's own annotation", (word) => [annotated(deployment('web'), { id: word })]],
    [
      'a label that a selector has',
      (word) => {
        const web = withPodMetadata(deployment('web'), { labels: { id: word } });
        return [
          web,
          { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: { selector: { id: word } } },
        ];
      },
    ],
  ])('%s is still refused', (_, render) => {
    expect(() => objectsOf(render('ab1cd'), render('zy9xw'))).toThrow(/two renders/);
  });

  test("the time of the render goes though both agree on it, and the user's own stays", () => {
    const clock = { startedAt: Date.UTC(2026, 2, 1, 9, 30, 15, 400), givenText: '{"at":"2026-03-01T09:30:16Z"}' };
    const kept = { given: '2026-03-01T09:30:16Z', earlier: '2026-03-01T09:29:00Z' };
    const annotations = {
      ...kept,
      updated: '20260301093015',
      unix: '1772357415',
      go: '2026-03-01 09:30:15.52 +0000 UTC',
    };
    const render = [
      withPodMetadata(deployment('web'), { annotations }),
      job('a-2026-03-01-09-30'),
      job('b-2025-01-01-00-00'),
    ];
    const [web, ...jobs] = objectsOf(render, render, clock);
    expect(web.spec.template.metadata.annotations).toEqual(kept);
    expect(jobs.map(({ metadata }) => metadata.name)).toEqual(['a', 'b-2025-01-01-00-00']);

    const inVariable = [deployment('web', { container: { env: [{ name: 'AT', value: '1772357415' }] } })];
    expect(() => objectsOf(inVariable, inVariable, clock)).toThrow(/time of the render at .*env\[0\]/);
  });
});

test('with --revision, an edit rolls the pods that may read the ConfigMap from the API, and no others', async () => {
  const templatesOf = async (value: string, ...flags: string[]) => {
    const { get } = await unhook(
      [
        configMap('plugins', { value }),
        role('reader', { resources: ['configmaps'], verbs: ['watch'] }),
        binding('reader'),
        deployment('controller', { serviceAccountName: 'reader' }),
        deployment('web'),
      ],
      ...flags,
    );
    return ['controller', 'web'].map((name) => JSON.stringify(get('Deployment', name).spec.template));
  };
  const [controller, web] = await templatesOf('a', '--revision', '*');
  expect(await templatesOf('b', '--revision', '*')).toEqual([expect.not.stringContaining(controller), web]);
  expect(await templatesOf('b')).toEqual(await templatesOf('a'));
});
