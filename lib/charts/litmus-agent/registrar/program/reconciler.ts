import type { RegistrarConfig } from '../contract';
import { changesFor, type Intent, isRegistered } from './changes';
import {
  confirm, createEnvironment, listEnvironments, type Project, readCredentials, register, requireOwner, settleProject,
} from './chaos-center';
import { chooseInfra } from './choose';
import { restartPods, writeChanges } from './cluster-steps';
import { Failure, NoAnswer, quote } from '../../../../programs/kit/failure';
import type { Health, Report } from './health';
import { Conflict } from '../../../../programs/kit/api-server';
import type { Kube } from './kube';
import { Busy, type Lease } from './lease';
import { hostOf } from '../../../../programs/kit/http';
import type { Log } from '../../../../programs/kit/log';
import { acceptsVersion } from './manifest';
import { type AgentObjects, type Filled, localIdOf, pendingRestarts, readObjects } from './objects';
import { type Owner, ownerOf, tagsOf } from './owner';
import { proxyFor } from './proxy';
import { Session } from './session';
import type { Settings } from './settings';

export interface Surroundings {
  readonly config: RegistrarConfig;
  readonly kube: Kube;
  readonly lease: Lease;
  readonly log: Log;
  readonly stopping: AbortSignal;
  readonly loadSettings: () => Settings;
}

/** The one change that comes next, or else how things stand. */
type Next = (() => Promise<void>) | string;

// A first install takes seven.
const MAX_STEPS = 20;

function awaitingRestart({ secret, config, workflow }: AgentObjects): Filled[] {
  return [secret, config, ...(workflow ? [workflow] : [])].filter((object) => pendingRestarts(object).length > 0);
}

/** A pass reads everything, makes one change, and reads again, until nothing differs. So it can be killed anywhere. */
export class Reconciler implements Health {
  public report: Report | undefined;
  private session?: Session;
  /** The objects, when last read, were whole and matched the settings. */
  private whole = false;
  /** ChaosCenter, when it last answered, did not agree with them. An outage changes neither. */
  private disputed = false;
  /** A record that we made and have not yet seen listed. */
  private unlisted?: string;

  public constructor(private readonly around: Surroundings) {}

  /** It holds in the middle of a pass too, which may wait a long time for ChaosCenter. */
  public get ready(): boolean {
    return this.whole && !this.disputed;
  }

  /** Returns whether nothing is left to do. */
  public async pass(): Promise<boolean> {
    const { lease, log, stopping } = this.around;
    let line: string;
    let settled = false;
    try {
      line = await this.converge();
      settled = true;
    } catch (error) {
      this.report = undefined;
      const text = error instanceof Failure ? error.message : `unexpected failure: ${quote(String(error))}`;
      line = error instanceof Busy ? text : `error: ${text}`;
    }
    await lease.release();
    if (!stopping.aborted) log.note(line);
    log.endPass();
    return settled;
  }

  private async converge(): Promise<string> {
    const { lease, stopping } = this.around;
    const session = this.currentSession();
    this.warnOfProxy(session.settings);
    for (let step = 0; step < MAX_STEPS; step++) {
      const next = await this.next(session);
      if (typeof next === 'string') return next;
      stopping.throwIfAborted();
      if (!lease.held) {
        // Whoever held it may have done the work, so read again.
        await lease.acquire();
        continue;
      }
      await lease.renew();
      await next().catch((error: unknown) => {
        if (!(error instanceof Conflict)) throw error;
      });
    }
    throw new Failure("something else keeps changing the agent's Secret, ConfigMaps or record; is the Helm chart still installed?");
  }

  /** The subscriber's WebSocket library knows no proxy that is itself reached over TLS. */
  private warnOfProxy(settings: Settings): void {
    const { config, log } = this.around;
    if (!config.agent.pods.subscriber || proxyFor(new URL(settings.queryUrl), settings)?.protocol !== 'https:') return;
    log.note("warning: the subscriber cannot connect through an https:// proxy; give the proxy's http:// address");
  }

  private currentSession(): Session {
    const { config, stopping, loadSettings } = this.around;
    let settings: Settings;
    try {
      settings = loadSettings();
    } catch (error) {
      this.whole = false;
      throw error;
    }
    if (!this.session || JSON.stringify(this.session.settings) !== JSON.stringify(settings)) {
      this.session = new Session(settings, config.timeoutSeconds, stopping);
    }
    return this.session;
  }

  private async next(session: Session): Promise<Next> {
    const { config: { agent }, kube, log } = this.around;
    const { settings } = session;
    const intent: Intent = { settings, agent, apiServerHost: hostOf(kube.server) };

    // The cluster before ChaosCenter: the key that we get is then at least as new as the one that we would replace.
    const objects = await readObjects(kube, agent);
    const registered = isRegistered(objects, intent);
    const awaiting = awaitingRestart(objects);
    this.whole = registered && awaiting.length === 0;
    if (registered && awaiting.length > 0) return () => restartPods(kube, log, agent, awaiting);

    const localId = localIdOf(objects);
    const project = await settleProject(session, settings.infraId ?? localId);
    if (project.infras.some((infra) => infra.infraID === this.unlisted)) this.unlisted = undefined;
    const environment = await settleEnvironment(session, project, settings.infraId ?? localId);
    const owner = ownerOf(kube.clusterCa(), settings.clusterId);

    const wasDisputed = this.disputed;
    this.disputed = true;
    const { infra, unproven, warnings } = chooseInfra(project.infras, {
      ...settings, environment, owner, localId, namespace: kube.namespace, scope: agent.scope,
    });
    for (const warning of warnings) log.note(`warning: ${warning}`);
    if (!infra) return this.registration(session, project.id, environment, owner);
    const id = infra.infraID;
    // Our own subscriber stays connected after its Secret is wiped, so a connection alone proves nothing.
    if (unproven && infra.isActive && !await this.subscriberRuns()) {
      throw new Failure(`infrastructure ${id} ("${infra.name}") is connected from another cluster; give this one its own INFRA_NAME, `
        + 'or stop that agent, or set INFRA_ID to take the record over');
    }
    // The record is fine; if ChaosCenter goes down before the key is read, nothing new is known.
    this.disputed = wasDisputed;

    const credentials = await readCredentials(session, project.id, id);
    this.disputed = true;
    if (!credentials.confirmed) {
      return async () => {
        if (await confirm(session, credentials)) log.did(`confirmed infrastructure ${id}`);
      };
    }

    const { serverVersion } = credentials;
    const versionsDiffer = agent.version !== undefined && agent.version !== serverVersion;
    if (versionsDiffer) {
      log.note(`warning: ChaosCenter is version ${serverVersion} and the subscriber's image is ${agent.version}; set the agent's version to ${serverVersion}`);
    }
    const wanted = settings.version ?? agent.version ?? serverVersion;
    const version = acceptsVersion(serverVersion, wanted) ? wanted : serverVersion;
    if (version !== wanted) log.note(`warning: ChaosCenter ${serverVersion} would reject VERSION ${wanted}, so the agent reports ${version}`);
    const changes = changesFor(objects, intent, {
      ...credentials, project: project.id, environment: infra.environmentID, name: infra.name, version,
    });
    if (changes.length > 0) {
      return async () => {
        await writeChanges(kube, log, changes);
        this.disputed = false;
      };
    }
    this.disputed = false;
    this.report = { connected: infra.isActive, versionsDiffer };
    return `registered as ${id} ("${infra.name}" in environment "${infra.environmentID}"); the subscriber is ${infra.isActive ? '' : 'not '}connected`;
  }

  private async subscriberRuns(): Promise<boolean> {
    const { config: { agent: { pods: { subscriber } } }, kube } = this.around;
    return subscriber !== undefined && (await kube.pods(subscriber)).some((pod) => pod.status?.phase === 'Running');
  }

  private async registration(session: Session, project: string, environment: string, owner: Owner): Promise<Next> {
    const { config: { agent }, kube, lease, log } = this.around;
    if (this.unlisted) {
      throw new Failure(`ChaosCenter does not list infrastructure ${this.unlisted}, which was just registered; restart this pod to register again`);
    }
    await requireOwner(session, project);
    // registerInfra would accept a deleted environment.
    if ((await listEnvironments(session, project, environment)).length === 0) {
      if (session.settings.createEnvironment === false) {
        throw new Failure(`the ChaosCenter project has no environment "${environment}"; create it, or check LITMUS_ENVIRONMENT_ID`);
      }
      return async () => {
        await createEnvironment(session, project, environment);
        log.did(`created environment "${environment}"`);
      };
    }
    return async () => {
      try {
        this.unlisted = await register(session, { project, environment, agent, namespace: kube.namespace, ownerTags: tagsOf(owner) });
      } catch (error) {
        // The record may yet appear. Give it the Lease's duration before anyone looks for it and tries again.
        if (error instanceof NoAnswer) lease.abandon();
        throw error;
      }
      log.did(`created infrastructure ${this.unlisted}`);
    };
  }
}

/** The environment that is set; otherwise that of the record `knownId`, or the project's only one. */
async function settleEnvironment(session: Session, project: Project, knownId: string | undefined): Promise<string> {
  const known = session.settings.environmentId ?? project.infras.find((infra) => infra.infraID === knownId)?.environmentID;
  if (known !== undefined) return known;
  const environments = await listEnvironments(session, project.id);
  if (environments.length === 1) return environments[0];
  throw new Failure(environments.length === 0
    ? 'the ChaosCenter project has no environment; set LITMUS_ENVIRONMENT_ID to the ID of one to create'
    : `the ChaosCenter project has several environments; set LITMUS_ENVIRONMENT_ID to one, such as ${quote(environments.sort().join(', '))}`);
}
