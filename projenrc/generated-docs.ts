import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { limitsTable } from '../lib/base/limits';
import { CHARTS } from '../lib/charts';
import { SECRET_KEYS } from '../lib/charts/litmus-agent/registrar/contract';
import { defaultImagesOf } from '../lib/charts/puppet/images';
import { differingDefaultsTable, markdownTable, valuesTable } from '../lib/helm/values/values-table';
import { ALL_RULES, SYNTH_RULES } from '../lib/rules';
import { apiReference, tablesOfProps } from './api-reference';
import { commandReference } from './command-reference';
import { code } from './doc-comments';
import { kindsTable } from './kinds-table';
import { interfacesIn, propsTable } from './props-table';
import { type PublicApi, readPublicApi } from './public-api';

const lib = join(__dirname, '..', 'lib');
const docs = join(__dirname, '..', 'docs');
const interfaces = interfacesIn(lib);

/** By the name that users import. */
export const ENTRY_POINTS: Readonly<Record<string, string>> = {
  'cdk8s-hookless': join(lib, 'index.ts'),
  'cdk8s-hookless/chart': join(lib, 'chart-kit', 'index.ts'),
};

/** By the first word of a marker; each is given the words after it. */
const GENERATORS: Record<string, (...words: string[]) => string> = {
  values: valuesOfChart,
  'values-apart': (chart, other) => differingDefaultsTable(CHARTS[chart]().keys, CHARTS[other]().keys),
  commands: commandReference,
  'litmus-secret-keys': () =>
    markdownTable(
      ['Setting', 'Keys'],
      Object.entries(SECRET_KEYS).map(([setting, keys]) => [code(setting), keys.map(code).join(', ')]),
    ),
  'puppet-images': puppetImages,
  rules: () =>
    markdownTable(
      ['Rule', 'Finds', 'In synth'],
      ALL_RULES.map((rule) => [`\`${rule.id}\``, rule.summary, SYNTH_RULES.includes(rule) ? 'checked' : 'avoided']),
    ),
  kinds: kindsTable,
  limits: () => markdownTable(['Limit', 'Amount', 'Past it'], limitsTable()),
  props: (...names) => propsTable(interfaces, names),
  reference,
};

let api: PublicApi | undefined;

function reference(entryPoint: string): string {
  api ??= readPublicApi(Object.values(ENTRY_POINTS));
  return apiReference(api, ENTRY_POINTS[entryPoint], tablesOfProps(readPages(), interfaces));
}

function readPages(): Record<string, string> {
  const names = readdirSync(docs).filter((name) => name.endsWith('.md'));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(docs, name), 'utf8')]));
}

/** Further words choose top-level keys; with "except" first, they leave those out. */
function valuesOfChart(chart: string, ...words: string[]): string {
  const isShown = (name: string): boolean => {
    if (words.length === 0) return true;
    return words[0] === 'except' ? !words.includes(name) : words.includes(name);
  };
  const keys = Object.entries(CHARTS[chart]().keys).filter(([name]) => isShown(name));
  return valuesTable(Object.fromEntries(keys));
}

function puppetImages(): string {
  // The two families have some images in common.
  const rowsByRepository = new Map<string, string[]>();
  for (const family of ['openvox', 'voxpupuli'] as const) {
    for (const [part, { repository, tag }] of Object.entries(defaultImagesOf(family))) {
      rowsByRepository.set(repository, [`\`${part}\``, `\`${repository}:${tag}\``]);
    }
  }
  return markdownTable(['Part', 'Image'], [...rowsByRepository.values()].sort());
}

const PART = /^(<!-- generated: (.+) -->\n)[\s\S]*?^(<!-- end generated -->)$/gm;

/** Each page under docs/, as it is and as it should be. */
export function generatedDocs(): { file: string; current: string; fresh: string }[] {
  return Object.entries(readPages()).map(([name, current]) => {
    const file = join(docs, name);
    const fresh = current.replace(PART, (_part, start: string, marker: string, end: string) => {
      const [generator, ...words] = marker.split(' ');
      if (!Object.hasOwn(GENERATORS, generator)) throw new Error(`${file}: no generator is called "${generator}"`);
      return `${start}${GENERATORS[generator](...words)}\n${end}`;
    });
    return { file, current, fresh };
  });
}
