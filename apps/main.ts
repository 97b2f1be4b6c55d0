import { GitOpsApp } from 'cdk8s-hookless';
import { synthFleet } from './fleet';
import { addLitmusAgent } from './litmus-agent';
import { addExperiments } from './litmus-experiments';
import { addPuppet } from './puppet';
import { addShop } from './shop';

const app = new GitOpsApp({
  revisionRecords: true,
  flux: { version: '2.7' },
  argoCd: {
    repoURL: 'https://git.example.com/platform/infra.git',
    // The drills are retried until the agent and the shop are there.
    allowUnordered: true,
    hasSyncTimeout: true,
  },
});
const agent = addLitmusAgent(app);
addPuppet(app);
addShop(app, { version: '1.4.2', replicas: 2 });
addExperiments(app, agent);
app.synth();

synthFleet();
