import { describe, type Identity, type KubeObject } from '../../../manifest/object';
import { type Commits, shortRevision } from '../commits';
import { type Finding, progressing, stuck } from '../finding';
import { type Examined, outdatedLines } from '../objects/examine';
import { withInstallWarning } from '../objects/install-jobs';

/** What an engine has fetched. */
export interface Fetched {
  /** Flux's source, or the Application. */
  readonly holder: Identity;
  readonly revision: string;
  /** The command that makes it fetch now, if there is one. */
  readonly refresh?: string;
}

/** Why an engine's revision does not give what the output has at these paths. */
export function otherRevision(
  { holder, revision, refresh }: Fetched,
  paths: readonly string[],
  commits: Commits,
  evidence: readonly string[],
): Finding {
  const position = `${describe(holder)} is at ${shortRevision(revision)}`;
  const thenWait = refresh ? `then wait or run \`${refresh}\`` : 'then wait';
  if (commits.isUncommitted(paths)) {
    return stuck('not-committed', holder, {
      message: `the output on disk has changes that are not committed; ${position}`,
      evidence,
      fix: 'commit and push the output',
    });
  }
  if (commits.compare(revision, paths) === 'unknown') {
    return progressing('source-differs', holder, {
      message: `${position}, which gives other objects than this output; git here cannot tell which is newer`,
      evidence,
      fix: `if yours is newer, push it, ${thenWait}; if not, pull`,
    });
  }
  if (commits.isBeforeHead(revision)) {
    return progressing('source-behind', holder, {
      message: `${position}, which is before your commit`,
      evidence,
      fix: `push or merge your commit to the branch that it follows, ${thenWait}`,
    });
  }
  return stuck('other-commit', holder, {
    message: `${position}, which has another output and is not in this checkout's history`,
    evidence,
    fix: 'pull if it is newer; merge your branch if it is not merged',
  });
}

/** The engine has applied this very output, and the objects have changed since. */
export function drift(objects: readonly Examined[], fix: string): Finding {
  const [{ entry }] = objects;
  const cause = stuck('drift', entry.object, {
    message: 'it was changed or deleted in the cluster after the output was applied',
    evidence: outdatedLines(objects),
    fix: withInstallWarning(fix, objects),
  });
  return { ...cause, entry };
}

export function reconciling(subject: KubeObject, message: string, evidence: readonly (string | undefined)[]): Finding {
  return progressing('reconciling', subject, {
    message,
    evidence,
    fix: 'wait; if nothing moves, check that the controller runs, and read its log',
  });
}
