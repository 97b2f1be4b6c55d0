INFRA_NAME: bench
LITMUS_URL: https://chaos.example.com
LITMUS_ENVIRONMENT_ID: bench
useExistingHookSecret: true
