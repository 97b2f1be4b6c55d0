import { appliesOnce } from './applies-once';
import { chaosRerun } from './chaos-rerun';
import { claimOrder } from './claim-order';
import { configSize } from './config-size';
import { duplicate } from './duplicate';
import { fileMode } from './file-mode';
import { fluxSubstitution } from './flux-substitution';
import { hook } from './hook';
import { hookNeeds } from './hook-needs';
import { invalidName } from './invalid-name';
import { jobDeadline } from './job-deadline';
import { jobRerun } from './job-rerun';
import { jobTtl } from './job-ttl';
import { jobUpdate } from './job-update';
import { laterWave } from './later-wave';
import { missingKey } from './missing-key';
import { missingReference } from './missing-reference';
import { notText } from './not-text';
import { pathSelector } from './path-selector';
import { placeholder } from './placeholder';
import { removedApi } from './removed-api';
import type { Rule } from './rule';
import { secretText } from './secret-text';
import { secretValues } from './secret-values';
import { unsafeText } from './unsafe-text';
import { wiringClash } from './wiring-clash';

/** The rules that guard synth. They see objects under the names that the user wrote. */
export const SYNTH_RULES: readonly Rule[] = [
  hook,
  missingReference,
  missingKey,
  duplicate,
  invalidName,
  secretValues,
  secretText,
  jobTtl,
  jobDeadline,
  chaosRerun,
  configSize,
  unsafeText,
  notText,
  fileMode,
  appliesOnce,
  pathSelector,
  removedApi,
];

/** Every rule. The ones beyond synth's find in finished manifests what synth avoids by the way it builds them. */
export const ALL_RULES: readonly Rule[] = [
  hookNeeds,
  placeholder,
  laterWave,
  claimOrder,
  jobUpdate,
  jobRerun,
  fluxSubstitution,
  wiringClash,
  ...SYNTH_RULES,
];
