import type { FieldShapes } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { named } from '../manifest/name-shape';
import { DNS_LABEL, DNS_SUBDOMAIN } from '../manifest/names';
import { duration } from '../output/props';
import type { GeneratorOptions } from '../synth/generator/options';
import { GENERATOR_OPTIONS } from '../synth/generator/options-shape';
import type { KustomizationRef, ReleaseFluxOptions } from '../synth/model';
import { manifestTextMap } from './prop-shapes';

export interface ReleaseProps {
  /**
   * Names the release's folder, its Flux Kustomizations and, by default, its objects.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
  /**
   * The namespace of every object that does not name its own.
   * @default - each object must name one
   */
  readonly namespace?: string;
  /**
   * Emit the Namespace. Flux creates it if it is absent, and never changes or prunes it.
   * A Namespace of your own in the app replaces it.
   * @default - true in a GitOpsApp, false in a plain App
   */
  readonly createNamespace?: boolean;
  /**
   * Labels for every object. They stay out of pod templates and selectors.
   * @default {}
   */
  readonly labels?: Readonly<Record<string, string>>;
  /**
   * This release's own Flux settings.
   * @default - the app's
   */
  readonly flux?: ReleaseFluxOptions;
  /**
   * Annotate workloads so that Reloader restarts them when a Secret that they use changes.
   * @default false
   */
  readonly reloader?: boolean;
  /**
   * The pods that make this release's generated Secrets, if it has any.
   * @default - a `node` image from Docker Hub, run on each change and every 15 minutes
   */
  readonly secretGenerator?: GeneratorOptions;
  /**
   * Forget the waves that the lock remembers, and drop the empty ones. It needs a handover in the commit before.
   * @default false
   */
  readonly resetWaves?: boolean;
  /**
   * Keep the names and selectors that cdk8s derives from construct paths, for a Chart that is already deployed.
   * @default false
   */
  readonly keepPathNames?: boolean;
}

/** The shapes of a release's props, for a subclass to spread into its own. */
export const RELEASE_FIELDS: FieldShapes<ReleaseProps> = {
  name: is.text,
  namespace: is.text,
  createNamespace: is.flag,
  labels: manifestTextMap,
  flux: is.object<ReleaseFluxOptions>({
    dependsOn: is.listOf(
      is.object<KustomizationRef>({
        name: is.required(named(DNS_SUBDOMAIN), "give the Kustomization's name"),
        namespace: named(DNS_LABEL),
      }),
    ),
    timeout: duration,
    interval: duration,
    suspend: is.flag,
  }),
  reloader: is.flag,
  secretGenerator: GENERATOR_OPTIONS,
  resetWaves: is.flag,
  keepPathNames: is.flag,
};
