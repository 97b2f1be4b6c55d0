import { X509Certificate } from 'node:crypto';
import { type RegistrarSettings, SECRET_KEYS, type SettingName } from '../contract';
import { Failure } from '../../../../programs/kit/failure';

type AllSettings = RegistrarSettings & { readonly password?: string; readonly token?: string };

/** The settings of one pass: Git's and the Secret's together, checked, with addresses worked out. */
export interface Settings extends AllSettings {
  readonly name: string;
  /** What the subscriber dials. The registrar uses it too, so a wrong one is found before it is written. */
  readonly queryUrl: string;
  readonly authUrl: string;
}

export interface SettingFault {
  readonly setting: SettingName;
  /** Never holds the value, which may be a secret in the wrong key. */
  readonly expected: string;
}

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The certificates in PEM text or its base64, or none if any is damaged. */
export function certificatesIn(text: string): X509Certificate[] {
  const pem = text.includes('-----BEGIN') ? text : Buffer.from(text, 'base64').toString();
  try {
    return (pem.match(PEM_CERTIFICATE) ?? []).map((block) => new X509Certificate(block.replace(/^[ \t]+/gm, '')));
  } catch {
    return [];
  }
}

function httpUrl(text: string): URL | undefined {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** A proxy may be given without a scheme, as the agent's Go programs allow. */
export function proxyUrl(text: string): URL | undefined {
  return httpUrl(text.includes('://') ? text : `http://${text}`);
}

function address(text: string): string {
  const url = httpUrl(text);
  if (!url || url.username || url.password || url.search || url.hash) throw 'an http or https address without a user, query or fragment';
  return url.origin + url.pathname.replace(/\/{2,}/g, '/').replace(/\/$/, '');
}

function proxy(text: string): string {
  if (!proxyUrl(text)) throw 'the address of an http or https proxy, with any special characters in its password percent-encoded';
  return text;
}

function flag(text: string): boolean {
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  if (/^(false|no|off|0)$/i.test(text)) return false;
  throw 'true or false';
}

function oneOf<T extends string>(...choices: T[]): (text: string) => T {
  return (text) => {
    const choice = choices.find((known) => known.toLowerCase() === text.toLowerCase());
    if (choice === undefined) throw choices.join(' or ');
    return choice;
  };
}

/** A reader returns the setting's value, or throws what it expected. Settings without one are plain text. */
const READERS: { readonly [Name in SettingName]?: (text: string) => AllSettings[Name] } = {
  url: address,
  backendUrl: address,
  authUrl: address,
  httpProxy: proxy,
  httpsProxy: proxy,
  createEnvironment: flag,
  skipTlsVerify: flag,
  environmentType: oneOf('PROD', 'NON_PROD'),
  onRemoved: oneOf('register', 'fail'),
  tags: (text) => text.split(',').map((tag) => tag.trim()).filter(Boolean),
  noProxy: (text) => text.split(/[\s,]+/).filter(Boolean).join(','),
  token: (text) => {
    const token = text.replace(/^Bearer\s+/i, '');
    if (!/^[!-~]+$/.test(token)) throw 'a token on one line';
    return token;
  },
  nodeSelector: (text) => {
    if (!text.split(',').every((pair) => /^[^="]+=[^="]*$/.test(pair))) throw 'key=value pairs separated by commas';
    return text;
  },
  caCertificate: (text) => {
    const certificates = certificatesIn(text);
    if (certificates.length === 0) throw 'PEM certificates, or their base64';
    return certificates.map(String).join('');
  },
};

/** Editors and `echo` add a byte order mark or a last newline. Spaces may be part of a password. */
function tidy(setting: SettingName, text: string): string {
  return setting === 'password' ? text.replace(/^\uFEFF|[\r\n]+$/g, '') : text.trim();
}

/** Reads each setting from the first of its texts that is not empty. */
export function readSettings(textsOf: (setting: SettingName) => unknown[]): { values: AllSettings; faults: SettingFault[] } {
  const values: Record<string, unknown> = {};
  const faults: SettingFault[] = [];
  for (const setting of Object.keys(SECRET_KEYS) as SettingName[]) {
    const text = textsOf(setting).map((value) => tidy(setting, String(value ?? ''))).find(Boolean);
    if (text === undefined) continue;
    try {
      values[setting] = READERS[setting]?.(text) ?? text;
    } catch (expected) {
      faults.push({ setting, expected: String(expected) });
    }
  }
  return { values, faults };
}

/** The web interface's address, also when that of its GraphQL route was given. */
function frontendOf({ url, backendUrl }: AllSettings): string | undefined {
  const route = /\/api(\/query)?$/;
  return (url ?? (backendUrl && route.test(backendUrl) ? backendUrl : undefined))?.replace(route, '');
}

export function resolveSettings(git: RegistrarSettings, secret: Readonly<Record<string, string>>, secretName: string): Settings {
  const { values, faults } = readSettings((setting) => [...SECRET_KEYS[setting].map((key) => secret[key]), (git as AllSettings)[setting]]);
  const problems = faults.map(({ setting, expected }) => {
    const key = SECRET_KEYS[setting].find((known) => secret[known]?.trim());
    return `${key ?? `the setting ${setting}`} must be ${expected}`;
  });
  const frontend = frontendOf(values);
  const backend = values.backendUrl && values.backendUrl !== frontend ? values.backendUrl : frontend && `${frontend}/api`;
  const authUrl = values.authUrl ?? (frontend && `${frontend}/auth`);
  if (faults.length === 0) {
    if (!backend || !authUrl) problems.push('LITMUS_URL is missing');
    if (!values.password && !values.token) problems.push('LITMUS_PASSWORD or LITMUS_API_TOKEN is missing');
    if (!values.name) problems.push('INFRA_NAME is missing');
  }
  if (problems.length > 0 || !backend || !authUrl || !values.name) throw new Failure(`Secret ${secretName}: ${problems.join('; ')}`);
  return { ...values, name: values.name, authUrl, queryUrl: backend.endsWith('/query') ? backend : `${backend}/query` };
}
