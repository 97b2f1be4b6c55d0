/** The folders of lib/, from the top down. Each imports only from those after it. */
const LAYERS = [
  'cli',
  'commands',
  'charts',
  'chart-kit',
  'constructs',
  'helm',
  'workspace',
  'programs',
  'output',
  'synth',
  'lock',
  'rules',
  'manifest',
  'base',
];

/** The files of the public constructs that charts use. lib/index.ts would load every other construct too. */
const PUBLIC_CONSTRUCTS = [
  'configure',
  'gitops-app',
  'manifest',
  'release',
  'release-props',
  'revisioned-config-map',
  'secret-ref',
];

const inLib = (folders) => `^lib/(${folders.join('|')})/`;
const layersFrom = (layer) => LAYERS.slice(LAYERS.indexOf(layer));
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

const downwardOnly = LAYERS.map((layer) =>
  rule(`${layer}-imports-downward`, { path: inLib([layer]) }, { path: '^lib/', pathNot: inLib(layersFrom(layer)) }),
);

export default {
  forbidden: [
    ...downwardOnly,
    rule('no-cycle', {}, { circular: true }),
    rule('resolves', {}, { couldNotResolve: true }),
    rule('in-a-layer', { path: '^lib/', pathNot: [inLib(LAYERS), '^lib/index\\.ts$'] }, {}),
    rule(
      'commands-are-apart',
      { path: '^lib/commands/([^/]+)/' },
      { path: '^lib/commands/', pathNot: '^lib/commands/($1|shared)/' },
    ),
    rule(
      'charts-use-what-any-user-could',
      { path: '^lib/charts/[^/]+/' },
      {
        path: '^lib/',
        pathNot: [
          '^lib/charts/',
          // What our own programs share, and the image that they run on.
          '^lib/programs/kit/',
          '^lib/manifest/node-image\\.ts$',
          '^lib/chart-kit/index\\.ts$',
          `^lib/constructs/(${PUBLIC_CONSTRUCTS.join('|')})\\.ts$`,
        ],
      },
    ),
    rule(
      'no-io-from-output-down',
      { path: inLib(layersFrom('output')) },
      { path: '^(fs|child_process|os|process)(/|$)' },
    ),
    rule(
      'no-cdk8s-below-constructs',
      { path: inLib(layersFrom('helm')) },
      { path: 'node_modules/(cdk8s[^/]*|constructs)/' },
    ),
  ],
  options: {
    // Type imports count too.
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.bundle\\.js$' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['require', 'node', 'types', 'default'] },
  },
};
