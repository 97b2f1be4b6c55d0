import type { Problem } from '../base/problems';

/** The commands that refuse to choose among clusters. */
const ONE_CLUSTER_COMMAND = /\bhookless (?:revisions (?:rollback|diff)|graph)\b/g;

/** A problem of one cluster's app, with the cluster in its place and in the commands that it suggests. */
export function inCluster(problem: Problem, cluster: string | undefined): Problem {
  if (!cluster) return problem;
  const withFlag = (text: string): string => text.replace(ONE_CLUSTER_COMMAND, `$& --cluster ${cluster}`);
  return {
    ...problem,
    place: `${cluster}: ${problem.place}`,
    message: withFlag(problem.message),
    fix: withFlag(problem.fix),
  };
}
