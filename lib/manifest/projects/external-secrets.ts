import { naming } from './fields';
import type { Conditional, FieldTest, KindFacts, MadeObject, Project, ReferenceField } from './model';

const group = 'external-secrets.io';
const GENERATORS = 'generators.external-secrets.io';

const GENERATOR_KINDS = [
  'ACRAccessToken',
  'BeyondtrustWorkloadCredentialsDynamicSecret',
  'CloudsmithAccessToken',
  'ECRAuthorizationToken',
  'Fake',
  'GCRAccessToken',
  'GithubAccessToken',
  'GitlabDeployToken',
  'Grafana',
  'MFA',
  'Password',
  'QuayAccessToken',
  'SSHKey',
  'STSSessionToken',
  'UUID',
  'VaultDynamicSecret',
  'Webhook',
];

/** How stores and generators log in. Their Secrets are a name and a key, which is found by its shape. */
const LOGIN: readonly ReferenceField[] = [
  ...naming('ServiceAccount', ['spec.**.serviceAccountRef.name', 'spec.**.auth.serviceAccount.name']),
  { path: 'spec.**.caProvider.name', kind: 'Secret', kindField: 'type' },
  { path: 'spec.**.credConfig.name', kind: 'ConfigMap' },
];

function templateSources(template: string): ReferenceField[] {
  return [
    { path: `${template}.templateFrom.*.configMap.name`, kind: 'ConfigMap' },
    { path: `${template}.templateFrom.*.secret.name`, kind: 'Secret' },
  ];
}

function fetchReferences(spec: string): ReferenceField[] {
  return [
    ...naming('SecretStore', [`${spec}.secretStoreRef.name`, `${spec}.*.*.sourceRef.storeRef.name`], group),
    { path: `${spec}.*.*.sourceRef.generatorRef.name`, kind: 'Password', group: GENERATORS },
    ...templateSources(`${spec}.target.template`),
  ];
}

function pushReferences(spec: string): ReferenceField[] {
  return [
    ...naming('SecretStore', [`${spec}.secretStoreRefs.*.name`, `${spec}.dataTo.*.storeRef.name`], group),
    { path: `${spec}.selector.secret.name`, kind: 'Secret' },
    { path: `${spec}.selector.generatorRef.name`, kind: 'Password', group: GENERATORS },
    ...templateSources(`${spec}.template`),
  ];
}

/** With any other policy, the Secret has no owner and outlasts its ExternalSecret. */
function disownsTarget(spec: string): FieldTest {
  return { path: `${spec}.target.creationPolicy`, values: ['Orphan', 'CreateOrMerge', 'Merge', 'None'] };
}

/** Its Secret goes with it, and a value that was generated or fetched only once may be nowhere else. */
function ownsOnlyCopy(spec: string): Conditional {
  return {
    when: [{ path: `${spec}.*.*.sourceRef.generatorRef` }, { path: `${spec}.refreshPolicy`, values: ['CreatedOnce'] }],
    unless: [disownsTarget(spec)],
  };
}

/** The provider's copy goes with it. */
function deletesPushed(spec: string): Conditional {
  return { when: [{ path: `${spec}.deletionPolicy`, values: ['Delete'] }] };
}

const TARGET = ['spec.target.name', 'metadata.name'];
const MERGES: FieldTest = { path: 'spec.target.creationPolicy', values: ['Merge'] };
const MAKES_NONE: FieldTest = { path: 'spec.target.creationPolicy', values: ['Merge', 'None'] };
const OTHER_KIND: FieldTest = { path: 'spec.target.manifest' };

const EXTERNAL_SECRET: KindFacts = {
  group,
  kind: 'ExternalSecret',
  references: [
    {
      path: 'spec.secretStoreRef.name',
      kind: 'SecretStore',
      group,
      need: 'required',
      unless: [{ path: 'spec.secretStoreRef.kind', values: ['ClusterSecretStore'] }],
    },
    ...fetchReferences('spec'),
    // A merge into a Secret that is not there yet waits for the next refresh.
    { path: 'spec.target.name', kind: 'Secret', waits: 'ready', when: [MERGES], unless: [OTHER_KIND] },
    {
      path: 'metadata.name',
      kind: 'Secret',
      waits: 'ready',
      when: [MERGES],
      unless: [OTHER_KIND, { path: 'spec.target.name' }],
    },
  ],
  makes: [
    { kind: 'Secret', nameAt: TARGET, unless: [MAKES_NONE, OTHER_KIND], stays: { when: [disownsTarget('spec')] } },
    // With `None` it adds no key either, but like a merge it says that something else makes the Secret.
    { kind: 'Secret', nameAt: TARGET, how: 'merged', when: [MAKES_NONE], unless: [OTHER_KIND] },
    {
      kind: 'ConfigMap',
      nameAt: TARGET,
      when: [{ path: 'spec.target.manifest.kind', values: ['ConfigMap'] }],
      unless: [MAKES_NONE],
      stays: { when: [disownsTarget('spec')] },
    },
  ],
  ready: { condition: 'Ready' },
  holdsData: ownsOnlyCopy('spec'),
  order: 'passive',
};

const SELECTS_NAMESPACES: FieldTest[] = [{ path: 'spec.namespaceSelector' }, { path: 'spec.namespaceSelectors.*' }];
const CLUSTER_MAKES_NONE: FieldTest[] = [
  { path: 'spec.externalSecretSpec.target.creationPolicy', values: ['Merge', 'None'] },
  { path: 'spec.externalSecretSpec.target.manifest' },
];
const CLUSTER_TARGET: MadeObject = {
  kind: 'Secret',
  nameAt: ['spec.externalSecretSpec.target.name', 'spec.externalSecretName', 'metadata.name'],
  how: 'eventually',
  unless: CLUSTER_MAKES_NONE,
  stays: { when: [disownsTarget('spec.externalSecretSpec')] },
};

export const EXTERNAL_SECRETS: Project = {
  name: 'External Secrets',
  kinds: [
    EXTERNAL_SECRET,
    {
      group,
      kind: 'ClusterExternalSecret',
      clusterScoped: true,
      references: fetchReferences('spec.externalSecretSpec'),
      makes: [
        { ...CLUSTER_TARGET, namespaceAt: 'spec.namespaces.*' },
        { ...CLUSTER_TARGET, when: SELECTS_NAMESPACES },
      ],
      holdsData: ownsOnlyCopy('spec.externalSecretSpec'),
    },
    { group, kind: 'SecretStore', references: LOGIN, holdsData: false },
    { group, kind: 'ClusterSecretStore', clusterScoped: true, references: LOGIN, holdsData: false },
    { group, kind: 'PushSecret', references: pushReferences('spec'), holdsData: deletesPushed('spec') },
    {
      group,
      kind: 'ClusterPushSecret',
      clusterScoped: true,
      references: pushReferences('spec.pushSecretSpec'),
      holdsData: deletesPushed('spec.pushSecretSpec'),
    },
    ...GENERATOR_KINDS.map((kind) => ({ group: GENERATORS, kind, references: LOGIN, holdsData: false })),
    { group: GENERATORS, kind: 'ClusterGenerator', clusterScoped: true, references: LOGIN, holdsData: false },
  ],
};
