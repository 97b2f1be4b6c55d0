import type { Problem } from '../../../base/problems';

/** What the CLI tells the process that runs the plugins. */
export interface ValidationRequest {
  /** `validations` of cdk8s.yaml: a list, or the path or URL of one. */
  readonly validations: unknown;
  readonly pluginsDirectory?: string;
  /** The copies to validate, each with the path that it will have. */
  readonly manifests: Readonly<Record<string, string>>;
  readonly resultFile: string;
}

export interface ValidationResult {
  errors: Problem[];
  warnings: Problem[];
}

/** One entry of `validations`. */
export interface PluginEntry {
  readonly package: string;
  readonly version: string;
  readonly class: string;
  readonly properties?: Readonly<Record<string, unknown>>;
  readonly installEnv?: Readonly<Record<string, unknown>>;
}
