apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uploads
  labels: {{ include "labels" . }}
  annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: "-1"}
spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
{{- range $name, $event := dict "prepare" "pre-install" "erase" "pre-delete" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{ include "labels" $ }}
  annotations: {helm.sh/hook: {{ $event }}}
spec:
  template:
    spec:
      {{ include "pod" $ }}
      restartPolicy: Never
      containers: [{name: {{ $name }}, {{ include "container" $ }}}]
      volumes: [{name: uploads, persistentVolumeClaim: {claimName: uploads}}]
{{- end }}
