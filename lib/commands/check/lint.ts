import type { Problem } from '../../base/problems';
import { Catalog } from '../../manifest/catalog';
import { compareText } from '../../manifest/kinds';
import { describe, formatPath } from '../../manifest/object';
import { factsAnnotator } from '../../manifest/projects/added';
import type { KindFacts } from '../../manifest/projects/model';
import { checkKindSpelling } from '../../manifest/projects/spelling';
import { usualNamespace } from '../../manifest/usual';
import { ALL_RULES } from '../../rules';
import type { CheckContext } from '../../rules/rule';
import { type RuleFinding, runRules } from '../../rules/run';
import { applyScope } from '../../synth/scope';
import type { Application } from '../../workspace/applications';
import type { EditedManifest } from '../../workspace/kustomization';
import type { Reading } from '../../workspace/manifest-folder';
import { withDoubts } from './doubts';

/** One finding of `hookless check`, as its JSON has it. */
export interface Result {
  readonly rule: string;
  readonly severity: 'error' | 'warning' | 'note';
  readonly file: string;
  readonly line?: number;
  /** Such as `Job shop/migrate`. */
  readonly object?: string;
  /** Such as `spec.template.spec.volumes[0].configMap.name`. */
  readonly field?: string;
  readonly message: string;
  readonly fix: string;
}

export interface LintOptions {
  /** For objects that name none. The default is the one that the others name most. */
  readonly namespace?: string;
  /** Ids of rules that are switched off. */
  readonly ignore?: readonly string[];
  /** Entries for other operators' kinds. */
  readonly kinds?: readonly KindFacts[];
}

const SEVERITIES = ['error', 'warning', 'note'];
const RULE_IDS = ALL_RULES.map(({ id }) => id);

/** Every finding: errors first, and among them those that stop an install. */
export function lint(
  { applications, problems, charts }: Reading,
  { namespace, ignore, kinds }: LintOptions = {},
): Result[] {
  if (kinds)
    checkKindSpelling(
      kinds,
      applications.flatMap(({ manifests }) => manifests),
    );
  const contexts = applications.map((application) => contextOf(scoped(application, namespace, kinds)));
  const whole = contexts.length > 1 ? contextOf(contexts.flatMap(({ subjects }) => subjects)) : undefined;

  // Overlays share the files of their base, whose faults count once.
  const results = new Map<string, Result>();
  for (const [index, context] of contexts.entries()) {
    const { variables, isUnapplied } = applications[index];
    for (const finding of runRules(ALL_RULES, { ...context, whole, variables }, ignore)) {
      const key = faultKey(finding);
      const result = resultOf(withDoubts(finding, isUnapplied));
      const known = results.get(key);
      if (!known || SEVERITIES.indexOf(result.severity) < SEVERITIES.indexOf(known.severity)) results.set(key, result);
    }
  }
  const found = [...results.values()].sort(compareResults);
  const skipped = applications.length > 0 ? charts.map(chartResult) : [];
  return [...problems.map(unreadableResult), ...found, ...skipped];
}

/** A field names a fault, where there is one. A message would not do: it has the namespace, which overlays change. */
function faultKey({ subject, path = [], rule, message }: RuleFinding): string {
  const { object, place } = subject;
  // One reference can lack several keys.
  const isNamedByField = path.length > 0 && rule !== 'missing-key';
  return [place, object.kind, object.metadata.name, rule, formatPath(path), isNamedByField ? '' : message].join('\0');
}

function resultOf({ subject, path = [], rule, severity, message, fix }: RuleFinding<EditedManifest>): Result {
  return {
    rule,
    severity,
    file: subject.file,
    line: subject.lineOf(path),
    object: describe(subject.object),
    field: formatPath(path) || undefined,
    message,
    fix,
  };
}

function compareResults(a: Result, b: Result): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    RULE_IDS.indexOf(a.rule) - RULE_IDS.indexOf(b.rule) ||
    compareText(a.file, b.file) ||
    Number(a.line) - Number(b.line)
  );
}

function contextOf(subjects: readonly EditedManifest[]): CheckContext<EditedManifest> {
  return { subjects, catalog: new Catalog(subjects), closed: false };
}

function scoped({ manifests }: Application, given: string | undefined, kinds?: readonly KindFacts[]): EditedManifest[] {
  const annotate = factsAnnotator(kinds);
  const namespace = given ?? usualNamespace(manifests.map(({ object }) => object));
  return applyScope(
    manifests.map((manifest) => ({ ...manifest, object: annotate(manifest.object), release: '' })),
    [{ name: '', place: '', namespace }],
  );
}

function unreadableResult({ place, message, fix }: Problem): Result {
  const [, file = place, line] = /^(.*):(\d+)$/s.exec(place) ?? [];
  return {
    rule: 'unreadable',
    severity: 'error',
    file,
    line: line === undefined ? undefined : Number(line),
    message,
    fix,
  };
}

function chartResult(file: string): Result {
  return {
    rule: 'unreadable',
    severity: 'note',
    file,
    message: 'this folder is a Helm chart, and was not checked',
    fix: 'pipe the output of `helm template` to "-"',
  };
}
