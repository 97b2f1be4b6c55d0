apiVersion: v1
kind: Secret
metadata: {name: session, labels: {{ include "labels" . }}}
stringData: {key: {{ randAlpha 16 }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, labels: {{ include "labels" . }}}
data: {text: old}
---
apiVersion: v1
kind: Service
metadata: {name: web, labels: {{ include "labels" . }}}
spec: {selector: {app: web}, ports: [{name: http, port: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: db, labels: {{ include "labels" . }}}
spec: {selector: {app: db}, ports: [{name: sql, port: 5432}, {name: debug, port: 9000}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web, labels: {{ include "labels" . }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {{ include "labels" . }}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      {{ include "pod" . }}
      initContainers: [{name: old-init, {{ include "container" . }}}]
      containers: [{name: old-web, envFrom: [{configMapRef: {name: settings}}], {{ include "container" . }}}]
      volumes: [{name: uploads, persistentVolumeClaim: {claimName: uploads}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, labels: {{ include "labels" . }}}
spec:
  selector: {matchLabels: {role: worker}}
  template:
    metadata: {labels: {role: worker}}
    spec:
      {{ include "pod" . }}
      containers: [{name: old-worker, {{ include "container" . }}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, labels: {{ include "labels" . }}}
spec:
  serviceName: db
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      {{ include "pod" . }}
      containers: [{name: old-db, {{ include "container" . }}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
