// The committed output, whatever examples it holds: dist/ itself, and each cluster's sub-folder.
import { dirname, join } from 'node:path';
import { describe as nameOf, type KubeObject } from '../../../lib/manifest/object';
import { readFiles, ROOT } from '../../support/files';
import { ref } from '../support/api';
import { fluxBuild, kustomizeBuild, parseObjects } from '../support/build';
import { needsOf, podOf } from '../support/pod-needs';
import { type Site, startSite } from '../support/site';

const files = Object.fromEntries(
  Object.entries(readFiles(join(ROOT, 'dist'))).map(([path, text]) => [`dist/${path}`, text]),
);
const paths = Object.keys(files);
const roots = paths.filter((path) => path.endsWith('/flux/entry.yaml')).map((path) => dirname(dirname(path)));
const isManifest = (path: string) => path.endsWith('.yaml') && !path.endsWith('/kustomization.yaml');
const objectsBelow = (folder: string): any[] =>
  paths
    .filter((path) => path.startsWith(`${folder}/`) && isManifest(path))
    .flatMap((path) => parseObjects(files[path]));
const byName = (objects: KubeObject[]) => Object.fromEntries(objects.map((object) => [nameOf(object), object]));

test('every release in dist/ is under a Flux entry, so the tests below cover it', () => {
  const releases = paths.filter((path) => /\/releases\/[^/]+\/kustomization.yaml$/.test(path));
  expect(releases).not.toEqual([]);
  expect(releases.filter((path) => !roots.includes(path.replace(/\/releases\/.*/, '')))).toEqual([]);
});

describe.each(roots)('%s', (root) => {
  const objects = objectsBelow(`${root}/releases`);
  const wiring = objectsBelow(`${root}/flux`);
  const needs = objects
    .filter(podOf)
    .flatMap((object) => needsOf(podOf(object)!).map((need) => ({ ...need, namespace: object.metadata.namespace })))
    // Kubernetes puts it in every namespace.
    .filter(({ name }) => name !== 'kube-root-ca.crt');
  const placeholders = (kind: string, namespace: string, name: string) =>
    Object.fromEntries(
      needs
        .filter((need) => need.kind === kind && need.namespace === namespace && need.name === name)
        .flatMap(({ keys }) => keys.map((key) => [key, 'placeholder'])),
    );

  test('kustomize builds every folder, and changes no object', async () => {
    const own = new RegExp(`^${root}/(?:(?:releases|flux|argocd)/.*)?kustomization.yaml$`);
    for (const folder of paths.filter((path) => own.test(path)).map((path) => dirname(path))) {
      const built = byName(await kustomizeBuild(join(ROOT, folder)));
      if (folder === root) expect(built).toMatchObject(byName(parseObjects(files[`${root}/flux/entry.yaml`])));
      else expect(built).toEqual(byName(objectsBelow(folder)));
    }
  });

  test('flux builds every Kustomization, and with substitution on changes nothing but the labels', async () => {
    const unlabelled = (all: KubeObject[]) =>
      byName(all.map((object) => ({ ...object, metadata: { ...object.metadata, labels: undefined } })));
    for (const kustomization of wiring) {
      const built = await fluxBuild(ROOT, {
        ...kustomization,
        spec: { ...kustomization.spec, postBuild: { substitute: { ANY: 'value' } } },
      });
      expect(unlabelled(built)).toEqual(unlabelled(objectsBelow(join(kustomization.spec.path))));
    }
  });

  describe('on an empty cluster', () => {
    let site: Site;
    const versions = async () =>
      Object.fromEntries(
        await Promise.all(
          objects.map(async (object) => {
            // Controllers go on writing status, which moves the resource version and not the generation.
            const { uid, generation, resourceVersion, labels, annotations } = (await site.cluster.api.get(object))
              .metadata;
            return [nameOf(object), { uid, version: generation ?? resourceVersion, labels, annotations }];
          }),
        ),
      );

    /** What pods need and the output does not make. A user creates it first, so a release's README must ask for it. */
    async function createExpected() {
      const made = new Set(
        objects.map(({ kind, metadata, spec }) =>
          kind === 'ExternalSecret'
            ? `Secret/${metadata.namespace}/${spec.target?.name ?? metadata.name}`
            : `${kind}/${metadata.namespace}/${metadata.name}`,
        ),
      );
      const readmes = paths
        .filter((path) => path.startsWith(`${root}/releases/`) && path.endsWith('README.md'))
        .map((path) => files[path])
        .join('');
      for (const { kind, namespace, name } of needs.filter(
        (need) => !made.has(`${need.kind}/${need.namespace}/${need.name}`),
      )) {
        expect(readmes).toContain(name);
        const values = placeholders(kind, namespace, name);
        const claim = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } };
        await site.cluster.createNamespace(namespace);
        await site.cluster.api.apply({
          ...ref(kind, namespace, name),
          ...({ Secret: { stringData: values }, ConfigMap: { data: values } }[kind] ?? claim),
        });
      }
    }

    beforeAll(async () => {
      const provider = (_, { metadata, spec }) =>
        placeholders('Secret', metadata.namespace, spec.target?.name ?? metadata.name);
      site = await startSite({ fillKeys: true, provider });
    }, 600_000);
    afterAll(() => site?.cluster.stop());

    test('Flux brings up every object and every pod', async () => {
      await createExpected();
      await site.flux.push(files);
      await site.flux.follow(`./${root}`);
      await site.flux.settled();
      expect(Object.keys(await versions())).toHaveLength(objects.length);
      expect(site.kubelet.waiting()).toEqual([]);
      expect(site.kubelet.started.length).toBeGreaterThan(0);
    }, 600_000);

    test('a second apply changes nothing and starts no pod', async () => {
      const [before, started] = [await versions(), site.kubelet.started.length];
      await site.flux.sync(files);
      expect(await versions()).toEqual(before);
      expect(site.kubelet.started).toHaveLength(started);
    }, 600_000);

    test('the API server accepts every object and the wiring, strictly, under Pod Security restricted and without a warning', async () => {
      const relaxed = objects.filter(
        ({ kind, metadata }) =>
          kind === 'Namespace' &&
          Object.entries(metadata.labels ?? {}).some(
            ([key, level]) => /^pod-security.*\/(?:enforce|warn)$/.test(key) && level !== 'restricted',
          ),
      );
      expect(relaxed).toEqual([]);
      expect(await site.cluster.rejections([...objects, ...wiring, ...objectsBelow(`${root}/argocd`)])).toEqual([]);
    });
  });
});
