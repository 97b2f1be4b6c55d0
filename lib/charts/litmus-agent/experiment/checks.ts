import { isIP } from 'node:net';
import { Construct, type IConstruct } from 'constructs';
import type { IPolicyRule } from 'kubernetes-models/rbac.authorization.k8s.io/v1/PolicyRule';
import { type Fault, type FieldShapes, formats, is, type NameFormat, type Shape } from '../../../chart-kit';
import { image, POD_FIELDS } from '../checks';
import { PULL_POLICIES } from '../choices';
import { isLitmusAgent, type LitmusAgent } from '../litmus-agent';
import { PROBES } from './probe-checks';
import type {
  LitmusCpuHog,
  LitmusRunPods,
  LitmusExperimentProps,
  LitmusFault,
  LitmusFaultFile,
  LitmusFaultOptions,
  LitmusMemoryHog,
  LitmusNetworkLatency,
  LitmusPodDelete,
  LitmusPrivilegedFaultOptions,
  LitmusTarget,
} from './props';
import { exactlyOneOf, matching } from './shapes';
import { TARGET_KINDS } from './target';

/** Litmus adds up to 15 characters to it in a label. */
export const EXPERIMENT_NAME: NameFormat = { ...formats.DNS_LABEL, max: 48 };

const target = is.where(
  is.object<LitmusTarget>({
    kind: is.required(is.oneOf(TARGET_KINDS)),
    name: is.named(formats.DNS_SUBDOMAIN),
    labels: is.where(is.mapOf(is.named(formats.LABEL_VALUE), is.named(formats.LABEL_KEY)), isOneLabel),
    namespace: is.named(formats.DNS_LABEL),
  }),
  exactlyOneOf('name', 'labels'),
);

function isOneLabel(labels: Readonly<Record<string, string>>): Fault | undefined {
  const count = Object.keys(labels).length;
  if (count === 1) return undefined;
  return {
    message: `has ${count} labels, and Litmus would hit more pods than match them all`,
    fix: "give exactly one label, or the workload's name",
  };
}

const FAULT_FIELDS: FieldShapes<LitmusFaultOptions> = {
  durationSeconds: is.integer(1),
  podsPercent: is.integer(1, 100),
};

// Litmus puts these texts in a root shell's command line as they are.
const PRIVILEGED_FIELDS: FieldShapes<LitmusPrivilegedFaultOptions> = {
  ...FAULT_FIELDS,
  container: is.named(formats.DNS_LABEL),
  runtime: is.oneOf(['containerd', 'crio', 'docker']),
  socketPath: matching(/^\/[-\w./]+$/, 'an absolute path'),
};

const networkLatency = is.object<LitmusNetworkLatency>({
  ...PRIVILEGED_FIELDS,
  latencyMs: is.integer(1),
  jitterMs: is.integer(0),
  destinationHosts: destinations(is.named(formats.DNS_SUBDOMAIN)),
  destinationIps: destinations(is.where(is.text, isAddressOrRange)),
  networkInterface: matching(/^[-\w.]+$/, "a network interface's name"),
});

function isAddressOrRange(text: string): Fault | undefined {
  const [, address = '', prefix = '0'] = /^([\da-f.:]+)(?:\/(\d+))?$/i.exec(text) ?? [];
  const family = isIP(address);
  if (family !== 0 && Number(prefix) <= (family === 4 ? 32 : 128)) return undefined;
  return { message: `cannot be "${text}"`, fix: 'give an address or a CIDR range' };
}

function destinations(item: Shape<string>): Shape<readonly string[]> {
  return is.where(is.listOf(item), (list) => {
    if (list.length > 0) return undefined;
    return { message: 'is empty, which Litmus takes as every destination', fix: 'list one, or leave the prop out' };
  });
}

const fault = is.where(
  is.object<LitmusFault>({
    podDelete: is.object<LitmusPodDelete>({ ...FAULT_FIELDS, intervalSeconds: is.integer(1), force: is.flag }),
    cpuHog: is.object<LitmusCpuHog>({ ...PRIVILEGED_FIELDS, cores: is.integer(1), loadPercent: is.integer(1, 100) }),
    memoryHog: is.object<LitmusMemoryHog>({ ...PRIVILEGED_FIELDS, mebibytes: is.integer(1) }),
    networkLatency,
    file: is.object<LitmusFaultFile>({
      path: is.required(is.text, 'give the path of a file with a ChaosExperiment'),
      name: is.text,
      env: is.textMap,
      clusterWide: is.flag,
    }),
  }),
  exactlyOneOf('podDelete', 'cpuHog', 'memoryHog', 'networkLatency', 'file'),
);

const pods = is.object<LitmusRunPods>({
  image,
  imagePullPolicy: is.oneOf(PULL_POLICIES),
  imagePullSecrets: POD_FIELDS.imagePullSecrets,
  nodeSelector: is.textMap,
  tolerations: POD_FIELDS.tolerations,
  annotations: is.textMap,
  resources: is.freeForm(),
  runAsUser: POD_FIELDS.runAsUser,
  cleanUp: is.oneOf(['retain', 'delete']),
});

const agent = is.custom<LitmusAgent | 'existing'>(
  "a LitmusAgent or 'existing'",
  (value) => value === 'existing' || isLitmusAgent(value),
);

// Better than any map, which a construct also is.
const construct = is.custom<IConstruct>('a construct', (value) => (Construct.isConstruct(value) ? Infinity : 0));

function isKnownTimeZone(timeZone: string): Fault | undefined {
  try {
    Intl.DateTimeFormat('en', { timeZone });
    return undefined;
  } catch {
    return { message: `"${timeZone}" is no time zone`, fix: 'give one such as Europe/Berlin' };
  }
}

function isOwnAccount(name: string): Fault | undefined {
  if (name !== 'default') return undefined;
  return { message: "would give the fault's rights to the namespace's default ServiceAccount", fix: 'choose another' };
}

export const EXPERIMENT_PROPS = is.where(
  is.object<LitmusExperimentProps>({
    agent: is.required(agent),
    target: is.required(is.either(construct, target)),
    fault: is.required(fault, 'give one, such as { podDelete: {} }'),
    name: is.where(is.named(EXPERIMENT_NAME), isOwnAccount),
    probes: PROBES,
    healthCheck: is.flag,
    schedule: is.cronJobSchedule,
    timeZone: is.where(matching(/^[A-Za-z][-+\w/]*$/, 'a time zone such as Europe/Berlin'), isKnownTimeZone),
    rerunToken: is.text,
    suspend: is.flag,
    pods,
    extraRules: is.listOf(is.freeForm<IPolicyRule>({ verbs: is.required(is.listOf(is.text)) })),
  }),
  (props) => {
    if (!props.timeZone || props.schedule) return undefined;
    return { prop: 'timeZone', message: 'is given without a schedule', fix: 'add `schedule`, or remove it' };
  },
  (props) => {
    if (!props.rerunToken || !props.schedule) return undefined;
    return { prop: 'rerunToken', message: 'has no effect on a schedule', fix: 'remove one of the two' };
  },
);
