// How kustomize-controller reads CEL and `dependsOn`, for its stand-in and for the model in the property tests.
import { celEnv, celError, type CelInput, parse, plan } from '@bufbuild/cel';

const ENV = celEnv();
const programs = new Map<string, (variables: Record<string, CelInput>) => unknown>();

/** Flux fails on `has(status.x)` while an object has no status, where the library would answer false. */
const ABSENT = { spec: celError('no such attribute: spec'), status: celError('no such attribute: status') };

/** Throws if the expression does not parse. */
function programOf(expression: string) {
  if (!programs.has(expression)) programs.set(expression, plan(ENV, parse(expression)));
  return programs.get(expression)!;
}

/** Undefined if the evaluation fails, as on a missing field, or gives no boolean. Flux then keeps waiting. */
export function evaluate(expression: string, variables: object): boolean | undefined {
  const result = programOf(expression)({ ...ABSENT, ...variables });
  return typeof result === 'boolean' ? result : undefined;
}

/** Why Flux gives up on a Kustomization's spec, if it does. It then marks it Stalled, and its generation as observed. */
export function specFault({ healthCheckExprs = [], dependsOn = [] }: any): string | undefined {
  const kinds = healthCheckExprs.map(({ apiVersion, kind }) => `${apiVersion.replace(/[^/]*$/, '')}${kind}`);
  if (new Set(kinds).size < kinds.length) return 'two health checks are for one kind';
  const expressions: (string | undefined)[] = [
    ...healthCheckExprs.flatMap(({ current = '', inProgress, failed }) => [current, inProgress, failed]),
    ...dependsOn.map(({ readyExpr }) => readyExpr),
  ];
  for (const expression of expressions.filter((each) => each !== undefined)) {
    try {
      programOf(expression);
    } catch (error) {
      return `${expression} is no CEL: ${(error as Error).message}`;
    }
  }
  return undefined;
}

/** The name of the first dependency that holds a Kustomization back from this revision. */
export function blockingDependency(
  self: any,
  revision: string,
  find: (namespace: string, name: string) => any,
): string | undefined {
  for (const { name, namespace = self.metadata.namespace, readyExpr } of self.spec.dependsOn ?? []) {
    const dep = find(namespace, name);
    if (!dep) return name;
    const isMet = readyExpr ? evaluate(readyExpr, { self, dep }) : isReadyAt(dep, revision);
    if (!isMet) return name;
  }
  return undefined;
}

export function isReadyAt({ metadata, status }: any, revision: string): boolean {
  return (
    isReady({ status }) && status.observedGeneration === metadata.generation && status.lastAppliedRevision === revision
  );
}

export function isReady({ status }: any): boolean {
  return status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? false;
}
