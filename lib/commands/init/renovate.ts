// Renovate's regular expressions are RE2, which has neither lookahead nor recursion.

const QUOTE = `['"\`]`;
/** A character of a string that has no `${}` in it. */
const LITERAL = `[^'"\`$\\s]`;
const REST = '[\\s\\S]*';
const TAG = '(?<currentValue>\\w[\\w.-]*)';
const DEEPEST_VALUES = 8;

/** The scope and the id, which may be a template literal. */
const BEFORE_PROPS = '(?:\\$\\{[^}]*\\}|[^{])*';
const IMAGE = '\\w[\\w./:-]*';

const CHART_CALL = '\\bnew\\s+(?:\\w+\\.)?HelmChart\\([\\s\\S]*?\\}\\s*,?\\s*\\)';

/** One character, or a whole block in braces. */
function skipping(depth: number): string {
  return depth === 0 ? '[^{}]' : `(?:[^{}]|\\{${skipping(depth - 1)}*\\})`;
}

function prop(name: string, value: string): string {
  return `\\b${name}:\\s*${QUOTE}${value}${QUOTE}`;
}

/** From the start of the call to one of its own props, past any namesake in `values` and any that is commented out. */
function upTo(name: string, value: string): string {
  return `^${BEFORE_PROPS}\\{(?:${skipping(DEEPEST_VALUES)}*?[,\\n])??[ \\t]*${prop(name, value)}`;
}

/** Each expression searches what the one before it matched, so the props may come in any order. */
function chartManager(description: string, datasourceTemplate: string, sources: readonly string[]): object {
  return {
    ...manager(description, datasourceTemplate),
    matchStringsStrategy: 'recursive',
    matchStrings: [
      CHART_CALL,
      ...sources.map((source) => source + REST),
      upTo('version', `${LITERAL}+`),
      `${prop('version', `(?<currentValue>${LITERAL}+)`)}$`,
    ],
  };
}

function manager(description: string, datasourceTemplate: string): object {
  return { description, customType: 'regex', managerFilePatterns: ['/\\.[cm]?ts$/'], datasourceTemplate };
}

/** The text of renovate.json. */
export function renovateSettings(): string {
  const settings = {
    $schema: 'https://docs.renovatebot.com/renovate-schema.json',
    extends: ['config:recommended'],
    ignorePaths: ['**/node_modules/**', '**/dist/**', '**/hookless-lock/**', '**/imports/**'],
    customManagers: [
      chartManager('HelmChart with repo', 'helm', [
        upTo('repo', `(?<registryUrl>https?://${LITERAL}+)`),
        upTo('chart', `(?<depName>${LITERAL}+)`),
      ]),
      chartManager('HelmChart with an oci:// address', 'docker', [upTo('chart', `oci://(?<depName>${LITERAL}+)`)]),
      {
        ...manager('Images', 'docker'),
        matchStrings: [
          prop('\\w*[iI]mage(?:Name)?', `(?<depName>${IMAGE}):${TAG}(?:@(?<currentDigest>sha256:[0-9a-f]{64}))?`),
          `\\{\\s*${prop('repository', `(?<depName>${IMAGE})`)},\\s*${prop('tag', TAG)}`,
          `\\{\\s*${prop('tag', TAG)},\\s*${prop('repository', `(?<depName>${IMAGE})`)}`,
        ],
        versioningTemplate: 'docker',
      },
      {
        ...manager('Images with a registry of their own', 'docker'),
        matchStrings: [
          [
            prop('registry', `(?<registry>${IMAGE})`),
            prop('repository', `(?<repository>${IMAGE})`),
            prop('tag', TAG),
          ].join(',\\s*'),
        ],
        depNameTemplate: '{{{registry}}}/{{{repository}}}',
        versioningTemplate: 'docker',
      },
    ],
  };
  return `${JSON.stringify(settings, undefined, 2)}\n`;
}
