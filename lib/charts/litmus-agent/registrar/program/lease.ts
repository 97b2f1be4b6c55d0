import { Failure } from '../../../../programs/kit/failure';
import { Conflict } from '../../../../programs/kit/api-server';
import type { Kube, Ref, Stored } from './kube';

/** Another run is making changes. It is no fault. */
export class Busy extends Failure {}

/** Lets one registrar at a time make changes. It is held only while there are some to make. */
export class Lease {
  private readonly ref: Ref;
  private mine?: Stored;
  private watched?: { readonly version: string; readonly since: number };

  public constructor(private readonly kube: Kube, name: string, private readonly holder: string, private readonly seconds: number) {
    this.ref = { kind: 'Lease', name };
  }

  public get held(): boolean {
    return this.mine !== undefined;
  }

  public async acquire(): Promise<void> {
    const found = await this.kube.get(this.ref) ?? await this.kube.ensure(this.ref);
    // Our own name counts too: a call from before a crash may still be running in ChaosCenter.
    if (found.spec?.holderIdentity && !this.expired(found)) {
      throw new Busy(`waiting for Lease ${this.ref.name}, which ${found.spec.holderIdentity} holds`);
    }
    await this.write(found, { holderIdentity: this.holder, leaseDurationSeconds: this.seconds, acquireTime: now() });
  }

  /** Fails if anyone has held the Lease since we took it, for then what we read is out of date. */
  public async renew(): Promise<void> {
    if (!this.mine) throw new Busy(`lost Lease ${this.ref.name}`);
    await this.write(this.mine, {});
  }

  /** Leaves the Lease to run out, which keeps every run waiting, this one included. */
  public abandon(): void {
    this.mine = undefined;
  }

  public async release(): Promise<void> {
    const { mine } = this;
    this.mine = undefined;
    // If this fails, the Lease runs out by itself.
    if (mine) await this.kube.patch(this.ref, mine, { spec: { holderIdentity: null } }).catch(() => undefined);
  }

  /** Judged by how long we have seen it unchanged, since the clocks of two nodes may differ. */
  private expired({ metadata, spec }: Stored): boolean {
    if (this.watched?.version !== metadata.resourceVersion) this.watched = { version: metadata.resourceVersion, since: performance.now() };
    return performance.now() - this.watched.since >= (spec?.leaseDurationSeconds ?? this.seconds) * 1000;
  }

  private async write(read: Stored, spec: object): Promise<void> {
    this.mine = undefined;
    try {
      this.mine = await this.kube.patch(this.ref, read, { spec: { ...spec, renewTime: now() } });
    } catch (error) {
      throw error instanceof Conflict ? new Busy(`waiting for Lease ${this.ref.name}, which another run took`) : error;
    }
  }
}

/** A Lease wants microseconds. */
function now(): string {
  return new Date().toISOString().replace('Z', '000Z');
}
