// Runs inside the test's network namespace and hands its sockets to the test process, which is outside it.
import { connect, createServer } from 'node:net';

export interface SocketRequest {
  readonly id: number;
  readonly verb: 'listen' | 'connect';
  readonly host: string;
  readonly port: number;
}

process.on('message', ({ id, verb, host, port }: SocketRequest) => {
  const fail = (error: Error) => process.send!({ id, error: error.message });
  if (verb === 'listen') {
    const server = createServer().on('error', fail);
    server.listen(port, host, () => process.send!({ id }, server, undefined, () => server.close()));
  } else {
    // Paused, or the first bytes of a server that speaks first would be read here and lost.
    const socket = connect(port, host).pause().on('error', fail);
    socket.on('connect', () => process.send!({ id }, socket));
  }
});
process.on('disconnect', () => process.exit());
process.send!({ id: 0 });
