import type { Construct } from 'constructs';
import type { ICronJob } from 'kubernetes-models/batch/v1/CronJob';
import type { IJob } from 'kubernetes-models/batch/v1/Job';
import type { IEnvVar } from 'kubernetes-models/v1/EnvVar';
import type { IPodTemplateSpec } from 'kubernetes-models/v1/PodTemplateSpec';
import type { Fields } from '../../../chart-kit';
import { Manifest } from '../../../constructs/manifest';
import { toEnv } from './faults';
import type { PodSettings } from './pods';

// An engine in Git would be armed by each apply, or made anew and so run again once deleted. So a pod creates it.

export interface StarterProps {
  /** Of the starter, its account, the engine and the ChaosExperiment. */
  readonly metadata: { readonly name: string; readonly namespace: string; readonly labels: Record<string, string> };
  readonly engine: Fields;
  readonly pods: PodSettings;
}

/**
 * Replaces the engine, unless it is that of this run already. Deleting one makes the operator end its run.
 * The ChaosExperiment owns it, so that pruning the experiment ends its run too.
 */
const SCRIPT = String.raw`set -eu
last=$(kubectl get chaosengine "$NAME" --ignore-not-found -o 'jsonpath={.metadata.annotations.hookless\.dev/run}')
if [ "$last" = "$RUN" ]; then
  echo "run $RUN has been started before"
  exit 0
fi
uid=$(kubectl get chaosexperiment "$NAME" -o 'jsonpath={.metadata.uid}')
echo "waiting for the chaos-operator to clear away any earlier run"
kubectl delete chaosengine "$NAME" --ignore-not-found --timeout=5m
kubectl create -f - <<END
{
  "apiVersion": "litmuschaos.io/v1alpha1",
  "kind": "ChaosEngine",
  "metadata": {
    "name": "$NAME",
    "annotations": { "hookless.dev/run": "$RUN" },
    "ownerReferences": [
      { "apiVersion": "litmuschaos.io/v1alpha1", "kind": "ChaosExperiment", "name": "$NAME", "uid": "$uid" }
    ]
  },
  "spec": $ENGINE
}
END
`;

/** A Job that starts the run with this id, unless an earlier Job has. */
export function addJob(scope: Construct, props: StarterProps, run: string): Construct {
  return new Manifest<IJob>(scope, 'job', {
    apiVersion: 'batch/v1',
    kind: 'Job',
    // It has no deadline or limit, since a failed Job would hold its wave even after the cause is gone.
    metadata: { ...props.metadata, annotations: { 'hookless.dev/ignore': 'job-deadline' } },
    spec: { backoffLimit: 1_000_000, template: podTemplateOf(props, { name: 'RUN', value: run }) },
  });
}

/** A CronJob whose every Job starts a run. */
export function addCronJob(
  scope: Construct,
  props: StarterProps,
  { schedule, timeZone, suspend }: { schedule: string; timeZone?: string; suspend?: boolean },
): Construct {
  const run = { name: 'RUN', valueFrom: { fieldRef: { fieldPath: "metadata.labels['job-name']" } } };
  return new Manifest<ICronJob>(scope, 'cron-job', {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: props.metadata,
    spec: {
      schedule,
      timeZone,
      // Never `false`, which would make each sync undo a suspension made in the cluster.
      suspend: suspend || undefined,
      concurrencyPolicy: 'Forbid',
      // The two deadlines drop a late run, which would come when nobody expects it.
      startingDeadlineSeconds: 300,
      jobTemplate: {
        metadata: { labels: props.metadata.labels },
        spec: { activeDeadlineSeconds: 600, template: podTemplateOf(props, run) },
      },
    },
  });
}

function podTemplateOf({ metadata, engine, pods }: StarterProps, run: IEnvVar): IPodTemplateSpec {
  return {
    metadata: { labels: metadata.labels, annotations: pods.annotations },
    spec: {
      serviceAccountName: metadata.name,
      restartPolicy: 'OnFailure',
      nodeSelector: pods.nodeSelector,
      tolerations: pods.tolerations,
      securityContext: pods.podSecurityContext,
      containers: [
        {
          name: 'start',
          image: pods.image,
          imagePullPolicy: pods.imagePullPolicy,
          command: ['sh', '-c', SCRIPT],
          env: [run, ...toEnv({ NAME: metadata.name, ENGINE: JSON.stringify(engine, undefined, 2) })],
          resources: pods.resources,
          securityContext: pods.containerSecurityContext,
        },
      ],
    },
  };
}
