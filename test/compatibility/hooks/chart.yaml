# shop/ is what the first release made of this, with `unhook -n shop --revision '*' --output-dir shop`. It never changes.
apiVersion: v1
kind: ConfigMap
metadata: { name: env }
data: { TZ: UTC }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: read-from-the-api }
data: { plugins: one }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: web }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: web }
subjects: [{ kind: ServiceAccount, name: default, namespace: shop }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: web }
rules: [{ apiGroups: [''], resources: [configmaps], verbs: [get] }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: main, image: example.com/web:1 }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: restore, annotations: { helm.sh/hook: post-install } }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: example.com/tools:1, envFrom: [{ configMapRef: { name: env } }] }]
---
apiVersion: v1
kind: Pod
metadata: { name: backup, annotations: { helm.sh/hook: pre-upgrade, mesh: 'off' } }
spec:
  restartPolicy: Never
  containers: [{ name: main, image: example.com/tools:1 }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: migrate, annotations: { helm.sh/hook: 'pre-install,pre-upgrade' } }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: example.com/web:1, envFrom: [{ configMapRef: { name: env } }] }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: verify, annotations: { argocd.argoproj.io/hook: PostSync } }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: example.com/tools:1, args: [job/migrate] }]
