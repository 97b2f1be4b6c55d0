import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, request as httpRequest } from 'node:http';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { connect as connectTls, createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import { conceal, Failure, NoAnswer, quote } from './failure';

export interface Call {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: unknown;
  readonly timeoutSeconds: number;
  /** The public CAs if left out. */
  readonly trust?: SecureContext;
  readonly skipTlsVerify?: boolean;
  /** Ends the line about a certificate that is not trusted. */
  readonly trustHint?: string;
  readonly proxy?: URL;
  readonly signal?: AbortSignal;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  /** Undefined unless the body is JSON. */
  readonly json: unknown;
}

const MAX_REPLY_BYTES = 32 * 1024 * 1024;

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

export function trusting(ca: string[]): SecureContext {
  // Go trusts an intermediate that it is given, so the subscriber would.
  return createSecureContext({ ca, allowPartialTrustChain: true });
}

/** One request on a connection of its own, under one time limit. `fetch` has no proxy or CA options on Node 20. */
export async function send(call: Call): Promise<Reply> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, call.timeoutSeconds * 1000);
  call.signal?.addEventListener('abort', abort);
  let sent = false;
  try {
    call.signal?.throwIfAborted();
    const socket = await connect(call, stop.signal);
    sent = true;
    return await exchange(call, socket, stop.signal);
  } catch (error) {
    if (error instanceof Failure) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = stop.signal.aborted ? `no answer in ${call.timeoutSeconds} s` : explain(code, message);
    const line = `cannot reach ${call.url.origin}${call.proxy ? ` through the proxy ${call.proxy.origin}` : ''}: ${cause}`;
    throw sent ? new NoAnswer(line) : new Failure(line);
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener('abort', abort);
    // Closes whichever sockets are still open.
    abort();
  }
}

function explain(code: string | undefined, message: string): string {
  if (code === 'ECONNREFUSED') return 'connection refused';
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'the host name does not resolve';
  if (code === 'ECONNRESET') return 'the connection was closed';
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER' || code === 'ERR_SSL_PACKET_LENGTH_TOO_LONG')
    return 'it does not speak TLS; should the address start with http://?';
  return quote(message) || String(code);
}

async function opened<T extends Socket>(socket: T, event: string, signal: AbortSignal): Promise<T> {
  signal.addEventListener('abort', () => socket.destroy());
  // Whoever uses the socket sees its errors; one that comes between two users must not end the process.
  socket.on('error', () => undefined);
  await once(socket, event, { signal });
  return socket;
}

async function secured(socket: Socket, url: URL, call: Call, signal: AbortSignal): Promise<Socket> {
  if (url.protocol !== 'https:') return socket;
  const host = hostOf(url);
  const tls: TLSSocket = connectTls({
    socket,
    host,
    servername: isIP(host) ? undefined : host,
    secureContext: call.trust,
    rejectUnauthorized: !call.skipTlsVerify,
  });
  try {
    return await opened(tls, 'secureConnect', signal);
  } catch (error) {
    if (!tls.authorizationError) throw error;
    const cause = quote((error as Error).message.replace(/; if the root CA.*/, ''));
    throw new Failure(
      `the certificate of ${url.origin} is not trusted (${cause})${call.trustHint ? `; ${call.trustHint}` : ''}`,
    );
  }
}

function proxyHeaders({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  const login = `${unescape(username)}:${unescape(password)}`;
  conceal('proxy login', login);
  return { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` };
}

function proxyRefusal(proxy: URL, url: URL, status: number | undefined): Failure {
  return new Failure(
    `the proxy ${proxy.origin} refused ${status === 407 ? 'its user name or password' : `to connect to ${url.host}`} (HTTP ${status})`,
  );
}

async function connect(call: Call, signal: AbortSignal): Promise<Socket> {
  const { url, proxy } = call;
  const first = proxy ?? url;
  const socket = await secured(
    await opened(connectTcp(portOf(first), hostOf(first)), 'connect', signal),
    first,
    call,
    signal,
  );
  if (!proxy || url.protocol !== 'https:') return socket;

  const target = `${url.hostname}:${portOf(url)}`;
  const headers = { host: target, ...proxyHeaders(proxy) };
  const request = httpRequest({ createConnection: () => socket, method: 'CONNECT', path: target, headers }).end();
  request.on('error', () => undefined);
  const [response] = (await once(request, 'connect', { signal })) as [IncomingMessage];
  if (response.statusCode !== 200) throw proxyRefusal(proxy, url, response.statusCode);
  return secured(socket, url, call, signal);
}

async function exchange(
  { url, proxy, method, headers, body }: Call,
  socket: Socket,
  signal: AbortSignal,
): Promise<Reply> {
  const forwarder = url.protocol === 'https:' ? undefined : proxy;
  const bodyHeaders = body === undefined ? {} : { 'content-type': 'application/json' };
  const forwarderHeaders = forwarder ? proxyHeaders(forwarder) : {};
  const request = httpRequest({
    createConnection: () => socket,
    method,
    path: forwarder ? url.href : url.pathname + url.search,
    headers: {
      host: url.host,
      accept: 'application/json',
      'user-agent': 'cdk8s-hookless',
      ...bodyHeaders,
      ...forwarderHeaders,
      ...headers,
    },
  }).end(body === undefined ? undefined : JSON.stringify(body));
  request.on('error', () => undefined);
  const [response] = (await once(request, 'response', { signal })) as [IncomingMessage];
  if (forwarder && response.statusCode === 407) throw proxyRefusal(forwarder, url, 407);

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error('the reply is too long');
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  return { status: response.statusCode ?? 0, headers: response.headers, text, json: parseJson(text) };
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
