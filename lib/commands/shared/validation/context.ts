import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';

export interface Violation {
  readonly ruleName: string;
  readonly recommendation: string;
  readonly fix: string;
  readonly violatingResources: readonly {
    readonly resourceName: string;
    readonly manifestPath: string;
    readonly locations?: readonly string[];
  }[];
}

/** What a plugin fills in. */
export class PluginReport {
  public readonly violations: Violation[] = [];
  public status?: string;
  public metadata: Readonly<Record<string, string>> = {};

  public addViolation(violation: Violation): void {
    if (this.status !== undefined) throw new Error('it added a violation after submitting its report');
    this.violations.push(violation);
  }

  public submit(status: string, metadata?: Readonly<Record<string, string>>): void {
    this.status = status;
    this.metadata = metadata ?? {};
  }

  public get success(): boolean {
    return this.status === 'success';
  }
}

/** The argument of a plugin's `validate`, with the members that the cdk8s CLI gives it. */
export class PluginContext {
  public readonly report = new PluginReport();
  public readonly logger = { log: (message: string): boolean => process.stderr.write(`${message}\n`) };
  public readonly metadata = {};
  public readonly stdout = false;

  public constructor(
    public readonly manifests: readonly string[],
    public readonly pkg: string,
    public readonly version: string,
  ) {}

  public parseManifest(path: string): unknown[] {
    return parseAllDocuments(readFileSync(path, 'utf8')).map((document): unknown => document.toJS());
  }
}
