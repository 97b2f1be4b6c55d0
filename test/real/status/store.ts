import { join } from 'node:path';
import { GitOpsApp, type GitOpsAppProps, Manifest, Release } from 'cdk8s-hookless';
import { stderrOf } from '../../support/synth';
import { workload } from '../core/repository';

export interface Store {
  /** @default 'v1' */
  readonly schema?: string;
  /** @default 'example.com/web:1' */
  readonly image?: string;
  /** Of the ConfigMap `banner`. */
  readonly labels?: Record<string, string>;
  readonly hasLegacy?: boolean;
  readonly legacyLabels?: Record<string, string>;
  readonly shopFlux?: ConstructorParameters<typeof Release>[2]['flux'];
}

/** A shop whose Deployment waits for another release's migration, and a blog that waits for nothing. */
export function synthStore(dir: string, props: GitOpsAppProps, store: Store = {}) {
  const { schema = 'v1', image = 'example.com/web:1', labels } = store;
  const app = new GitOpsApp({ outdir: join(dir, 'dist'), lockDir: join(dir, 'lock'), ...props });
  const database = new Release(app, 'database', { namespace: 'database' });
  const migrate = workload(database, 'migrate', { kind: 'Job', args: [schema] });
  const shop = new Release(app, 'shop', { namespace: 'shop', flux: store.shopFlux });
  workload(shop, 'web', { image }).addDependency(migrate);
  const blog = new Release(app, 'blog', { namespace: 'blog' });
  new Manifest(blog, 'banner', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'banner', labels } });
  if (store.hasLegacy)
    new Manifest(blog, 'legacy', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'legacy', labels: store.legacyLabels },
    });
  stderrOf(() => app.synth());
}
