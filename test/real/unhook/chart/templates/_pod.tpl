{{- define "pod" }}
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: main
          image: example.com/shop:{{ .Values.tag }}
          envFrom:
            - configMapRef: { name: {{ .Release.Name }}-settings }
            - secretRef: { name: {{ .Release.Name }}-login }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: {{ .Release.Name }}-data }
{{- end }}
