import { type Helm, type HelmCall, runHelm, startHelm } from '../run-helm';

const CALL: HelmCall = { args: ['version', '--short'], fix: 'check that Helm runs' };

/** By executable and folder, since a version manager may choose by the folder. */
const known = new Map<string, string>();

/** Helm's version, which decides what a chart takes the cluster for. A process asks once. */
export class HelmVersion {
  private readonly key: string;
  private answer?: () => Buffer;

  public constructor(private readonly helm: Helm) {
    this.key = JSON.stringify([helm.executable, helm.cwd]);
  }

  public askAhead(): void {
    if (!known.has(this.key)) this.answer ??= startHelm(this.helm, CALL);
  }

  public read(): string {
    const version = known.get(this.key) ?? (this.answer?.() ?? runHelm(this.helm, CALL)).toString();
    known.set(this.key, version);
    return version;
  }
}
