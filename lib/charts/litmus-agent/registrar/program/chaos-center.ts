import type { AgentLayout } from '../contract';
import { conceal, Failure, quote } from '../../../../programs/kit/failure';
import { type Credentials, readManifest } from './manifest';
import { Refusal, type Session } from './session';

/** A live record. ChaosCenter cannot edit one, and does not keep their names unique. */
export interface Infra {
  readonly infraID: string;
  readonly name: string;
  readonly environmentID: string;
  readonly infraScope: string;
  readonly infraNamespace: string | null;
  readonly tags: readonly string[] | null;
  readonly isActive: boolean;
  readonly isInfraConfirmed: boolean;
  readonly createdAt: string;
}

export interface Project {
  readonly id: string;
  readonly infras: readonly Infra[];
}

// Unpaged and unfiltered: pages have no order, and the name filter is a loose regular expression.
const LIST_INFRAS = `query listInfras($project: ID!) {
  listInfras(projectID: $project) {
    infras { infraID name environmentID infraScope infraNamespace tags isActive isInfraConfirmed createdAt }
  }
}`;
const GET_MANIFEST = `query getInfraManifest($project: ID!, $id: ID!) {
  getInfraManifest(projectID: $project, infraID: $id, upgrade: false)
}`;
const LIST_ENVIRONMENTS = `query listEnvironments($project: ID!, $request: ListEnvironmentRequest) {
  listEnvironments(projectID: $project, request: $request) { environments { environmentID } }
}`;
const CREATE_ENVIRONMENT = `mutation createEnvironment($project: ID!, $request: CreateEnvironmentRequest) {
  createEnvironment(projectID: $project, request: $request) { environmentID }
}`;
const REGISTER = `mutation registerInfra($project: ID!, $request: RegisterInfraRequest!) {
  registerInfra(projectID: $project, request: $request) { infraID }
}`;
const CONFIRM = `mutation confirmInfraRegistration($request: InfraIdentity!) {
  confirmInfraRegistration(request: $request) { isInfraConfirmed }
}`;

async function inProject<T>(session: Session, project: string, action: string, query: string, variables: object): Promise<T> {
  try {
    return await session.graphql<T>(action, query, { project, ...variables });
  } catch (error) {
    if (!(error instanceof Refusal) || !error.reason.startsWith('permission_denied')) throw error;
    throw new Failure(`ChaosCenter refused to ${action} in ${notOurs(project)} (${quote(error.reason)})`);
  }
}

function notOurs(project: string): string {
  return `project ${quote(project)}: it does not exist, or the user is not its owner; check LITMUS_PROJECT_ID`;
}

/** Some releases of ChaosCenter take any project ID, and would file our records under one that nobody can open. */
export async function requireOwner(session: Session, project: string): Promise<void> {
  const owned = await session.ownedProjects();
  if (!owned.some(({ projectID }) => projectID === project)) throw new Failure(`nothing is registered in ${notOurs(project)}`);
}

async function readProject(session: Session, id: string): Promise<Project> {
  const reply = await inProject<{ listInfras: { infras: (Infra | null)[] } }>(session, id, 'list infrastructures', LIST_INFRAS, {});
  return { id, infras: reply.listInfras.infras.filter((infra) => infra !== null) };
}

/** The project that is set; otherwise the user's only one, or the one that holds the record `knownId`. */
export async function settleProject(session: Session, knownId: string | undefined): Promise<Project> {
  if (session.settings.projectId) return readProject(session, session.settings.projectId);
  const owned = await session.ownedProjects();
  if (owned.length === 0) {
    throw new Failure('the ChaosCenter user owns no project; a new user gets one by changing the first password in the web interface');
  }
  if (owned.length === 1) return readProject(session, owned[0].projectID);
  for (const { projectID } of knownId ? owned : []) {
    const project = await readProject(session, projectID);
    if (project.infras.some((infra) => infra.infraID === knownId)) return project;
  }
  const choices = owned.map(({ projectID, name }) => `${projectID} (${name})`).sort();
  throw new Failure(`the ChaosCenter user owns ${owned.length} projects; set LITMUS_PROJECT_ID to one of ${quote(choices.join(', '))}`);
}

/** The live environments with this ID, or else the project's first fifteen. */
export async function listEnvironments(session: Session, project: string, id?: string): Promise<string[]> {
  type Reply = { listEnvironments: { environments: { environmentID: string }[] | null } };
  const request = id === undefined ? {} : { environmentIDs: [id] };
  const reply = await inProject<Reply>(session, project, 'list environments', LIST_ENVIRONMENTS, { request });
  return (reply.listEnvironments.environments ?? []).map((environment) => environment.environmentID);
}

export async function createEnvironment(session: Session, project: string, id: string): Promise<void> {
  const request = { environmentID: id, name: id, type: session.settings.environmentType ?? 'NON_PROD', description: '', tags: [] };
  try {
    await inProject(session, project, `create environment "${id}"`, CREATE_ENVIRONMENT, { request });
  } catch (error) {
    if (!(error instanceof Refusal) || !error.reason.includes('E11000')) throw error;
    // Another cluster may have been quicker.
    if ((await listEnvironments(session, project, id)).length > 0) return;
    throw new Failure(`the environment ID "${id}" is taken by another ChaosCenter project; choose another LITMUS_ENVIRONMENT_ID`);
  }
}

export interface Registration {
  readonly project: string;
  readonly environment: string;
  readonly namespace: string;
  readonly agent: AgentLayout;
  readonly ownerTags: readonly string[];
}

/** Makes a new record on every call, and returns its ID. */
export async function register(session: Session, { project, environment, namespace, agent, ownerTags }: Registration): Promise<string> {
  const { name, description = '', platformName = 'Others', tags = [], nodeSelector, skipTlsVerify = false } = session.settings;
  // The schema calls most of these optional, but the server crashes without some of them.
  const request = {
    name,
    description,
    platformName,
    nodeSelector,
    environmentID: environment,
    infrastructureType: 'Kubernetes',
    infraScope: agent.scope,
    infraNamespace: namespace,
    serviceAccount: agent.serviceAccount,
    infraNsExists: true,
    infraSaExists: true,
    skipSsl: skipTlsVerify,
    tags: [...tags, ...ownerTags],
  };
  const reply = await inProject<{ registerInfra: { infraID: string } }>(session, project, `register "${name}"`, REGISTER, { request });
  return reply.registerInfra.infraID;
}

export async function readCredentials(session: Session, project: string, id: string): Promise<Credentials> {
  const reply = await inProject<{ getInfraManifest: string }>(session, project, 'give out the access key', GET_MANIFEST, { id });
  return readManifest(reply.getInfraManifest, id);
}

/** Replaces the key. The new one is not asked for: the next read of the manifest has it, or a newer one. */
export async function confirm(session: Session, { id, accessKey, serverVersion }: Credentials): Promise<boolean> {
  conceal('first access key', accessKey);
  const request = { infraID: id, accessKey, version: serverVersion };
  type Reply = { confirmInfraRegistration: { isInfraConfirmed: boolean } };
  return (await session.graphql<Reply>(`confirm infrastructure ${id}`, CONFIRM, { request })).confirmInfraRegistration.isInfraConfirmed;
}
