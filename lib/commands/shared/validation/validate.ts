import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { HooklessError, type Problem, throwIfAny } from '../../../base/problems';
import { type Files, KUSTOMIZATION } from '../../../output/layout';
import { CONFIG_FILE, readConfig } from '../../../workspace/config';
import { displayPath, readIfPresent } from '../../../workspace/files';
import { PACKAGE_ROOT } from '../../../workspace/own-package';
import { progress } from '../../../workspace/progress';
import type { Io } from '../io';
import type { ValidationRequest, ValidationResult } from './model';
import { withScratchFolder } from '../../../workspace/scratch';

/** The bundle of runner.ts. Plugins are asynchronous and may print or exit, so they get a process of their own. */
const RUNNER = join(PACKAGE_ROOT, 'build', 'cli', 'run-validations.js');

export interface PendingOutput {
  readonly outdir: string;
  readonly files: Files;
}

/** Runs the validation plugins of cdk8s.yaml on a copy of the new output. It throws failures and returns warnings. */
export function validateOutput(outputs: readonly PendingOutput[], root: string, io: Io): Problem[] {
  const { validations, pluginsDirectory } = readConfig(io.cwd);
  if (validations === undefined) return [];
  return withScratchFolder((scratch) => {
    const manifests = copyManifests(outputs, root, join(scratch, 'out'), io.cwd);
    const resultFile = join(scratch, 'result.json');
    const { errors, warnings } = runPlugins({ validations, pluginsDirectory, manifests, resultFile }, io);
    throwIfAny(errors);
    return warnings;
  });
}

function copyManifests(
  outputs: readonly PendingOutput[],
  root: string,
  copyRoot: string,
  cwd: string,
): Record<string, string> {
  const manifests: Record<string, string> = {};
  for (const { outdir, files } of outputs) {
    for (const [path, text] of files) {
      // A kustomization is no object of the cluster, and has no metadata for a plugin to read.
      if (!/\.ya?ml$/.test(path) || basename(path) === KUSTOMIZATION) continue;
      const copy = join(copyRoot, relative(root, outdir), path);
      mkdirSync(dirname(copy), { recursive: true });
      writeFileSync(copy, text);
      manifests[copy] = displayPath(join(outdir, path), cwd);
    }
  }
  return manifests;
}

function runPlugins(request: ValidationRequest, io: Io): ValidationResult {
  progress.clear();
  const child = spawnSync(process.execPath, [RUNNER], {
    cwd: io.cwd,
    env: io.env,
    input: JSON.stringify(request),
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  io.stderr((child.stdout ?? '') + (child.stderr ?? ''));
  const result = readIfPresent(request.resultFile);
  if (result) return JSON.parse(result) as ValidationResult;
  throw new HooklessError({
    place: `${CONFIG_FILE}: validations`,
    message: 'a plugin ended the process before all had reported',
    fix: 'see its output above; nothing was written',
  });
}
