import type { HelmChartProps } from '../../../constructs/helm-chart';
import { type DeclaredRelease, warningAt } from '../../../helm/sources/declared-release';
import { isEmpty } from '../../../helm/values/keys';
import { field, type FieldPath, fieldsAt } from '../../../manifest/object';
import type { ReadManifest } from '../../../manifest/read/manifests';
import type { ImportedPatch, ImportWarning } from '../model';

const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/;

/** One release, while its object is being read. */
export class Draft {
  public props: Partial<HelmChartProps> = {};
  public readonly warnings: ImportWarning[] = [];
  public readonly patches: ImportedPatch[] = [];
  /** The HelmReleases or Applications that it waits for. */
  public readonly waitsFor: ReadManifest[] = [];
  /** The fields that `declared.read()` warns of, and that have been dealt with here. */
  public readonly handled: FieldPath[] = [];

  public constructor(public readonly declared: DeclaredRelease) {}

  public get manifest(): ReadManifest {
    return this.declared.manifest;
  }

  public at(...path: FieldPath): unknown {
    return field(this.manifest.object, ...path);
  }

  public set(props: Partial<HelmChartProps>): void {
    this.props = { ...this.props, ...props };
  }

  public addHelmFlag(flag: string): void {
    this.set({ helmFlags: [...(this.props.helmFlags ?? []), flag] });
  }

  /** `prop` is where its comment goes. */
  public warn(path: FieldPath, message: string, fix: string, prop?: keyof HelmChartProps): void {
    this.warnings.push({ ...warningAt(this.manifest, path, message, fix), prop: prop && [prop] });
  }

  /** Whatever else is set in a map, a field of a newer version included, gets a comment. */
  public warnOfOthers(path: FieldPath, known: readonly string[]): void {
    for (const [key, value] of Object.entries(fieldsAt(this.at(...path)))) {
      if (known.includes(key) || value === false || isEmpty(value)) continue;
      this.warn([...path, key], 'is not carried over', 'if it changes the objects, do the same in the app');
    }
  }

  /** Helm resolves a range as Flux and Argo CD do, but anew at each synth. */
  public setVersion(version: string | undefined, path: FieldPath): void {
    this.set({ version });
    if (isExactVersion(version)) return;
    const fix = 'write the version that runs, which "helm list" shows';
    this.warn(path, 'the version is open, so synth may take a newer chart than the one that runs', fix, 'version');
  }
}

export function isExactVersion(version: string | undefined): boolean {
  return EXACT_VERSION.test(version ?? '');
}
