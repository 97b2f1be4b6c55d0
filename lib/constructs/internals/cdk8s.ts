// What we assume of cdk8s beyond its documented API. test/constructs/internals/cdk8s.test.ts has a test for each.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, resolve } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { listFiles } from '../../workspace/files';
import { withScratchFolder } from '../../workspace/scratch';

/** The resolvers that every App has. They leave plain data alone. */
const STOCK_RESOLVERS = 3;

/** The one file that an App may write which holds no objects. */
export const CONSTRUCT_METADATA_FILE = 'construct-metadata.json';

/** Whether the user has given the app a resolver, which may replace any value. */
export function hasCustomResolvers(construct: IConstruct): boolean {
  return App.of(construct).resolvers.length !== STOCK_RESOLVERS;
}

/** Whether cdk8s would replace the value: a `Lazy`, an `IntOrString`, a token, or an instance of any other class. */
export function needsResolving(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  const isInstance = prototype !== null && Object.getPrototypeOf(prototype) !== null;
  return isInstance || typeof (value as { resolve?: unknown }).resolve === 'function';
}

/** The first step of `ApiObject.toJson`: it runs the app's resolvers, and leaves `null` in place. */
export function runResolvers(data: object, object: ApiObject): unknown {
  return resolve([], data, object);
}

/** Whether `ApiObject.toJson` sorts keys. */
export function sortsKeys(): boolean {
  return !process.env.CDK8S_DISABLE_SORT;
}

/** Calls back whenever a stock App starts to write, since it validates every construct before it renders any. */
export function beforeRendering(construct: IConstruct, callback: () => void): void {
  construct.node.addValidation({
    validate: () => {
      callback();
      return [];
    },
  });
}

/** Whether a dependency is one of the pairs of objects that a stock App adds for a wider one. */
export function isExpandedDependency(
  source: IConstruct,
  target: IConstruct,
  dependencies: ReadonlyMap<IConstruct, readonly IConstruct[]>,
): boolean {
  if (!(source instanceof ApiObject && target instanceof ApiObject)) return false;
  const aroundTarget = new Set(target.node.scopes);
  return source.node.scopes.some((scope) =>
    dependencies.get(scope)?.some((other) => aroundTarget.has(other) && (scope !== source || other !== target)),
  );
}

/**
 * The files that a stock App would write without the hidden constructs, by path.
 * cdk8s keeps its file names and their order private, so the real thing runs, in a scratch folder.
 */
export function stockSynth(app: App, hidden: readonly IConstruct[]): Map<string, string> {
  return withScratchFolder((scratch) => stockSynthTo(scratch, app, hidden));
}

function stockSynthTo(scratch: string, app: App, hidden: readonly IConstruct[]): Map<string, string> {
  const { outdir } = app;
  const hiddenSet = new Set(hidden);
  const parents = new Set(hidden.map(({ node }) => (node.scope as IConstruct).node));
  try {
    Object.assign(app, { outdir: scratch });
    for (const node of parents) {
      const visible = node.children.filter((child) => !hiddenSet.has(child));
      Object.defineProperty(node, 'children', { value: visible, configurable: true });
    }
    App.prototype.synth.call(app);
    const paths = listFiles(scratch).sort();
    return new Map(paths.map((path) => [path, readFileSync(join(scratch, path), 'utf8')]));
  } finally {
    Object.assign(app, { outdir });
    for (const node of parents) Reflect.deleteProperty(node, 'children');
  }
}
