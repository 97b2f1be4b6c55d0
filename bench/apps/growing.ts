// An app that grows in one direction. Arguments: the direction, a factor, and a version, which changes every workload.
import { Construct } from 'constructs';
import { GitOpsApp, Release, RevisionedConfigMap } from 'cdk8s-hookless';
import { defaultAccountBinding, deployment, policyForAll, range } from './objects';

const [direction, factor, version = '1'] = process.argv.slice(2);
const scaled = (count: number): number[] => range(count * Number(factor));
const app = new GitOpsApp();
const release = (name: string): Release => new Release(app, name, { namespace: name });
const fill = (scope: Construct, count: number): Construct => {
  for (const index of range(count)) deployment(scope, `${scope.node.id}-${index}`, version);
  return scope;
};
const chain = (links: Construct[]): void =>
  links.slice(1).forEach((link, index) => link.node.addDependency(links[index]));

const DIRECTIONS: Record<string, () => unknown> = {
  objects: () => fill(release('shop'), scaled(1000).length),
  releases: () => scaled(200).map((index) => fill(release(`team-${index}`), 4)),
  revisions: () => {
    const shop = release('shop');
    for (const index of scaled(100)) {
      const config = new RevisionedConfigMap(shop, `config-${index}`, { data: { MODE: `version ${version}` } });
      deployment(shop, `app-${index}`, '1', config.name);
    }
  },
  depth: () => {
    const shop = release('shop');
    chain(scaled(9).map((index) => fill(new Construct(shop, `tier-${index}`), 100)));
  },
  policies: () => {
    const shop = fill(release('shop'), scaled(100).length);
    for (const index of scaled(100)) policyForAll(shop, `policy-${index}`);
  },
  bindings: () => {
    const shop = fill(release('shop'), scaled(100).length);
    for (const index of scaled(100)) defaultAccountBinding(shop, `binding-${index}`);
  },
  'release-depth': () => chain(scaled(200).map((index) => fill(release(`team-${index}`), 4))),
};
DIRECTIONS[direction]();
app.synth();
