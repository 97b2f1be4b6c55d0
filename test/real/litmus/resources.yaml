# One object of each kind, with the fields that the programs write. Every field must be stored.
apiVersion: litmuschaos.io/v1alpha1
kind: ChaosEngine
metadata: { name: kill-report }
spec:
  engineState: active
  chaosServiceAccount: litmus-admin
  appinfo: { appns: shop, applabel: app=report, appkind: job }
  experiments:
    - name: pod-delete
      spec:
        components:
          env: [{ name: TOTAL_CHAOS_DURATION, value: '30' }, { name: TOKEN, valueFrom: { secretKeyRef: { name: api, key: token } } }]
        probe:
          - name: queue-drains
            type: cmdProbe
            mode: Edge
            runProperties: { probeTimeout: 5s, interval: 2s, attempt: 3, initialDelaySeconds: 4, verbosity: info }
            cmdProbe/inputs:
              command: queue-length
              comparator: { type: int, criteria: '<=', value: '10' }
              source: { image: example.com/tools:1, tolerations: [{ key: chaos, operator: Exists }] }
status:
  engineStatus: initialized
  experiments: [{ name: pod-delete, status: Running, verdict: Awaited }]
---
apiVersion: litmuschaos.io/v1alpha1
kind: ChaosExperiment
metadata: { name: pod-delete }
description: { message: Removes pods. }
spec:
  definition:
    scope: Namespaced
    image: example.com/go-runner:1
    args: [-c, ./experiments -name pod-delete]
    env: [{ name: FORCE, value: 'true' }]
    permissions: [{ apiGroups: [''], resources: [pods], verbs: [delete] }]
    securityContext: { podSecurityContext: { runAsUser: 2000 } }
---
apiVersion: litmuschaos.io/v1alpha1
kind: ChaosResult
metadata: { name: kill-report-pod-delete }
spec: { engine: kill-report, experiment: pod-delete }
status:
  experimentStatus: { phase: Completed, verdict: Pass, probeSuccessPercentage: '100' }
---
apiVersion: eventtracker.litmuschaos.io/v1
kind: EventTrackerPolicy
metadata: { name: on-scale }
spec:
  condition_type: and
  conditions: [{ key: spec.replicas, operator: EqualTo, value: '3' }]
statuses: [{ resource: Deployment, resource_name: web, result: ConditionPassed, is_triggered: 'false', experiment_id: abc }]
---
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: { name: run }
spec: { entrypoint: main, templates: [{ name: main, container: { image: example.com/k8s:1 } }] }
status: { phase: Running }
---
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata: { name: nightly }
spec: { schedule: 0 2 * * *, workflowSpec: { entrypoint: main } }
status: { active: [] }
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: { name: steps }
spec: { entrypoint: main }
---
apiVersion: argoproj.io/v1alpha1
kind: ClusterWorkflowTemplate
metadata: { name: steps }
spec: { entrypoint: main }
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTaskSet
metadata: { name: run }
spec: { tasks: { one: { name: call } } }
status: { nodes: { one: { phase: Succeeded } } }
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTaskResult
metadata: { name: run-1 }
phase: Succeeded
outputs: { exitCode: '0', parameters: [{ name: verdict, value: Pass }] }
