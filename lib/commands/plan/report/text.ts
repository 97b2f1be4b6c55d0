import { createColors } from 'picocolors';
import { printable } from '../../../base/text';
import { paintLines } from '../../shared/lines';
import type { Plan } from '../model';
import { clusterLines, clusterNoun, dangerSummary, detailFor, groupClusters, hasOpenDangers, summary } from './lines';

export function toText(plan: Plan, color: boolean, verbose = false): string {
  const detail = detailFor(plan, verbose);
  const { bold, dim, red, underline } = createColors(color);
  const out = [printable(`Plan from ${plan.from} to ${plan.to}`)];
  for (const { id, message, fix, accepted } of plan.dangers) {
    const heading = accepted ? dim(`accepted ${printable(id)}`) : red(bold(`DANGER ${printable(id)}`));
    out.push('', heading, `  ${printable(message)}`);
    if (!accepted) out.push(`  fix: ${printable(fix)}`);
  }
  for (const { names, plan: cluster } of groupClusters(plan.clusters)) {
    const heading = printable(`${clusterNoun(names)} ${names.join(', ')}`);
    if (names.length > 0) out.push('', underline(bold(heading)));
    out.push(paintLines(clusterLines(cluster, detail), color).join('\n'));
  }
  out.push(
    '',
    summary(plan, (text) => `"${printable(text)}"`),
  );
  if (hasOpenDangers(plan)) out.push(red(`${dangerSummary(plan)}. To go ahead with one, pass --accept and its id.`));
  return `${out.join('\n')}\n`;
}
