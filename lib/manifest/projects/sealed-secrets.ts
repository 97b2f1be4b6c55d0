import type { Project } from './model';

export const SEALED_SECRETS: Project = {
  name: 'Sealed Secrets',
  // No readiness: a controller with `--update-status=false` never writes its condition.
  kinds: [{ group: 'bitnami.com', kind: 'SealedSecret', makes: [{ kind: 'Secret' }], holdsData: false }],
};
