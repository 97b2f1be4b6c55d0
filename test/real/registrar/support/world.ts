import { type Cluster, startCluster } from '../../support/cluster';
import { Account } from './account';
import { Agent } from './agent';
import { startChaosCenter } from './chaos-center';
import type { Servers } from './servers';

/** An API server and a ChaosCenter for this test file. Agents end with the test that made them. */
export function useWorld() {
  let cluster: Cluster;
  let servers: Servers;
  const agents: Agent[] = [];
  beforeAll(async () => {
    cluster = await startCluster({ controllers: false });
    servers = await startChaosCenter();
  }, 600_000);
  afterEach(() => Promise.all(agents.splice(0).map((agent) => agent.close())));
  afterAll(() => Promise.all([cluster?.stop(), servers?.stop()]));

  return {
    get api() {
      return cluster.api;
    },
    get cluster() {
      return cluster;
    },
    async newAgent(user?: { firstLogin: boolean }) {
      const agent = new Agent(cluster, servers, await Account.create(servers, user));
      agents.push(agent);
      await agent.prepare();
      return agent;
    },
  };
}
