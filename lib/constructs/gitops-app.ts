import { App, type AppProps, type IResolver, YamlOutputType } from 'cdk8s';
import { HooklessError, throwIfAny } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import * as is from '../base/props/shapes';
import type { Lock, Removal } from '../lock/lock';
import type { KubeObject } from '../manifest/object';
import { KINDS } from '../manifest/projects/checks';
import type { KindFacts } from '../manifest/projects/model';
import { buildOutput, type Output, type OutputInput } from '../output/output';
import { OUTPUT_FIELDS, type OutputProps } from '../output/props';
import type { Settings } from '../output/settings';
import { toStream } from '../output/stream';
import { type Patch, Patcher } from '../synth/patches';
import { displayPath } from '../workspace/files';
import { readDeployedLock } from '../workspace/deployed-lock';
import { Handoff } from '../workspace/handoff';
import { exclusively } from '../workspace/mutex';
import { progress } from '../workspace/progress';
import { publish, sendDraft } from '../workspace/publish';
import { folderProblems, resolveSettings } from '../workspace/resolve-settings';
import type { Edit, KindTypes } from './kinds';
import { APP_DECLARATIONS, GITOPS_APP, SKIPPED_APP } from './marks';
import { renderPlainCharts } from './render/plain-charts';
import { renderReleases } from './render/render';
import { checkSubstitution } from './render/substitution';
import { printWarnings } from './warnings';

/** `yamlOutputType`, `outputFileExtension` and `recordConstructMetadata` apply to plain charts only. */
export interface GitOpsAppProps extends OutputProps, Omit<AppProps, 'outdir'> {
  /**
   * Emit a CRD and one record for each config revision, so that `kubectl get ccm` lists them.
   * @default false
   */
  readonly revisionRecords?: boolean;
  /**
   * What other operators' kinds refer to and make, beyond the built-in table.
   * @default []
   */
  readonly kinds?: readonly KindFacts[];
}

const PROPS = is.object<GitOpsAppProps>({
  ...OUTPUT_FIELDS,
  revisionRecords: is.flag,
  kinds: KINDS,
  outputFileExtension: is.text,
  yamlOutputType: is.custom<YamlOutputType>(
    'a YamlOutputType',
    (value) => typeof value === 'number' && value in YamlOutputType,
  ),
  recordConstructMetadata: is.flag,
  resolvers: is.listOf(
    is.custom<IResolver>('a resolver', (value) => typeof (value as IResolver)?.resolve === 'function'),
  ),
});

/**
 * A cdk8s App that writes its releases as waves, wired for Flux and Argo CD.
 * Plain Charts in it come out as they always did.
 */
export class GitOpsApp extends App {
  /** The cluster's name, if it has one. */
  public readonly cluster?: string;
  /** The lock's folder, with the cluster's sub-folder. */
  public readonly lockDir: string;

  /** @internal */
  private readonly _props: GitOpsAppProps;
  private readonly settings: Settings;
  /**
   * The output folder of the CLI that runs the app, if one does.
   * @internal
   */
  private readonly _cliOutdir?: string;
  private readonly removed = new Map<string, Removal>();
  private readonly patches: Patch[] = [];

  public constructor(props: GitOpsAppProps = {}) {
    const handoff = Handoff.current();
    const warnings = checkProps(PROPS, props, { place: '', class: GitOpsApp, target: new.target });
    const outdir = handoff ? handoff.realOutdir(props.outdir ?? undefined) : props.outdir;
    const ownProps = { ...props, outdir: outdir ?? undefined, cluster: props.cluster ?? undefined };
    const cliOutdir = handoff?.request.outdir ?? (process.env.CDK8S_OUTDIR || undefined);
    // A CLI's folder is checked by synth, since a unit test must not depend on it.
    if (cliOutdir === undefined) throwIfAny(folderProblems(ownProps));
    const settings = resolveSettings(ownProps, process.cwd(), cliOutdir);
    super({ ...props, outdir: displayPath(settings.outdir) });
    GITOPS_APP.set(this, true);
    APP_DECLARATIONS.set(this, { patches: this.patches, warnings });
    handoff?.start(settings);
    if (handoff?.skips(settings)) SKIPPED_APP.set(this, true);
    this._props = ownProps;
    this._cliOutdir = cliOutdir;
    this.settings = settings;
    this.cluster = settings.cluster;
    this.lockDir = displayPath(settings.lockDir);
  }

  /**
   * Declares that a release has left the app: `prune` deletes its objects but for the protected ones, and
   * `orphan` leaves them all.
   * The call may go once that commit has deployed.
   */
  public removeRelease(name: string, removal: Removal): void {
    if (removal !== 'prune' && removal !== 'orphan') {
      throw new HooklessError({
        place: name,
        message: `removeRelease was given ${JSON.stringify(removal)}`,
        fix: "pass 'prune' or 'orphan'",
      });
    }
    this.removed.set(name, removal);
  }

  /** Like `Release.patch`, and after it, for every release, the Flux and Argo CD wiring and the revision records. */
  public patch<K extends keyof KindTypes>(kind: K, name: string, edit: Edit<KindTypes[K]>): void;
  public patch<T = KubeObject>(kind: string, name: string, edit: Edit<T>): void;
  public patch(kind: string, name: string, edit: Edit<KubeObject>): void {
    this.patches.push({ kind, name, edit, place: 'app.patch' });
  }

  /**
   * Writes the output and the lock, and prints warnings.
   * If anything is refused, it throws a `HooklessError` and writes nothing. Under the `hookless` CLI, an app with a
   * cluster name hands its problems to the CLI instead, so that the other clusters' are found too.
   */
  public override synth(): void {
    const handoff = Handoff.current();
    throwIfAny(folderProblems(this._props, process.cwd(), this._cliOutdir));
    progress.subject = this.cluster;
    if (!handoff) {
      const { warnings } = publish(this._render(), this.settings).synthesis;
      // In a fleet the line stays up until the next cluster replaces it.
      if (warnings.length > 0 || this.cluster === undefined) progress.clear();
      printWarnings(warnings);
      return;
    }
    handoff.finish(this.settings, () => sendDraft(this._render(), this.settings, handoff));
  }

  /**
   * What `synth` would write, as data. It reads the lock and writes nothing.
   * @internal
   */
  public preview(): Output {
    return buildOutput(this._render(), this.settings, this.readLock());
  }

  /** Every object as one YAML stream in wave order, without the wiring. It writes nothing. */
  public override synthYaml(): string {
    const input = this._render();
    const plain = input.plainFiles?.filter(({ applied }) => applied).map(({ text }) => `---\n${text}`) ?? [];
    return plain.join('') + toStream(buildOutput(input, this.settings, this.readLock()).synthesis);
  }

  /**
   * The settings that the app has when no CLI runs it.
   * @internal
   */
  public _settingsForTest(lockDir?: string): Settings {
    return resolveSettings({ ...this._props, lockDir });
  }

  /** @internal */
  public _render(): OutputInput {
    const patcher = new Patcher(this.patches);
    const rendered = renderReleases(this, patcher);
    checkSubstitution(rendered.tree, this.settings, rendered.input.report);
    const plain = renderPlainCharts(this, rendered);
    progress.show(`ordering ${rendered.input.resources.length} objects`);
    return {
      ...rendered.input,
      plainFiles: plain.files,
      plainObjects: plain.objects,
      patcher,
      removed: this.removed,
      revisionRecords: this._props.revisionRecords,
      kinds: this._props.kinds ?? undefined,
    };
  }

  private readLock(): Lock {
    const { settings } = this;
    return exclusively([settings.lockDir], () => readDeployedLock(settings, Handoff.current()?.baseLock(settings)));
  }
}
