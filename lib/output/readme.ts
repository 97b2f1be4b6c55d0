import { groupBy } from '../base/collections';
import { isEncrypted } from '../manifest/sops';
import type { Expectation, SynthesizedRelease, Wave } from '../synth/model';
import { toMermaid } from './diagram/mermaid';
import { MARKDOWN_HEADER } from './layout';
import type { FluxSettings } from './settings';

/** What a reviewer or an operator needs to know of one release. */
export function releaseReadme(release: SynthesizedRelease, flux?: FluxSettings): string {
  const paragraphs = [`# ${release.name}`, '## Waves', orderSentence(release)];
  const hasObjects = release.waves.some(({ resources }) => resources.length > 0);
  if (hasObjects) paragraphs.push(`\`\`\`mermaid\n${toMermaid([release])}\`\`\``);
  paragraphs.push(table(['Wave', 'Kind', 'Objects'], release.waves.flatMap(waveRows)));

  const expects = [...release.expects.filter(({ likelyMaker }) => !likelyMaker), ...decryptionKey(release, flux)];
  paragraphs.push('## What it expects to find');
  if (expects.length === 0) paragraphs.push('Nothing beyond Kubernetes itself.');
  else paragraphs.push(table(['Kind', 'Name', 'Keys'], expects.map(expectationRow)));

  const guessed = release.expects.filter(({ likelyMaker }) => likelyMaker);
  if (guessed.length > 0) {
    paragraphs.push('## What the app seems to provide', 'Make one of these yourself only if it does not appear.');
    const rows = guessed.map((expectation) => [...expectationRow(expectation), code(expectation.likelyMaker ?? '')]);
    paragraphs.push(table(['Kind', 'Name', 'Keys', 'From'], rows));
  }
  return `${MARKDOWN_HEADER}${paragraphs.join('\n\n')}\n`;
}

function orderSentence({ dependsOn, flux, waves }: SynthesizedRelease): string {
  const order = 'Each wave starts once the one before it is healthy.';
  const releases = dependsOn.map((name) => `the release ${code(name)}`);
  const kustomizations = (flux?.dependsOn ?? []).map(({ name }) => `the Kustomization ${code(name)}`);
  const awaited = [...releases, ...kustomizations];

  const waits = awaited.length > 0 ? [`the first waits for ${awaited.join(', ')}`] : [];
  for (const { number, waitsFor } of waves) {
    const others = waitsFor.map(({ release, wave }) => `wave ${wave} of ${code(release)}`);
    if (others.length > 0) waits.push(`wave ${number} waits for ${others.join(', ')}`);
  }
  return waits.length === 0 ? order : `${order} Under Flux, ${waits.join('; ')}.`;
}

function decryptionKey({ waves }: SynthesizedRelease, flux: FluxSettings | undefined): Expectation[] {
  const name = flux?.decryption.secretName;
  if (!flux || name === undefined) return [];
  const hasEncrypted = waves.some(({ resources }) => resources.some(({ object }) => isEncrypted(object)));
  return hasEncrypted ? [{ kind: 'Secret', name, namespace: flux.namespace, keys: [], optional: false }] : [];
}

function waveRows({ number, resources }: Wave): string[][] {
  if (resources.length === 0) return [[String(number), '', 'empty; kept so that Flux deletes nothing']];
  return [...groupBy(resources, ({ object }) => object.kind)].map(([kind, members], index) => [
    index === 0 ? String(number) : '',
    kind,
    members.map(({ object }) => code(object.metadata.name)).join(', '),
  ]);
}

function expectationRow({ kind, name, namespace, keys, optional }: Expectation): string[] {
  return [
    kind,
    code(namespace ? `${namespace}/${name}` : name) + (optional ? ' (optional)' : ''),
    keys.map(code).join(', '),
  ];
}

function code(text: string): string {
  return `\`${text.replace(/[`\s]/g, ' ').replaceAll('|', '\\|')}\``;
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
