// Follows docs/tutorial.md from top to bottom. Its last section lists what is replaced here: keep the two in step.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { blocks } from '../../docs/pages';
import { readFiles, tempDir } from '../../support/files';
import { type LiveObject, ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { type Flux, startFlux } from '../support/flux';
import { type Kubelet, startKubelet } from '../support/kubelet';
import { waitFor } from '../support/processes';
import { stepsOf, Terminal } from './terminal';

const BLOCKS = blocks('console', 'diff', 'ts').filter(({ place }) => place.startsWith('docs/tutorial.md:'));
const REPOSITORY = 'ssh://git@git.example.com/platform/infra.git';
const SECRET = 'hello-token';

let cluster: Cluster;
let kubelet: Kubelet;
let flux: Flux;
let terminal: Terminal;
let remote: string;
let workspace: string;
let isConnected = false;
/** The page in the newest pod, after each rollout that ended. */
const served: string[] = [];

beforeAll(async () => {
  cluster = await startCluster({ podSecurity: 'restricted' });
  kubelet = await startKubelet(cluster);
  flux = await startFlux(cluster);
  remote = tempDir();
  workspace = tempDir({ 'cdk8s-hookless/README.md': '' });
  terminal = new Terminal(join(workspace, 'cdk8s-hookless'), ['git', 'kubectl', 'flux'], {
    KUBECONFIG: cluster.kubeconfig,
    KUBECACHEDIR: join(cluster.dir, 'kubectl-cache'),
    GIT_ALLOW_PROTOCOL: 'file',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: `url.${remote}.insteadOf`,
    GIT_CONFIG_VALUE_0: REPOSITORY,
  });
  await terminal.run(`git init --bare --initial-branch=main ${remote}`);
}, 600_000);
afterAll(() => cluster?.stop());

test('the tutorial prints what it shows, and the cluster does what it says', async () => {
  for (const { place, language, code } of BLOCKS) {
    if (language === 'diff') applyDiff(code, place);
    if (language === 'ts') expectAsShown(place, readFileSync(mainFile(), 'utf8'), code);
    if (language !== 'console') continue;
    for (const { command, shown } of stepsOf(code)) {
      const printed = await follow(command, shown !== '');
      expectAsShown(`${place}: $ ${command}`, printed, shown);
    }
  }

  const [hello, closed] = ['<h1>Hello</h1>\n', '<h1>Closed</h1>\n'];
  expect(served).toEqual([hello, closed, closed, hello, hello]);
}, 600_000);

/** The heading is in both, so that a diff says where on the page it is. */
function expectAsShown(heading: string, actual: string, shown: string) {
  expect(`${heading}\n${withoutChance(actual)}`).toBe(`${heading}\n${withoutChance(shown)}`);
}

const mainFile = () => join(terminal.cwd, 'main.ts');

function applyDiff(diff: string, place: string) {
  const lines = diff.trimEnd().split('\n');
  const without = (sign: string) => lines.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1))).join('\n');
  const source = readFileSync(mainFile(), 'utf8');
  if (!source.includes(without('+'))) throw new Error(`${place}: main.ts lacks the lines to replace:\n${source}`);
  writeFileSync(
    mainFile(),
    source.replace(without('+'), () => without('-')),
  );
}

/** Runs a command of the page, and lets the cluster catch up. A command whose output is not shown must succeed. */
async function follow(command: string, isShown: boolean): Promise<string> {
  if (command.startsWith('cd ')) {
    terminal.cwd = resolve(terminal.cwd, command.slice('cd '.length));
    return '';
  }
  if (command === 'npm install') {
    terminal.linkPackages();
    return '';
  }
  if (command.startsWith('flux bootstrap ')) {
    await terminal.run(`${command} --help`);
    return '';
  }
  const printed = isShown ? (await terminal.attempt(command)).printed : await terminal.run(command);
  if (command.includes('git push')) await offerCommit();
  if (command.startsWith('kubectl apply')) isConnected = true;
  if (isConnected && /git push|^kubectl /.test(command)) await untilLiveOrStuck();
  return isShown ? printed.replaceAll(workspace, '/home/you') : '';
}

/** Gives Flux what was pushed, so a file that the page forgets to commit is missing. */
async function offerCommit() {
  const checkout = tempDir();
  await terminal.run(`git --git-dir=${remote} archive main | tar -x -C ${checkout}`);
  const id = await terminal.run(`git --git-dir=${remote} rev-parse main`);
  await flux.push(readFiles(checkout), id.trim());
}

async function untilLiveOrStuck() {
  const { api } = cluster;
  const isSecretUsed = readFileSync(mainFile(), 'utf8').includes(SECRET);
  if (isSecretUsed && !(await api.find(ref('Secret', 'hello', SECRET)))) return reportMissingSecret();
  await flux.settled();
  const [volume] = kubelet.started.at(-1)!.spec.volumes;
  const config: LiveObject = await api.get(ref('ConfigMap', 'hello', volume.configMap.name));
  served.push(config.data!['index.html']);
}

/** The stand-in only holds such a pod back. A kubelet also says why. */
async function reportMissingSecret() {
  const { api } = cluster;
  await waitFor('Flux to check health', () => flux.isCheckingHealth('hello-wave-99'));
  const pod = await waitFor('the new pod', async () => {
    const pods = await api.list(ref('Pod', 'hello'));
    return pods.find(({ spec }) => spec.nodeName && JSON.stringify(spec).includes(SECRET));
  });
  const [{ name, image }] = pod.spec.containers;
  const waiting = { reason: 'CreateContainerConfigError', message: `secret "${SECRET}" not found` };
  const container = { name, image, imageID: '', ready: false, restartCount: 0, state: { waiting } };
  await api.setStatus(ref('Node', '', pod.spec.nodeName), { conditions: [{ type: 'Ready', status: 'True' }] });
  await api.setStatus(pod, { containerStatuses: [container] });
  await waitFor('the Deployment to count it', async () => {
    const { status } = await api.get(ref('Deployment', 'hello', 'hello-web'));
    return status.unavailableReplicas > 0;
  });
}

/** Hides what differs from run to run: commit ids, the ends of pods' names, and seconds. */
function withoutChance(text: string) {
  return text
    .replace(/\b[\da-f]{7}\b/g, 'COMMIT')
    .replace(/hello-web-\w+-\w{5}\b/g, 'hello-web-POD')
    .replace(/^\[\d+s\]/gm, '[SECONDS]');
}
