import { conceal, Failure } from '../../../../programs/kit/failure';

/** What only the server knows about a record. All of it comes from one read of its database. */
export interface Credentials {
  readonly id: string;
  readonly accessKey: string;
  readonly confirmed: boolean;
  readonly serverVersion: string;
  readonly startTime: string;
}

function valueIn(document: string | undefined, key: string): string | undefined {
  return new RegExp(`^ +${key}: *["']?([^\\s"']+)`, 'm').exec(document ?? '')?.[1];
}

/**
 * The manifest is the only place where ChaosCenter gives out the current key. It is a filled-in text template,
 * so it is read by line: to a YAML parser, an unquoted key or version may be a number.
 */
export function readManifest(manifest: string, id: string): Credentials {
  const documents = manifest.split(/^---\s*$/m);
  const find = (kind: string, name: string): string | undefined =>
    documents.find((document) => new RegExp(`^kind: ${kind}\\s*$`, 'm').test(document) && valueIn(document, 'name') === name);
  const secret = find('Secret', 'subscriber-secret');
  const config = find('ConfigMap', 'subscriber-config');
  const accessKey = valueIn(secret, 'ACCESS_KEY');
  const serverVersion = valueIn(config, 'VERSION');
  const confirmed = valueIn(config, 'IS_INFRA_CONFIRMED');
  conceal('access key', accessKey);
  if (valueIn(secret, 'INFRA_ID') !== id || !accessKey || !serverVersion || !confirmed) {
    throw new Failure(`ChaosCenter's manifest for infrastructure ${id} lacks its ID, key, version or confirmation; is it version 3?`);
  }
  return { id, accessKey, serverVersion, confirmed: confirmed === 'true', startTime: valueIn(config, 'START_TIME') ?? '0' };
}

/** Whether this server lets an agent that reports this version connect. */
export function acceptsVersion(server: string, agent: string): boolean {
  if (/ci/i.test(server)) return agent === server;
  const [major, minor] = server.split('.');
  const parts = agent.split('.');
  const needsSameMinor = major === '3' && Number(minor) <= 10;
  return parts.length === 3 && parts[0] === major && (!needsSameMinor || parts[1] === minor);
}
