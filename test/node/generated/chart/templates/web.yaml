apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  annotations:
    helm.sh/hook: post-install,pre-upgrade
spec:
  template:
    metadata: { labels: { app: migrate } }
    spec:
      {{- include "pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          {{- include "client" . | nindent 10 }}
          command:
            - sh
            - -ec
            - |
              until pg_isready --dbname "$DATABASE_URL"; do sleep 3; done
              psql "$DATABASE_URL" -c "create table if not exists migrations (tag text); insert into migrations values ('{{ .Values.tag }}')"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      {{- include "pod" . | nindent 6 }}
      containers:
        - name: web
          {{- include "client" . | nindent 10 }}
          command: [sleep, "86400"]
