{{- $password := randAlphaNum 24 }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-db
data:
  password: {{ $password | b64enc }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-web
stringData:
  url: postgres://ledger:{{ $password }}@{{ .Release.Name }}-db:5432/ledger?connect_timeout={{ .Values.connectTimeout }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-db
spec:
  selector: { app: db }
  ports: [{ port: 5432 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-db
spec:
  serviceName: {{ .Release.Name }}-db
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      {{- include "pod" . | nindent 6 }}
      containers:
        - name: postgres
          image: example.com/postgres:1
          {{- include "container" . | nindent 10 }}
          env:
            - { name: PGDATA, value: /data/postgres }
            - { name: POSTGRES_USER, value: ledger }
            - name: POSTGRES_PASSWORD
              valueFrom: { secretKeyRef: { name: {{ .Release.Name }}-db, key: password } }
          readinessProbe: { tcpSocket: { port: 5432 }, periodSeconds: 2 }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: run, mountPath: /var/run/postgresql }
      volumes: [{ name: run, emptyDir: {} }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
