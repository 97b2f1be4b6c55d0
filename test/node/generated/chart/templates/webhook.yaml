{{- $host := printf "%s-hook.%s.svc" .Release.Name .Release.Namespace }}
{{- $ca := genCA "ledger-ca" 3650 }}
{{- $certificate := genSignedCert $host nil (list $host) 365 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-hook
type: kubernetes.io/tls
data:
  tls.crt: {{ $certificate.Cert | b64enc }}
  tls.key: {{ $certificate.Key | b64enc }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-hook
spec:
  selector: { app: hook }
  ports: [{ port: 443, targetPort: 8443 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-hook
spec:
  selector: { matchLabels: { app: hook } }
  template:
    metadata: { labels: { app: hook } }
    spec:
      {{- include "pod" . | nindent 6 }}
      containers:
        - name: hook
          image: example.com/node:1
          {{- include "container" . | nindent 10 }}
          command:
            - node
            - --eval
            - |
              const [cert, key] = ['/tls/tls.crt', '/tls/tls.key'].map((path) => fs.readFileSync(path));
              https.createServer({ cert, key }, async (request, reply) => {
                const { apiVersion, kind, request: { uid } } = JSON.parse(Buffer.concat(await request.toArray()));
                const patch = btoa(JSON.stringify([{ op: 'add', path: '/metadata/labels/stamped', value: 'yes' }]));
                const response = { uid, allowed: true, patchType: 'JSONPatch', patch };
                reply.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response }));
              }).listen(8443);
          readinessProbe: { tcpSocket: { port: 8443 }, periodSeconds: 2 }
          volumeMounts: [{ name: tls, mountPath: /tls }]
      volumes:
        - { name: tls, secret: { secretName: {{ .Release.Name }}-hook } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}
webhooks:
  - name: stamp.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
    namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: {{ .Release.Namespace }} } }
    objectSelector: { matchLabels: { stamp: wanted } }
    rules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps] }]
    clientConfig:
      service: { name: {{ .Release.Name }}-hook, namespace: {{ .Release.Namespace }} }
      caBundle: {{ $ca.Cert | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-policy
  labels: { stamp: wanted }
data:
  currency: EUR
