import type { Problem } from '../../base/problems';
import { Catalog } from '../../manifest/catalog';
import { compareText } from '../../manifest/kinds';
import { describe, formatPath } from '../../manifest/object';
import { factsAnnotator } from '../../manifest/projects/added';
import type { KindFacts } from '../../manifest/projects/model';
import type { ReadManifest } from '../../manifest/read/manifests';
import { usualNamespace } from '../../manifest/usual';
import { ALL_RULES } from '../../rules';
import type { CheckContext } from '../../rules/rule';
import { type RuleFinding, runRules } from '../../rules/run';
import { applyScope } from '../../synth/scope';
import type { Application, Reading } from '../../workspace/manifest-folder';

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
  const contexts = applications.map((application) => contextOf(scoped(application, namespace, kinds)));
  const whole = contexts.length > 1 ? contextOf(contexts.flatMap(({ subjects }) => subjects)) : undefined;

  // Overlays share the files of their base, whose faults count once.
  const results = new Map<string, Result>();
  for (const context of contexts) {
    for (const finding of runRules(ALL_RULES, { ...context, whole }, ignore)) {
      const key = faultKey(finding);
      if (!results.has(key)) results.set(key, resultOf(finding));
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

function resultOf({ subject, path = [], rule, severity, message, fix }: RuleFinding<ReadManifest>): Result {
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

function contextOf(subjects: readonly ReadManifest[]): CheckContext<ReadManifest> {
  return { subjects, catalog: new Catalog(subjects), closed: false };
}

function scoped(application: Application, given: string | undefined, kinds?: readonly KindFacts[]): ReadManifest[] {
  const annotate = factsAnnotator(kinds);
  const namespace = given ?? usualNamespace(application.map(({ object }) => object));
  return applyScope(
    application.map((manifest) => ({ ...manifest, object: annotate(manifest.object), release: '' })),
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
