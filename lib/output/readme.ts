import { groupBy } from '../collections';
import type { Expectation, SynthesizedRelease, Wave } from '../synth/model';
import { MARKDOWN_HEADER } from './layout';

/** What a reviewer or an operator needs to know of one release. */
export function releaseReadme(release: SynthesizedRelease): string {
  const { name, waves, expects } = release;
  const after = [...release.dependsOn.map((other) => `the release ${code(other)}`), ...release.flux?.dependsOn?.map((own) => `the Kustomization ${code(own.name)}`) ?? []];
  return MARKDOWN_HEADER + [
    `# ${name}`,
    '## Waves',
    `Each wave starts once the one before it is healthy.${after.length > 0 ? ` Under Flux, the first waits for ${after.join(', ')}.` : ''}`,
    table(['Wave', 'Kind', 'Objects'], waves.flatMap(waveRows)),
    '## What it expects to find',
    expects.length > 0 ? table(['Kind', 'Name', 'Keys'], expects.map(expectationRow)) : 'Nothing beyond Kubernetes itself.',
  ].join('\n\n') + '\n';
}

function waveRows({ number, resources }: Wave): string[][] {
  if (resources.length === 0) return [[String(number), '', 'empty; kept so that Flux deletes nothing']];
  return [...groupBy(resources, ({ object }) => object.kind)].map(([kind, members], index) => (
    [index === 0 ? String(number) : '', kind, members.map(({ object }) => code(object.metadata.name)).join(', ')]
  ));
}

function expectationRow({ kind, name, namespace, keys, optional }: Expectation): string[] {
  return [kind, code(namespace ? `${namespace}/${name}` : name) + (optional ? ' (optional)' : ''), keys.map(code).join(', ')];
}

function code(text: string): string {
  return `\`${text.replace(/[`\s]/g, ' ').replaceAll('|', '\\|')}\``;
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
