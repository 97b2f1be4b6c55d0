import { configSize } from './config-size';
import { duplicate } from './duplicate';
import { fileMode } from './file-mode';
import { hook } from './hook';
import { invalidName } from './invalid-name';
import { jobTtl } from './job-ttl';
import { missingKey } from './missing-key';
import { missingReference } from './missing-reference';
import { notText } from './not-text';
import { pathSelector } from './path-selector';
import type { Rule } from './rule';
import { secretValues } from './secret-values';
import { unsafeText } from './unsafe-text';

/** The rules that guard synth. They see objects under the names that the user wrote. */
export const SYNTH_RULES: readonly Rule[] = [
  hook, missingReference, missingKey, duplicate, invalidName, secretValues, jobTtl, configSize, unsafeText, notText, fileMode, pathSelector,
];
