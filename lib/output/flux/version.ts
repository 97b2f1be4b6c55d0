import type { Problem } from '../../base/problems';

/** As `flux version` or an image's tag has it: `2.7`, `v2.7.5`, `2.8.0-rc.1`. The Flux Operator's `2.7.x` too. */
const VERSION = /^v?(\d+)\.(\d+)(?:\.(?:\d+|x)(?:[-+][\w.+-]+)?)?$/;

/** `healthCheckExprs` and `deletionPolicy` came with it. */
const OLDEST = { major: 2, minor: 5 };
const WITH_READY_EXPR = { major: 2, minor: 7 };

export function fluxVersionFault(version: string): Omit<Problem, 'place'> | undefined {
  if (!VERSION.test(version)) {
    return {
      message: `"${version}" is no version of Flux`,
      fix: 'give one such as "2.7", as `flux version` prints it',
    };
  }
  if (isAtLeast(version, OLDEST)) return undefined;
  return {
    message: `the wiring needs Flux 2.5 or later, not ${version}`,
    fix: "give the version of Flux's distribution, not that of one controller; upgrade Flux if it is older",
  };
}

/** Whether a dependency can have a condition of its own. */
export function hasReadyExpr(version: string | undefined): boolean {
  return version !== undefined && isAtLeast(version, WITH_READY_EXPR);
}

function isAtLeast(version: string, least: typeof OLDEST): boolean {
  const [, major, minor] = (VERSION.exec(version) ?? []).map(Number);
  return major > least.major || (major === least.major && minor >= least.minor);
}
