// The words that the props' types allow, for checks at run time.

export const SCOPES = ['cluster', 'namespace'] as const;
export const EXECUTORS = ['k8sapi', 'emissary', 'pns', 'kubelet', 'docker'] as const;
export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export const SERVICE_TYPES = ['ClusterIP', 'NodePort', 'LoadBalancer'] as const;
export const PULL_POLICIES = ['Always', 'IfNotPresent', 'Never'] as const;
