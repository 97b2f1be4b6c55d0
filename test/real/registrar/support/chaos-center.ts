import { startStandIn } from '../stand-in/servers';
import { REAL_SERVERS, type Servers, startRealServers } from './servers';

/** The stand-in, unless the environment names the real programs. */
export function startChaosCenter(): Promise<Servers> {
  return REAL_SERVERS.some((name) => process.env[name]) ? startRealServers() : startStandIn();
}
