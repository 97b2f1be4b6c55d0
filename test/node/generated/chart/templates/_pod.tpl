{{- define "pod" -}}
terminationGracePeriodSeconds: 1
securityContext: { runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: { type: RuntimeDefault } }
{{- end }}

{{- define "container" -}}
imagePullPolicy: IfNotPresent
securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
{{- end }}

{{- define "client" -}}
image: example.com/ledger:{{ .Values.tag }}
{{ include "container" . }}
env:
  - name: DATABASE_URL
    valueFrom: { secretKeyRef: { name: {{ .Release.Name }}-web, key: url } }
{{- end }}
