import { GitOpsApp } from 'cdk8s-hookless';
import { addLitmusAgent } from './litmus-agent';
import { addShop } from './shop';

const app = new GitOpsApp({
  revisionRecords: true,
  argoCd: { repoURL: 'https://git.example.com/platform/infra.git' },
});
addLitmusAgent(app);
addShop(app);
app.synth();
