import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir, writeFiles } from '../../../support/files';
import { type LiveObject, ref } from '../../support/api';
import type { Cluster } from '../../support/cluster';
import { freePorts, waitFor } from '../../support/processes';
import { uniqueName } from './account';
import { send } from './http';

const ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Runs the one container of a live Deployment as a process, with its command, environment, volumes and account. */
export class Pod {
  public static async start(cluster: Cluster, deployment: LiveObject, apiServerPort: number) {
    const pod = new Pod(cluster, deployment.metadata.namespace!, deployment.spec.template.spec);
    await pod.launch(apiServerPort);
    return pod;
  }

  public readonly name = uniqueName('registrar');
  /** A loopback address of its own, where no other pod and no outgoing connection has its port. */
  private readonly ip = `127.0.${randomInt(1, 255)}.${randomInt(1, 255)}`;
  private readonly root = tempDir();
  private readonly container: any;
  private output = '';
  private port = 0;
  private child!: ReturnType<typeof spawn>;
  private exit!: Promise<number | null>;

  private constructor(
    private readonly cluster: Cluster,
    private readonly namespace: string,
    private readonly spec: any,
  ) {
    [this.container] = spec.containers;
  }

  /** Standard output and error. */
  public get lines() {
    return this.output.split('\n').slice(0, -1);
  }

  public get running() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Waits for a line, and returns it. */
  public said(text: string | RegExp) {
    return this.until(`the line ${text}`, () =>
      this.lines.find((line) => (typeof text === 'string' ? line.includes(text) : text.test(line))),
    );
  }

  public until<T>(what: string, check: () => T | Promise<T>) {
    return waitFor(
      () => `${what}; the registrar said:\n${this.output}`,
      async () => {
        const result = await check();
        if (!result && !this.running) throw new Error(`the registrar exited before ${what}:\n${this.output}`);
        return result;
      },
    );
  }

  public async passes(probe: 'readinessProbe' | 'livenessProbe') {
    const request = { method: 'GET', path: this.container[probe].httpGet.path, headers: {}, body: '' };
    return (
      (
        await this.until('a reply to the probe', () =>
          send(`http://${this.ip}:${this.port}`, request).catch(() => undefined),
        )
      ).status === 200
    );
  }

  public isReady() {
    return this.passes('readinessProbe');
  }

  /** The samples that Prometheus would scrape. */
  public async metrics() {
    const request = { method: 'GET', path: '/metrics', headers: {}, body: '' };
    const { body } = await send(`http://${this.ip}:${this.port}`, request);
    const samples = [...String(body).matchAll(/^(\w+) (\d+)$/gm)];
    return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
  }

  /** Resolves to the exit code. */
  public kill(signal: NodeJS.Signals = 'SIGKILL') {
    this.child.kill(signal);
    return this.exit;
  }

  /** Brings the volumes up to date as the kubelet does: all keys at once, by moving one link. */
  public async syncVolumes() {
    for (const { name, mountPath } of this.container.volumeMounts) {
      const { configMap, secret } = this.spec.volumes.find((volume: any) => volume.name === name);
      const source = secret
        ? ref('Secret', this.namespace, secret.secretName)
        : ref('ConfigMap', this.namespace, configMap.name);
      const { data = {} } = await this.cluster.api.get(source);
      const items: { key: string; path: string }[] =
        (secret ?? configMap).items ?? Object.keys(data).map((key) => ({ key, path: key }));
      const [dir, version] = [join(this.root, mountPath), uniqueName('..version')];
      writeFiles(
        join(dir, version),
        Object.fromEntries(items.map(({ key, path }) => [path, Buffer.from(data[key], secret ? 'base64' : 'utf8')])),
      );
      for (const [link, target] of [['..data', version], ...items.map(({ path }) => [path, `..data/${path}`])]) {
        symlinkSync(target, join(dir, '..new'));
        renameSync(join(dir, '..new'), join(dir, link));
      }
    }
  }

  private async launch(apiServerPort: number) {
    await this.syncVolumes();
    const token = await this.cluster.tokenFor(this.namespace, this.spec.serviceAccountName);
    writeFiles(join(this.root, ACCOUNT_DIR), { token, 'ca.crt': readFileSync(this.cluster.caFile) });
    [this.port] = await freePorts(1);

    const fields: Record<string, string> = {
      'metadata.name': this.name,
      'metadata.namespace': this.namespace,
      'status.podIP': this.ip,
    };
    const probed = this.container.ports.find(
      ({ name }: any) => name === this.container.readinessProbe.httpGet.port,
    ).containerPort;
    const local = (text: string) =>
      text.startsWith('/') ? this.root + text : text === String(probed) ? String(this.port) : text;
    const env = Object.fromEntries(
      this.container.env.map(({ name, value, valueFrom }: any) => [
        name,
        valueFrom ? fields[valueFrom.fieldRef.fieldPath] : local(value),
      ]),
    );
    const command = this.container.command.map((word: string) => (word === 'node' ? process.execPath : local(word)));
    const child = spawn('/bin/sh', [join(__dirname, '..', '..', 'support', 'tether.sh'), ...command], {
      env: { ...env, KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(apiServerPort) },
      detached: true,
    });
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => (this.output += text));
    this.child = child;
    this.exit = new Promise((resolve) => child.on('close', resolve));
  }
}
