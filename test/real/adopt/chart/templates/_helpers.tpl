{{- define "labels" -}}
{app.kubernetes.io/instance: {{ .Release.Name }}, app.kubernetes.io/managed-by: Helm, helm.sh/chart: notes-1.0.0}
{{- end }}

{{- define "pod" -}}
securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
{{- end }}

{{- define "container" -}}
image: "example.com/notes:1", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
{{- end }}
