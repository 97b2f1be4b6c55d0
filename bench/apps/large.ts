// 40,000 objects in 1,000 releases, or with the argument "stock" in 1,000 charts of a stock App.
// With the argument "changed", one release has a new image.
import { App, Chart } from 'cdk8s';
import { GitOpsApp, Release } from 'cdk8s-hookless';
import { deployment, range } from './objects';

const stock = process.argv[2] === 'stock';
const app = stock ? new App() : new GitOpsApp();
for (const team of range(1000).map((index) => `team-${index}`)) {
  const scope = stock
    ? new Chart(app, team, { namespace: team })
    : new Release(app, team, { namespace: team, createNamespace: false });
  const version = process.argv[2] === 'changed' && team === 'team-500' ? '1.1' : '1';
  for (const index of range(40)) deployment(scope, `app-${index}`, version);
}
app.synth();
