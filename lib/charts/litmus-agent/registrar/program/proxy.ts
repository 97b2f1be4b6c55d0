import { BlockList, isIP } from 'node:net';
import { hostOf, portOf } from '../../../../programs/kit/http';
import type { RegistrarSettings } from '../contract';
import { proxyUrl } from './settings';

function inRange(host: string, network: string, bits: number): boolean {
  if (!isIP(host) || isIP(network) !== isIP(host)) return false;
  const [family, size] = isIP(host) === 4 ? ['ipv4', 32] as const : ['ipv6', 128] as const;
  if (bits > size) return false;
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}

// These are Go's rules, so that the registrar and the subscriber take the same route.
function exempts(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const host = hostOf(url);
  const range = /^(.+)\/(\d+)$/.exec(entry);
  if (range) return inRange(host, range[1], Number(range[2]));
  const withPort = isIP(entry) ? null : /^\[?(.+?)\]?:(\d+)$/.exec(entry);
  if (withPort && Number(withPort[2]) !== portOf(url)) return false;
  const name = (withPort?.[1] ?? entry).toLowerCase().replace(/^\*\./, '.');
  if (isIP(host)) return inRange(host, name, isIP(host) === 4 ? 32 : 128);
  return name.startsWith('.') ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}

/** The proxy to reach this address through, if any. */
export function proxyFor(url: URL, { httpProxy, httpsProxy, noProxy = '' }: RegistrarSettings): URL | undefined {
  const proxy = url.protocol === 'https:' ? httpsProxy : httpProxy;
  return proxy && !noProxy.split(',').some((entry) => entry && exempts(entry, url)) ? proxyUrl(proxy) : undefined;
}
