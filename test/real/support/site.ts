import { type Cluster, startCluster } from './cluster';
import { type Provider, startExternalSecrets } from './external-secrets';
import { type Flux, startFlux } from './flux';
import { type Kubelet, type KubeletOptions, startKubelet } from './kubelet';

export interface Site {
  readonly cluster: Cluster;
  readonly kubelet: Kubelet;
  readonly flux: Flux;
}

/** An empty cluster with Flux, External Secrets and a kubelet. Call `site.cluster.stop()` in `afterAll`. */
export async function startSite(options: KubeletOptions & { readonly provider?: Provider } = {}): Promise<Site> {
  const cluster = await startCluster();
  try {
    const kubelet = await startKubelet(cluster, options);
    await startExternalSecrets(cluster, options.provider);
    const flux = await startFlux(cluster);
    flux.explain = () => kubelet.waiting();
    return { cluster, kubelet, flux };
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}
