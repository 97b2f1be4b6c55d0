import { key, type Key } from '../../../chart-kit';
import { EXECUTORS, LOG_LEVELS, PULL_POLICIES, SCOPES, SERVICE_TYPES } from '../choices';
import { DEFAULT_RESOURCES, DEFAULT_USER } from '../component';
import { ARGO_VERSION, LITMUS_VERSION } from '../images';
import { WORKFLOW_CONFIG } from '../names';
import { SUBSCRIBER_CONFIG, SUBSCRIBER_SECRET } from '../registrar/contract';

const GATEWAY = 'litmuschaos.docker.scarf.sh/litmuschaos';
const EXECUTOR_IMAGE = `litmuschaos/argoexec:${ARGO_VERSION}`;
const FROM_DOCKER_HUB = 'Unless set, the same image straight from Docker Hub.';

/**
 * What every subchart has. The image's defaults differ between them, so only keys that the user wrote are read there.
 */
const COMPONENT = {
  enabled: key.flag(true, '`false` leaves the component out.', { ifNull: true }),
  replicaCount: key.integer(1, '0 or 1; any number for the exporter.'),
  image: {
    repository: key.text('', `${FROM_DOCKER_HUB} The chart pulls through \`${GATEWAY}\`.`),
    tag: key.text('', `Unless set, \`${LITMUS_VERSION}\`; \`${ARGO_VERSION}\` for the workflow-controller.`),
    pullPolicy: key.oneOf(PULL_POLICIES, 'Always', "Unless set, Kubernetes' own default."),
  },
  imagePullSecrets: key.listOf({ name: key.text('') }, [], 'Secrets that exist, each as `name: ...`.'),
  nameOverride: key.text('', "The name label, and the end of the objects' name."),
  fullnameOverride: key.text('', "The objects' whole name."),
  serviceAccount: {
    create: key.flag(
      true,
      '`false` uses a ServiceAccount that exists. `litmus-admin` and `argo-chaos` are made all the same.',
    ),
    name: key.text('', 'The ServiceAccount, its roles and its bindings.'),
    annotations: key.textMap(
      {},
      "On the ServiceAccount. The operator's also go on `litmus-admin`, and the workflow-controller's on `argo-chaos`.",
    ),
  },
  podAnnotations: key.textMap({}, 'On its pods.'),
  customLabels: key.textMap({}, 'On its objects and pods.'),
  podSecurityContext: key.podSecurityContext({}, 'Merged over what `restricted` asks for.'),
  securityContext: key.securityContext(
    { allowPrivilegeEscalation: false, runAsUser: DEFAULT_USER },
    'Merged likewise. `runAsUser: null` leaves the uid to OpenShift.',
  ),
  resources: key.resources(DEFAULT_RESOURCES, 'As in the chart.'),
  nodeSelector: key.textMap({}, 'As in the chart.'),
  tolerations: key.tolerations('As in the chart.'),
  affinity: key.affinity('As in the chart.'),
  global: key.anything({}, 'Only the top-level `global` is read; a difference from it is a warning.', 'map'),
};

const AUTOSCALING = { enabled: false, minReplicas: 1, maxReplicas: 100, targetCPUUtilizationPercentage: 80 };
const noAutoscaling = key.noEffect(
  AUTOSCALING,
  'this program elects no leader, so two would do the same work twice',
  'raise its resources instead',
);

const serviceType = key.oneOf(SERVICE_TYPES, 'ClusterIP', 'As in the chart.');
const servicePort = (port: number): Key<number> => key.integer(port, "The Service's port.", { min: 1, max: 65_535 });

const AUTOSCALER = {
  enabled: key.flag(false, 'An `autoscaling/v2` HorizontalPodAutoscaler.'),
  minReplicas: key.integer(AUTOSCALING.minReplicas, 'As in the chart.', { min: 1 }),
  maxReplicas: key.integer(AUTOSCALING.maxReplicas, 'As in the chart.', { min: 1 }),
  targetCPUUtilizationPercentage: key.integer(
    AUTOSCALING.targetCPUUtilizationPercentage,
    '`null` or 0 leaves the target out.',
  ),
  targetMemoryUtilizationPercentage: key.integer(undefined, 'As in the chart.'),
};

const fixedName = (name: string): Key<unknown> =>
  key.noEffect(name, `the name ${name} is compiled into the agent's programs`, 'remove it');
const serverSide = key.noEffect(true, "it shapes only ChaosCenter's own manifest, which is not applied", 'remove it');
const noPorts = ['the chart makes neither a Service nor an Ingress for the operator', 'remove it'] as const;

/** Every key of the chart, version 3.29.0, and `registrar`. */
export const KEYS = {
  global: {
    INFRA_MODE: key.oneOf(SCOPES, 'cluster', 'Whether experiments may reach the whole cluster.'),
    podAnnotations: key.textMap({}, 'On every pod, and not on the CRDs.'),
    customLabels: key.textMap({}, 'On every object and pod.'),
    infraConfigName: fixedName(SUBSCRIBER_CONFIG),
    infraSecretName: fixedName(SUBSCRIBER_SECRET),
  },
  INFRA_NAME: key.text(
    'helm-infrastructure',
    'The name in ChaosCenter. Each cluster needs its own, so leaving it out is a warning.',
  ),
  INFRA_DESCRIPTION: key.text('chaos infrastructure deployed with helm', 'Shown in ChaosCenter, if changed.'),
  INFRA_NODE_SELECTOR: key.text('', 'Stored in the record. As in the chart, it schedules nothing.'),
  INFRA_TYPE: key.noEffect('external', 'ChaosCenter has one type of infrastructure', 'remove it'),
  SA_EXISTS: serverSide,
  NS_EXISTS: serverSide,
  APP_VERSION: key.text(
    LITMUS_VERSION,
    'The version that the agent reports, if changed and if ChaosCenter accepts it. It sets no image tag.',
  ),
  SKIP_SSL: key.flag(false, "Do not verify ChaosCenter's certificate. Prefer a `ca.crt` key in the Secret.", {
    comparedAsText: true,
  }),
  PLATFORM_NAME: key.text('Others', 'Shown in ChaosCenter.'),
  LITMUS_URL: key.text('https://my-domain.com', "ChaosCenter's web interface. The chart's placeholder is never used."),
  LITMUS_BACKEND_URL: key.text('', 'The GraphQL server, with or without `/query`.'),
  LITMUS_USERNAME: key.text('admin', 'Who logs in.'),
  LITMUS_PASSWORD: key.secret('litmus', 'Never written. A warning says how to put it in the Secret.'),
  LITMUS_PROJECT_ID: key.text('', "Unless set, the project that holds the agent, or the user's only one."),
  LITMUS_ENVIRONMENT_ID: key.text('', "Created if it is missing. The Secret's value wins."),
  useExistingHookSecret: key.flag(
    false,
    'The Secret `<fullname>-hook` is always yours to make; `true` says that you have.',
  ),
  useExistingInfraSecret: key.flag(false, `You declare \`${SUBSCRIBER_SECRET}\`; the registrar still fills it.`),
  useExistingInfraConfigMap: key.flag(false, `The same for \`${SUBSCRIBER_CONFIG}\`.`),
  useExistingWorkflowControllerConfigMap: key.flag(false, "The same for the workflow-controller's ConfigMap."),
  enablePreInstallJob: key.flag(
    true,
    '`false` is standalone mode or, with `useExistingInfraSecret`, an agent that you registered yourself.',
  ),
  nameOverride: key.text('', "Part of the Secret's name."),
  fullnameOverride: key.text('', "The Secret's name, before `-hook`."),
  image: key.noEffect(
    { repository: `${GATEWAY}/litmus-helm-agent`, tag: 'latest', pullPolicy: 'Always' },
    'the registrar replaces the install Job, and runs on a Node image',
    'to use a mirror, set registrar.image',
  ),
  podAnnotations: key.textMap({}, "On the registrar's pod."),
  resources: key.resources(
    { limits: { cpu: '100m', memory: '128Mi' }, requests: { cpu: '100m', memory: '128Mi' } },
    "The registrar's, if changed.",
  ),
  crds: { create: key.flag(true, 'The four Litmus CRDs.') },
  registrar: {
    image: key.text('', 'Not in the chart. Any image with Node 20 or later.'),
    imagePullSecrets: key.listOf({ name: key.text('') }, [], "Not in the chart. Unless set, the subscriber's."),
    nodeSelector: key.textMap({}, "Not in the chart. Unless set, the subscriber's."),
    tolerations: key.tolerations("Not in the chart. Unless set, the subscriber's."),
    affinity: key.affinity("Not in the chart. Unless set, the subscriber's node affinity."),
    podSecurityContext: key.podSecurityContext({}, 'Not in the chart. Merged over what `restricted` asks for.'),
  },
  hookless: {
    notSecret: key.notSecret(),
    openShift: key.flag(false, 'Not in the chart. The cluster is OpenShift, which gives each pod its uid.'),
  },
  subscriber: {
    ...COMPONENT,
    appSettings: key.noEffect(
      { executorImage: EXECUTOR_IMAGE, containerRuntimeExecutor: 'k8sapi' },
      'the chart does not read it either',
      'set workflow-controller.appSettings',
    ),
  },
  'event-tracker': { ...COMPONENT, autoscaling: noAutoscaling },
  'chaos-operator': {
    ...COMPONENT,
    runner: {
      image: { repository: key.text('', FROM_DOCKER_HUB), tag: key.text('', `Unless set, \`${LITMUS_VERSION}\`.`) },
    },
    autoscaling: noAutoscaling,
    service: key.noEffect({ type: 'ClusterIP', port: 80 }, ...noPorts),
    ingress: key.noEffect(
      {
        enabled: false,
        hosts: [{ host: 'chart-example.local', paths: [{ path: '/', pathType: 'ImplementationSpecific' }] }],
      },
      ...noPorts,
    ),
  },
  'chaos-exporter': {
    ...COMPONENT,
    config: { tsdb_scrape_interval: key.integer(10, 'How often your Prometheus scrapes, in seconds.', { min: 1 }) },
    service: { type: serviceType, port: servicePort(8080) },
    serviceMonitor: { enabled: key.flag(false, 'A ServiceMonitor for the Prometheus Operator.') },
    autoscaling: AUTOSCALER,
  },
  'workflow-controller': {
    ...COMPONENT,
    crds: { create: key.flag(true, 'The six Argo Workflows CRDs.') },
    appSettings: {
      configmapName: key.text(WORKFLOW_CONFIG, 'As in the chart.'),
      executorImage: key.text(EXECUTOR_IMAGE, 'As in the chart.'),
      containerRuntimeExecutor: key.oneOf(EXECUTORS, 'k8sapi', 'As in the chart.'),
      loglevel: key.oneOf(LOG_LEVELS, 'debug', 'As in the chart.'),
      gloglevel: key.integer(1, 'As in the chart.'),
    },
    service: { type: serviceType, port: servicePort(9090) },
    autoscaling: noAutoscaling,
  },
};
