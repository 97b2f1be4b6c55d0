import { GitOpsApp } from 'cdk8s-hookless';
import { addShop, type ShopOptions } from './shop';

/** To promote a version, copy it from one line to the next. */
const CLUSTERS: Record<string, ShopOptions> = {
  staging: { version: '1.5.0', replicas: 1 },
  production: { version: '1.4.2', replicas: 4 },
};

/** One app for each cluster. Each has its own output, lock and Flux entry, in a folder of its name. */
export function synthFleet(): void {
  for (const [cluster, options] of Object.entries(CLUSTERS)) {
    const app = new GitOpsApp({ cluster, flux: { version: '2.7' } });
    addShop(app, options);
    app.synth();
  }
}
