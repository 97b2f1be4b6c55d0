import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { join } from 'node:path';
import { tool } from '../../support/tools';
import type { SocketRequest } from './socket-broker';

const GATEWAY = '10.244.0.1';
// A bridge without its own borrows a port's. When that pod ends, the others cannot reach the gateway for a minute.
const GATEWAY_MAC = '02:00:00:00:00:01';

/** A network namespace with one address on the test's bridge. */
export interface Host {
  readonly ip: string;
  /** The path to give `nsenter --net`. */
  namespace(): string;
  remove(): void;
}

/** A private network with no route out: a bridge in one namespace, and a namespace for each pod. All of it ends with this process. */
export class Network {
  static async create() {
    if (process.getuid?.() !== 0)
      throw new Error('the Puppet tests make namespaces and switch users: run them as root');
    const command = ['--net', process.execPath, '--import', 'tsx', join(__dirname, 'socket-broker.ts')];
    const network = new Network(
      spawn('unshare', command, { cwd: __dirname, stdio: ['ignore', 'inherit', 'inherit', 'ipc'] }),
    );
    await network.answer(0);
    ip(network.broker, [
      'link set lo up',
      `link add bridge0 address ${GATEWAY_MAC} type bridge`,
      `address add ${GATEWAY}/16 dev bridge0`,
      'link set bridge0 up',
    ]);
    return network;
  }

  private readonly waiting = new Map<number, (error: string | undefined, handle: unknown) => void>();
  private readonly servers: Server[] = [];
  private readonly sockets = new Set<Socket>();
  private lastId = 0;
  private lastAddress = 1;

  private constructor(private readonly broker: ChildProcess) {
    broker.on('message', ({ id, error }: { id: number; error?: string }, handle) =>
      this.waiting.get(id)?.(error, handle),
    );
    broker.on('exit', () => this.waiting.forEach((settle) => settle('the network has closed', undefined)));
  }

  async addHost(): Promise<Host> {
    const holder = spawn('unshare', ['--net', 'cat'], { stdio: ['pipe', 'pipe', 'inherit'] });
    holder.stdin.write('\n');
    await once(holder.stdout, 'data');
    const number = ++this.lastAddress;
    const address = `10.244.0.${number}`;
    ip(this.broker, [
      `link add host${number} type veth peer name eth0 netns ${holder.pid}`,
      `link set host${number} master bridge0 up`,
    ]);
    ip(holder, [
      'link set lo up',
      `address add ${address}/16 dev eth0`,
      'link set eth0 up',
      `route add default via ${GATEWAY}`,
    ]);
    return { ip: address, namespace: () => namespaceOf(holder), remove: () => void holder.kill() };
  }

  /** An address that every host can reach, for this process to listen on. */
  addAddress(address = `10.97.0.${++this.lastAddress}`) {
    ip(this.broker, [`address add ${address}/32 dev lo`]);
    return address;
  }

  async listen(host: string, port: number, accept: (socket: Socket) => void) {
    const server = await this.ask<Server>({ verb: 'listen', host, port });
    this.servers.push(server.on('connection', (socket) => accept(this.track(socket))));
  }

  /** Passes each connection to `host:port` on to the socket that `target` opens. */
  forward(host: string, port: number, target: () => Socket | Promise<Socket>) {
    return this.listen(host, port, async (client) => {
      try {
        const upstream = this.track(await target());
        client.pipe(upstream).pipe(client);
        upstream.on('error', () => client.destroy());
        client.on('close', () => upstream.end());
      } catch {
        client.destroy();
      }
    });
  }

  async connect(host: string, port: number) {
    return this.track(await this.ask<Socket>({ verb: 'connect', host, port }));
  }

  close() {
    this.sockets.forEach((socket) => socket.destroy());
    this.servers.forEach((server) => server.close());
    this.broker.kill();
  }

  private track(socket: Socket) {
    this.sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => this.sockets.delete(socket));
  }

  private ask<T>(request: Omit<SocketRequest, 'id'>) {
    const id = ++this.lastId;
    const answer = this.answer<T>(id);
    this.broker.send({ id, ...request }, (error) => error && this.waiting.get(id)?.(error.message, undefined));
    return answer;
  }

  private answer<T>(id: number) {
    return new Promise<T>((resolve, reject) =>
      this.waiting.set(id, (error, handle) => {
        this.waiting.delete(id);
        if (error) reject(new Error(error));
        else resolve(handle as T);
      }),
    );
  }
}

/** Never the machine's own namespace, nor that of a process which took over an ended holder's id. */
function namespaceOf(holder: ChildProcess) {
  const path = `/proc/${holder.pid}/ns/net`;
  const ended = holder.exitCode !== null || holder.signalCode !== null;
  if (ended || readlinkSync(path) === readlinkSync('/proc/self/ns/net'))
    throw new Error('this private network no longer exists');
  return path;
}

function ip(holder: ChildProcess, commands: string[]) {
  execFileSync('nsenter', [`--net=${namespaceOf(holder)}`, tool('ip'), '-batch', '-'], { input: commands.join('\n') });
}
