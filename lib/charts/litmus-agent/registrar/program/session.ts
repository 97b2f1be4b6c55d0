import { rootCertificates, type SecureContext } from 'node:tls';
import { conceal, Failure, NoAnswer, quote } from '../../../../programs/kit/failure';
import { type Reply, send, trusting } from '../../../../programs/kit/http';
import { proxyFor } from './proxy';
import type { Settings } from './settings';

/** The GraphQL server's own refusal. It has no error codes, only text. */
export class Refusal extends Failure {
  public constructor(action: string, public readonly reason: string) {
    super(`ChaosCenter refused to ${action}: ${quote(reason)}`);
  }
}

class TokenRejected extends Failure {}

interface GraphqlReply<T> {
  readonly data?: T | null;
  readonly errors?: readonly { readonly message: string }[];
}

/** Authenticated calls to ChaosCenter. It lives as long as its settings, so that a pass need not log in. */
export class Session {
  private loginToken?: string;
  private readonly trust?: SecureContext;

  public constructor(public readonly settings: Settings, private readonly timeoutSeconds: number, private readonly stopping: AbortSignal) {
    conceal('password', settings.password);
    conceal('token', settings.token);
    if (settings.caCertificate) this.trust = trusting([...rootCertificates, settings.caCertificate]);
  }

  public ownedProjects(): Promise<readonly { projectID: string; name: string }[]> {
    return this.withToken(async (token) => {
      const url = `${this.settings.authUrl}/get_owner_projects`;
      const reply = await this.call(url, token, undefined, this.stopping);
      const body = reply.json as { data?: { projectID: string; name: string }[] | null } | null | undefined;
      if (reply.status === 401 && body) throw this.rejected();
      if (reply.status !== 200 || body?.data === undefined) throw unexpected(url, reply, this.authKey());
      return body.data ?? [];
    });
  }

  /** Users' text travels in `variables` only. `action` completes "refused to". */
  public graphql<T>(action: string, query: string, variables: object): Promise<T> {
    return this.withToken(async (token) => {
      const { queryUrl, backendUrl } = this.settings;
      // A mutation is seen through even when the pod is stopping, so that its outcome is known.
      const reply = await this.call(queryUrl, token, { query, variables }, query.startsWith('mutation') ? undefined : this.stopping);
      const body = reply.json as GraphqlReply<T> | null | undefined;
      const reason = Array.isArray(body?.errors) ? body.errors[0]?.message : undefined;
      if (reply.status === 401 ? reply.text.includes('JWT') : /invalid token/i.test(reason ?? '')) throw this.rejected();
      if (reason !== undefined) throw new Refusal(action, String(reason));
      if (reply.status !== 200 || !body?.data) throw unexpected(queryUrl, reply, backendUrl ? 'LITMUS_BACKEND_URL' : 'LITMUS_URL');
      return body.data;
    });
  }

  private async withToken<T>(use: (token: string) => Promise<T>): Promise<T> {
    if (this.settings.token) return use(this.settings.token);
    if (this.loginToken) {
      try {
        return await use(this.loginToken);
      } catch (error) {
        if (!(error instanceof TokenRejected)) throw error;
        this.loginToken = undefined;
      }
    }
    this.loginToken = await this.login();
    return use(this.loginToken);
  }

  private async login(): Promise<string> {
    const { authUrl, username = 'admin', password } = this.settings;
    const url = `${authUrl}/login`;
    const reply = await this.call(url, undefined, { username, password }, this.stopping);
    const body = reply.json as { accessToken?: unknown; error?: unknown } | null | undefined;
    if (body?.error === 'invalid_credentials') {
      throw new Failure('ChaosCenter refused the user name or password; check LITMUS_USERNAME and LITMUS_PASSWORD');
    }
    if (reply.status !== 200 || typeof body?.accessToken !== 'string') throw unexpected(url, reply, this.authKey());
    conceal('token', body.accessToken);
    return body.accessToken;
  }

  private authKey(): string {
    return this.settings.authUrl.endsWith('/auth') ? 'LITMUS_URL' : 'LITMUS_AUTH_URL';
  }

  private rejected(): Failure {
    return new TokenRejected(this.settings.token
      ? 'ChaosCenter refused the API token: it is wrong, expired or revoked; check LITMUS_API_TOKEN'
      : 'ChaosCenter refused the token from its own login; do LITMUS_URL and LITMUS_BACKEND_URL name the same installation?');
  }

  private call(address: string, token: string | undefined, body: object | undefined, signal: AbortSignal | undefined): Promise<Reply> {
    const url = new URL(address);
    return send({
      method: body ? 'POST' : 'GET',
      url,
      // Without a Referer, registerInfra stores the record and then fails. No Origin, as the subscriber sends none.
      headers: { referer: `${url.origin}/`, ...(token ? { authorization: `Bearer ${token}` } : {}) },
      body,
      timeoutSeconds: this.timeoutSeconds,
      trust: this.trust,
      skipTlsVerify: this.settings.skipTlsVerify,
      trustHint: 'check the address, or give its CA in CUSTOM_TLS_CERT',
      proxy: proxyFor(url, this.settings),
      signal,
    });
  }
}

/** Names a reply that is not ChaosCenter's. Bodies are never shown: they may be anything. */
function unexpected(url: string, { status, headers, text }: Reply, key: string): Failure {
  if (status >= 500 || status === 429) return new NoAnswer(`ChaosCenter is unavailable: ${url} answered HTTP ${status}`);
  if (status === 403 && text.includes('Invalid origin')) {
    return new Failure(`ChaosCenter does not accept the host ${new URL(url).host}; add it to the server's ALLOWED_ORIGINS`);
  }
  // Following it would send the password to wherever it points, and the subscriber cannot follow one.
  const redirect = headers.location ? `, a redirect to ${quote(headers.location.replace(/[?#].*/, ''))}` : '';
  return new Failure(`${url} is not ChaosCenter's API: it answered HTTP ${status}${redirect}; check ${key}`);
}
