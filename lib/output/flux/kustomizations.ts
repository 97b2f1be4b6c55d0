import { posix } from 'node:path';
import { WIRING_LABEL } from '../../manifest/annotations';
import { isEncrypted } from '../../manifest/sops';
import type { Wave } from '../../synth/model';
import { ORPHANED_FOLDER, waveFolder, waveKustomizationName, WAVES_FOLDER } from '../layout';
import type { FluxSettings } from '../settings';
import { type Naming, wiringName } from '../wiring-names';
import { healthChecks } from './health';
import type { FluxDependency, FluxKustomization, Spec } from './model';
import type { Step } from './steps';

/** Makes the Kustomizations of one output. */
export class Kustomizations {
  public constructor(
    private readonly flux: FluxSettings,
    private readonly naming: Naming,
  ) {}

  /** Applies those of the waves. It must not wait for them, since they depend on it, nor delete them when it goes. */
  public entry(): FluxKustomization {
    return this.kustomization(this.flux.name, undefined, WAVES_FOLDER, { deletionPolicy: 'Orphan' });
  }

  public ofWave({ release, wave }: Step, dependencies: readonly FluxDependency[], wait: boolean): FluxKustomization {
    const { flux } = this;
    const spec: Partial<Spec> = {
      // On the entry too, so that no commit runs under the wiring of the one before.
      dependsOn: [{ name: wiringName(flux.name, this.naming) }, ...dependencies],
      wait,
      interval: release.flux?.interval ?? flux.interval,
      timeout: release.flux?.timeout ?? flux.timeout,
    };
    if (release.flux?.suspend) spec.suspend = true;
    const checks = healthChecks(wave);
    if (checks.length > 0) spec.healthCheckExprs = checks;
    if (needsDecryption(wave)) spec.decryption = decryptionOf(flux);
    if (Object.keys(flux.postBuild).length > 0) spec.postBuild = flux.postBuild as Spec['postBuild'];
    const name = waveKustomizationName(release.name, wave.number);
    return this.kustomization(name, release.name, waveFolder(release.name, wave.number), spec);
  }

  /**
   * Deleting a Kustomization deletes its objects, unless an earlier commit has told it not to. This is that commit.
   * It applies an empty folder, and so turns Ready. Its own folder stays away, lest a pass with the old spec prune.
   */
  public orphaning(release: string, wave: number): FluxKustomization {
    const spec: Partial<Spec> = { prune: false, deletionPolicy: 'Orphan' };
    return this.kustomization(waveKustomizationName(release, wave), release, ORPHANED_FOLDER, spec);
  }

  private kustomization(
    name: string,
    release: string | undefined,
    folder: string,
    spec: Partial<Spec>,
  ): FluxKustomization {
    const { namespace, path, interval, retryInterval, timeout, sourceRef, serviceAccountName } = this.flux;
    return {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: { name: wiringName(name, this.naming), namespace, labels: labelsOf(release, this.naming) },
      spec: {
        path: `./${posix.join(path, folder)}`,
        // The model package lags behind Flux's source kinds.
        sourceRef: sourceRef as Spec['sourceRef'],
        prune: true,
        interval,
        retryInterval,
        timeout,
        serviceAccountName,
        ...spec,
      },
    };
  }
}

function labelsOf(release: string | undefined, { cluster }: Naming): Record<string, string> {
  const labels: Record<string, string> = {};
  if (cluster !== undefined) labels[WIRING_LABEL.cluster] = cluster;
  if (release === undefined) labels[WIRING_LABEL.entry] = 'true';
  else labels[WIRING_LABEL.release] = release;
  return labels;
}

function needsDecryption({ resources }: Wave): boolean {
  return resources.some(({ object }) => isEncrypted(object));
}

function decryptionOf({ decryption: { secretName } }: FluxSettings): Spec['decryption'] {
  if (secretName === undefined) return { provider: 'sops' };
  return { provider: 'sops', secretRef: { name: secretName } };
}
