import { shorten } from '../base/text';
import { annotation, FLUX } from '../manifest/annotations';
import { dataKeys } from '../manifest/catalog';
import { isCrd, isFluxKustomization } from '../manifest/kinds';
import { describe, field, fieldsAt, formatPath, isKind, type KubeObject, listAt, stringAt } from '../manifest/object';
import { findScalars } from '../manifest/walk';
import type { CheckContext, FluxVariables, Rule } from './rule';

/** The second group is the start of a default, as in `${SIZE:=5Gi}`. */
const EXPRESSION = /\$\$|\$\{(\w*)(:?[=-])?/g;

/** What the input's own Kustomizations substitute. Undefined when it has some and none of them substitutes. */
function variablesOf({ subjects, catalog }: CheckContext): FluxVariables | undefined {
  const kustomizations = subjects.map(({ object }) => object).filter(isFluxKustomization);
  const hasPostBuild = kustomizations.some((object) => field(object, 'spec', 'postBuild'));
  if (kustomizations.length > 0 && !hasPostBuild) return undefined;

  const names = new Set<string>();
  const sources = new Set<KubeObject | undefined>();
  for (const kustomization of kustomizations) {
    const postBuild = field(kustomization, 'spec', 'postBuild');
    for (const name of Object.keys(fieldsAt(postBuild, 'substitute'))) names.add(name);
    for (const source of listAt(postBuild, 'substituteFrom')) {
      const kind = stringAt(source, 'kind') ?? '';
      const name = stringAt(source, 'name') ?? '';
      const namespace = kustomization.metadata.namespace ?? '';
      sources.add(catalog.resolve({ group: '', kind, namespace, name })?.subject.object);
    }
  }
  for (const source of sources) {
    if (source) for (const name of dataKeys(source)) names.add(name);
  }
  const open = [...sources].some((source) => source === undefined || source.kind === 'ExternalSecret');
  return { names, open };
}

/** The first expression in a value that Flux would change, though nobody meant it to. */
function unintendedExpression(value: unknown, variables: FluxVariables): string | undefined {
  if (typeof value !== 'string' || !value.includes('$')) return undefined;
  // Where the input substitutes on purpose, "$$" is the escape that it was meant to be, and a default is Flux's.
  const isMeant = substitutes(variables);
  for (const [, name, withDefault] of value.matchAll(EXPRESSION)) {
    if (name === undefined && !isMeant) return '$$';
    if (name === undefined || variables.names.has(name) || (withDefault && isMeant)) continue;
    return `\${${shorten(name, 60)}}`;
  }
  return undefined;
}

function substitutes({ open, names }: FluxVariables): boolean {
  return open || names.size > 0;
}

function optsOut(object: KubeObject): boolean {
  return [annotation(object, FLUX.substitute), stringAt(object.metadata.labels, FLUX.substitute)].includes('disabled');
}

const known = new WeakMap<CheckContext, FluxVariables | undefined>();

function variablesFor(context: CheckContext): FluxVariables | undefined {
  if (context.variables) return substitutes(context.variables) ? context.variables : undefined;
  const whole = context.whole ?? context;
  if (!known.has(whole)) known.set(whole, variablesOf(whole));
  const variables = known.get(whole);
  // Among several applications, the Kustomization that applies this one may be none of those in the input.
  return variables && context.whole && substitutes(variables) ? { ...variables, open: true } : variables;
}

export const fluxSubstitution: Rule = {
  id: 'flux-substitution',
  summary: 'Text with `${...}` or `$$`, which Flux rewrites as soon as its Kustomization substitutes any variable.',
  *check(context) {
    const variables = variablesFor(context);
    if (!variables) return;
    for (const subject of context.subjects) {
      const { object } = subject;
      if (optsOut(object)) continue;
      const found = findScalars(object, (value) => unintendedExpression(value, variables) !== undefined);
      // Generated CRDs quote Kubernetes' own "$$(VAR)" in their help text, where a change does no harm.
      const paths = found.filter((path) => !isCrd(object) || path.at(-1) !== 'description');
      if (paths.length === 0) continue;
      const expression = unintendedExpression(field(object, ...paths[0]), variables);
      const text = expression === undefined || isKind(object, 'Secret') ? 'text' : expression;
      const elsewhere = paths.length > 1 ? ` and in ${paths.length - 1} more` : '';
      yield {
        subject,
        path: paths[0],
        severity: variables.open ? 'note' : 'error',
        message:
          `${describe(object)} has ${text} at ${formatPath(paths[0])}${elsewhere}, ` +
          'which Flux blanks or rewrites when its Kustomization has postBuild variables',
        fix: `unless it is meant for Flux, annotate the object ${FLUX.substitute}: disabled`,
      };
    }
  },
};
