// A program of the first release, with the output and the lock that several commits of it left. None of this folder may change.
import { readFileSync } from 'node:fs';
import { Deployment, Job, PersistentVolumeClaim, Volume } from 'cdk8s-plus-28';
import { Size } from 'cdk8s';
import { GitOpsApp, Release, RevisionedConfigMap, RevisionedSecret } from 'cdk8s-hookless';

const given = JSON.parse(readFileSync('given.json', 'utf8'));
const app = new GitOpsApp({ revisionRecords: true, argoCd: { repoURL: 'https://git.example.com/infra.git' } });
const shop = new Release(app, 'shop', { namespace: 'shop' });

const settings = new RevisionedConfigMap(shop, 'settings', { data: { text: given.settings }, binaryData: { logo: 'AAEC' } });
const features = new RevisionedConfigMap(shop, 'features', { data: { text: given.features } });
const token = new RevisionedSecret(shop, 'token', { version: given.token });
const uploads = new PersistentVolumeClaim(shop, 'uploads', { storage: Size.gibibytes(1) });

const web = new Deployment(shop, 'web', { containers: [{ image: 'example.com/web:1', envVariables: { TOKEN: token.envValue('token') } }] });
web.containers[0].mount('/settings', Volume.fromConfigMap(shop, 'settings-volume', settings));
web.containers[0].mount('/features', Volume.fromConfigMap(shop, 'features-volume', features));
web.containers[0].mount('/uploads', Volume.fromPersistentVolumeClaim(shop, 'uploads-volume', uploads));

const cache = new Deployment(shop, 'cache', { containers: [{ image: 'example.com/cache:1' }] });
const migrate = new Job(shop, 'migrate', { containers: [{ image: 'example.com/web:1', args: ['migrate'] }] });
web.node.addDependency(migrate);
if (given.cacheFirst) migrate.node.addDependency(cache);
if (given.report) new Job(shop, 'report', { containers: [{ image: 'example.com/web:1' }] });

app.synth();
