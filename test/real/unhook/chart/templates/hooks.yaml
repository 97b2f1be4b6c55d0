apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-data
  annotations:
    helm.sh/hook: pre-install
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
{{- range $name, $events := dict "migrate" "pre-install,pre-upgrade" "announce" "post-install,post-upgrade" "wipe" "pre-delete" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-{{ $name }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-weight: "5"
spec:
  ttlSecondsAfterFinished: 0
  template:
    metadata:
      labels: { app: {{ $name }} }
    spec:
      restartPolicy: Never
      {{- include "pod" $ }}
{{- end }}
