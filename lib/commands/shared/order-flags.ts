import { type Command, InvalidArgumentError } from 'commander';

/** Objects as a flag names them. `name` may end in `*`. */
export interface ObjectPattern {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

export interface DependencyFlag {
  /** As the user wrote it. */
  readonly text: string;
  readonly from: ObjectPattern;
  readonly to: ObjectPattern;
}

/** What `addOrderFlags` declares. */
export interface OrderFlags {
  readonly addDependency?: readonly DependencyFlag[];
  readonly dropDependency?: readonly DependencyFlag[];
}

const PATTERN = /^([^/]+)\/(?:([^/]+)\/)?([^/]+)$/;

/** Declares the flags that change the order of a release's objects. */
export function addOrderFlags(command: Command): Command {
  return command
    .option('--add-dependency <kind/name=kind/name>', 'the first object waits until the second is ready', collect)
    .option('--drop-dependency <kind/name=kind/name>', 'do not infer that the first object needs the second', collect);
}

function collect(value: string, earlier: readonly DependencyFlag[] = []): DependencyFlag[] {
  return [...earlier, ...value.split(',').map((text) => parseDependency(text.trim()))];
}

function parseDependency(text: string): DependencyFlag {
  const ends = text.split('=').map(parsePattern);
  const [from, to] = ends;
  if (ends.length === 2 && from && to) return { text, from, to };
  throw new InvalidArgumentError(
    'Write KIND/NAME=KIND/NAME, such as Deployment/web=Job/migrate; either side may be KIND/NAMESPACE/NAME.',
  );
}

function parsePattern(text: string): ObjectPattern | undefined {
  const [, kind, namespace, name] = PATTERN.exec(text.trim()) ?? [];
  return name === undefined ? undefined : { kind, namespace, name };
}
