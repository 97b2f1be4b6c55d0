import type { Report } from '../base/report';
import { Catalog } from '../manifest/catalog';
import { DNS_LABEL, nameFault } from '../manifest/names';
import { describe, objectKey, parseKey } from '../manifest/object';
import { SYNTH_RULES } from '../rules';
import { jobDeadline, jobDeadlineUnderArgoCd } from '../rules/job-deadline';
import type { Subject } from '../rules/rule';
import { type RuleFinding, runRules, toProblem } from '../rules/run';
import { secretText } from '../rules/secret-text';
import { secretValues } from '../rules/secret-values';
import type { PlainObject, ReleaseInput, Resource, SynthInput } from './model';

/** `<release>-wave-99` becomes a label value. */
const RELEASE_NAME = { ...DNS_LABEL, max: 63 - '-wave-99'.length };

/** Runs every check that needs no lock, on the objects as the user named them. */
export function validate(
  input: SynthInput,
  releases: readonly ReleaseInput[],
  resources: readonly Resource[],
  report: Report,
): void {
  const { plainObjects = [], existing = [] } = input;
  checkReleaseNames(releases, report);
  checkNotInPlainCharts(resources, plainObjects, report);

  const catalog = new Catalog(resources, [...existing, ...plainObjects.map(({ key }) => parseKey(key))]);
  const context = { subjects: resources, catalog, closed: input.unknownReferences !== 'expect' };
  const rules = SYNTH_RULES.filter((rule) => rule !== jobDeadline);
  addFindings(runRules(rules, context, input.ignoreRules), report);
}

/** The check that is only for the Jobs in the output, which the lock decides. */
export function checkDeadlines(input: SynthInput, subjects: readonly Resource[], report: Report): void {
  if (!input.argoCdWaits) return;
  const context = { subjects, catalog: new Catalog<Resource>([]), closed: true };
  addFindings(runRules([jobDeadlineUnderArgoCd], context, input.ignoreRules), report);
}

/** Plain charts pass through as they are, but are committed like the rest: only the rules on secrets apply. */
export function checkPlainObjects(subjects: readonly Subject[], report: Report): void {
  const catalog = new Catalog<Subject>([]);
  // The user's own Kustomization applies them, and may fill a Secret's `${variable}`.
  addFindings(runRules([secretValues], { subjects, catalog, closed: false }), report);
  addFindings(runRules([secretText], { subjects, catalog, closed: true }), report);
}

function addFindings(findings: readonly RuleFinding[], report: Report): void {
  for (const finding of findings) {
    if (finding.severity === 'error') report.errors.push(toProblem(finding));
    if (finding.severity === 'warning') report.warnings.push(toProblem(finding));
  }
}

function checkReleaseNames(releases: readonly ReleaseInput[], { errors }: Report): void {
  const places = new Map<string, string>();
  for (const { name, place } of releases) {
    const fault = nameFault(name, RELEASE_NAME);
    if (fault) {
      errors.push({ place, message: `the release name ${fault.message}`, fix: fault.fix, rule: 'invalid-name' });
    }
    const other = places.get(name);
    if (other !== undefined) {
      const message = `the release name "${name}" is taken by ${other}`;
      errors.push({ place, message, fix: 'rename one', rule: 'duplicate' });
    }
    places.set(name, place);
  }
}

function checkNotInPlainCharts(resources: readonly Resource[], plain: readonly PlainObject[], report: Report): void {
  if (plain.length === 0) return;
  const places = new Map(plain.map(({ key, place }) => [key, place]));
  for (const { object, place } of resources) {
    const other = places.get(objectKey(object));
    if (other === undefined) continue;
    const message = `${describe(object)} is also defined at ${other}`;
    report.errors.push({ place, message, fix: 'remove one', rule: 'duplicate' });
  }
}
