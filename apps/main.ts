import { GitOpsApp } from 'cdk8s-hookless';
import { synthFleet } from './fleet';
import { addLitmusAgent } from './litmus-agent';
import { addPuppet } from './puppet';
import { addShop } from './shop';

const app = new GitOpsApp({
  revisionRecords: true,
  argoCd: { repoURL: 'https://git.example.com/platform/infra.git' },
});
addLitmusAgent(app);
addPuppet(app);
addShop(app, { version: '1.4.2', replicas: 2 });
app.synth();

synthFleet();
