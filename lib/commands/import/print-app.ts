import { field, formatPath } from '../../manifest/object';
import { commentLines, stringLiteral } from './literals';
import type { ImportedApp, ImportedRelease, ImportWarning } from './model';
import { type Note, PropsPrinter, TextConstants } from './print-props';

const INSTALLED = 'With "installed: true" no install-only hook runs. Delete it for a cluster that lacks the release.';
const NOT_TAKEN = 'Not taken from the input. Leave these where they are, or add them to a Release with ManifestFile:';

/** A whole TypeScript app. */
export function printApp({ releases, warnings = [], notTaken = [] }: ImportedApp, fluxVersion?: string): string {
  const printer = new ReleasePrinter(variableNames(releases));
  const statements = releases.map((release) => printer.print(release));
  const dependencies = releases.flatMap((release) => printer.dependenciesOf(release));
  const appComments = warnings.flatMap((warning) => commentLines(toNote(warning).text, ''));
  if (releases.some(({ props }) => field(props, 'installed'))) appComments.push(...commentLines(INSTALLED, ''));
  const appProps = fluxVersion === undefined ? '' : `{ flux: { version: ${stringLiteral(fluxVersion)} } }`;
  const leftOut = notTaken.length > 0 ? [NOT_TAKEN, ...notTaken.map((line) => `- ${line}`)] : [];
  const paragraphs = [
    `import { ${[...printer.imports].join(', ')} } from 'cdk8s-hookless';`,
    ...printer.texts.statements,
    [...appComments, `const app = new GitOpsApp(${appProps});`].join('\n'),
    ...statements,
    dependencies.join('\n'),
    leftOut.flatMap((line) => commentLines(line, '')).join('\n'),
    'app.synth();',
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

class ReleasePrinter {
  public readonly imports = new Set(['GitOpsApp']);
  public readonly texts = new TextConstants();

  public constructor(private readonly variables: ReadonlyMap<string, string>) {}

  public print({ constructName, releaseName, props, warnings, patches = [] }: ImportedRelease): string {
    const untypedKeys = new Set(warnings.flatMap(({ keptField }) => keptField ?? []));
    const printer = new PropsPrinter(props, warnings.map(toNote), untypedKeys, this.texts);
    this.imports.add(constructName);
    if (printer.usesSecretRef) this.imports.add('SecretRef');

    const variable = this.variables.get(releaseName);
    const creation = `new ${constructName}(app, ${stringLiteral(releaseName)}, ${printer.source});`;
    const lines = [...printer.generalComments, variable ? `const ${variable} = ${creation}` : creation];
    for (const { kind, name, body } of patches) {
      this.imports.add('kustomizePatch');
      const { source } = new PropsPrinter(body, [], new Set(), this.texts);
      lines.push(`${variable}.patch(${stringLiteral(kind)}, ${stringLiteral(name)}, kustomizePatch(${source}));`);
    }
    return lines.join('\n');
  }

  public dependenciesOf({ releaseName, dependsOn = [] }: ImportedRelease): string[] {
    if (dependsOn.length === 0) return [];
    const others = dependsOn.map((name) => this.variables.get(name));
    return [`${this.variables.get(releaseName)}.addDependency(${others.join(', ')});`];
  }
}

/** For the releases that a later statement names. The suffix keeps each from being a reserved word or a global. */
function variableNames(releases: readonly ImportedRelease[]): Map<string, string> {
  const named = releases.flatMap(({ releaseName, patches = [], dependsOn = [] }) =>
    patches.length + dependsOn.length > 0 ? [releaseName, ...dependsOn] : [],
  );
  const identifier = (name: string): string =>
    name.replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase()).replace(/\W|^(?=\d)/g, '_');
  return new Map(named.map((name) => [name, `${identifier(name)}Release`]));
}

function toNote({ path = [], prop = [], place, message, fix }: ImportWarning): Note {
  const subject = path.length > 0 ? formatPath(path) : place;
  return { path: prop, text: `Warning: ${subject}: ${message}. Fix: ${fix}` };
}
