import { GitOpsApp } from 'cdk8s-hookless';
import { addShop } from './shop';

const app = new GitOpsApp({
  revisionRecords: true,
  argoCd: { repoURL: 'https://git.example.com/platform/infra.git' },
});
addShop(app);
app.synth();
