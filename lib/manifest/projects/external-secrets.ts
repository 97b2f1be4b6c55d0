import { naming } from './fields';
import type { FieldTest, KindFacts, MadeObject, Project, ReferenceField } from './model';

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
    { kind: 'Secret', nameAt: TARGET, unless: [MAKES_NONE, OTHER_KIND] },
    // With `None` it adds no key either, but like a merge it says that something else makes the Secret.
    { kind: 'Secret', nameAt: TARGET, how: 'merged', when: [MAKES_NONE], unless: [OTHER_KIND] },
    {
      kind: 'ConfigMap',
      nameAt: TARGET,
      when: [{ path: 'spec.target.manifest.kind', values: ['ConfigMap'] }],
      unless: [MAKES_NONE],
    },
  ],
  ready: { condition: 'Ready' },
  // Its Secret goes with it, and a generated value is nowhere else.
  holdsData: true,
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
      holdsData: true,
    },
    { group, kind: 'SecretStore', references: LOGIN, holdsData: false },
    { group, kind: 'ClusterSecretStore', clusterScoped: true, references: LOGIN, holdsData: false },
    // With `deletionPolicy: Delete`, the provider's copy goes with it.
    { group, kind: 'PushSecret', references: pushReferences('spec'), holdsData: true },
    {
      group,
      kind: 'ClusterPushSecret',
      clusterScoped: true,
      references: pushReferences('spec.pushSecretSpec'),
      holdsData: true,
    },
    ...GENERATOR_KINDS.map((kind) => ({ group: GENERATORS, kind, references: LOGIN, holdsData: false })),
    { group: GENERATORS, kind: 'ClusterGenerator', clusterScoped: true, references: LOGIN, holdsData: false },
  ],
};
