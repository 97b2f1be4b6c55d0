# Every component of the stack.
global:
  runAsNonRoot: true
  postgresql:
    auth: { existingSecret: database }
storage:
  accessModes: [ReadWriteMany]
puppetserver:
  puppeturl: https://git.example.com/control.git
  customentrypoints:
    enabled: true
    configmaps:
      greet.sh: |
        #!/bin/bash
        echo "starting"
  masters:
    resources:
      requests: { cpu: 500m, memory: 2Gi }
    multiMasters:
      enabled: true
      manualScaling: { masters: 2 }
    podDisruptionBudget: { enabled: true }
    networkPolicy: { enabled: true }
    ingress: { enabled: true, hosts: [puppet-ca.example.com] }
    backup:
      enabled: true
      restic: { repository: s3:s3.example.com/ca, existingSecret: restic }
  compilers:
    enabled: true
    kind: Deployment
    resources:
      requests: { cpu: 2, memory: 4Gi }
    autoScaling: { enabled: true, minCompilers: 2, maxCompilers: 6 }
    podDisruptionBudget: { enabled: true }
    networkPolicy: { enabled: true }
r10k:
  asSidecar: false
  code:
    viaHttps:
      credentials: { existingSecret: netrc }
hiera:
  hieradataurl: https://git.example.com/hiera.git
  eyaml: { existingSecret: eyaml }
puppetdb:
  networkPolicy: { enabled: true }
puppetboard:
  enabled: true
metrics:
  prometheus:
    disableAPICheck: true
    puppetdb: { enabled: true }
    jmx: { enabled: true }
