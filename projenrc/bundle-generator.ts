import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { licensesOf } from './bundle-cli';

const root = join(__dirname, '..');
const SOURCE = 'lib/programs/generator';
const TITLE =
  "The generator of cdk8s-hookless: makes a release's Secrets from its recipe, and renews its certificates.";
const COMMON = {
  absWorkingDir: root,
  bundle: true,
  write: false,
  platform: 'node',
  target: 'node20',
  format: 'esm',
} as const;

/** Writes the generator's files as a module of strings, since synth reads no file. */
export function bundleGenerator(): void {
  const { outputFiles } = buildSync({
    ...COMMON,
    entryPoints: [`${SOURCE}/main.ts`],
    external: ['./libraries/*'],
    banner: { js: `// ${TITLE}` },
  });
  // A ConfigMap has no folders.
  const main = outputFiles[0].text.replaceAll('./libraries/', './');
  const files = { main, bcrypt: library('bcrypt'), x509: library('x509') };
  writeFileSync(join(root, 'lib/synth/generator/program.bundle.js'), `module.exports = ${JSON.stringify(files)};\n`);
}

/** Minified, to stay well within what `kubectl apply` can copy into an annotation. */
function library(name: string): string {
  const { outputFiles, metafile } = buildSync({
    ...COMMON,
    entryPoints: [`${SOURCE}/libraries/${name}.ts`],
    minify: true,
    lineLimit: 200,
    legalComments: 'none',
    metafile: true,
  });
  const licenses = licensesOf(Object.keys(metafile.inputs)).split(/\r?\n/);
  return `${licenses.map((line) => `// ${line}`.trimEnd()).join('\n')}\n${outputFiles[0].text}`;
}
