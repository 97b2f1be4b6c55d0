import { resolve } from 'node:path';
import { printableJson } from '../../base/text';
import { hasApp } from '../../workspace/config';
import { readNamedText } from '../../workspace/input';
import { namedVersions } from '../../workspace/read-output';
import { type Io, printWarnings, usesColor } from '../shared/io';
import { accept, acceptedIn, checkAcceptances } from './accept';
import { type BaseFlags, planAgainstBase } from './against-base';
import { lateProtections } from './dangers/late-protection';
import type { Plan } from './model';
import { makePlan } from './plan';
import { toMarkdown } from './report/markdown';
import { toText } from './report/text';

export interface PlanFlags extends BaseFlags {
  readonly from?: string;
  readonly to?: string;
  readonly format: 'text' | 'markdown' | 'json';
  readonly color?: boolean;
  readonly verbose?: boolean;
  readonly accept?: readonly string[];
  readonly acceptFrom?: string;
}

/** Raised when a field of the JSON changes its meaning or goes. */
const JSON_FORMAT = 1;

export function plan(flags: PlanFlags, io: Io): void {
  const ids = acceptedIds(flags, io);
  checkAcceptances(ids);
  const found = findPlan(flags, io);
  const { dangers, warnings } = accept(found.dangers, ids);

  printWarnings(io, warnings);
  io.stdout(formatPlan({ ...found, dangers }, flags, io));
  if (dangers.some(({ accepted }) => !accepted)) io.exitCode = 1;
}

function acceptedIds({ accept: ids = [], acceptFrom }: PlanFlags, io: Io): readonly string[] {
  if (acceptFrom === undefined) return ids;
  return [...ids, ...acceptedIn(readNamedText(acceptFrom, io))];
}

function findPlan(flags: PlanFlags, io: Io): Plan {
  if (flags.from === undefined || flags.to === undefined) return planAgainstBase(flags, io);
  const { from, to } = namedVersions(flags.from, flags.to, io.cwd);
  const found = makePlan(from, to, { cluster: flags.cluster });
  const late = lateProtections(found, [], lockFolderOf(resolve(io.cwd, flags.to)));
  return { ...found, dangers: [...late, ...found.dangers] };
}

/** Where an app's folder or an output folder has its lock, unless the app sets another place. */
function lockFolderOf(folder: string): string {
  return hasApp(folder) ? folder : resolve(folder, '..', 'hookless-lock');
}

function formatPlan(result: Plan, flags: PlanFlags, io: Io): string {
  if (flags.format === 'json') return printableJson({ format: JSON_FORMAT, ...result });
  if (flags.format === 'markdown') return toMarkdown(result, flags.verbose);
  return toText(result, usesColor(io, flags.color), flags.verbose);
}
