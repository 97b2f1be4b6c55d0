import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { bundleGenerator } from './bundle-generator';

const PROGRAMS = [
  {
    folder: 'litmus-agent/registrar',
    outfile: 'registrar.bundle.js',
    title:
      'The Litmus registrar of cdk8s-hookless: registers this agent with ChaosCenter and keeps its configuration right.',
  },
  {
    folder: 'puppet/webhook',
    outfile: 'webhook.bundle.js',
    title: "The code webhook of cdk8s-hookless: takes a git host's push events, so that r10k deploys.",
  },
  {
    folder: 'puppet/monitoring',
    outfile: 'status.bundle.js',
    title: "The status exporter of cdk8s-hookless: serves a Puppet pod's deploys, backups and certificates as metrics.",
  },
];

/**
 * Joins the sources of each program that runs in a pod into the one file that its ConfigMap holds.
 * Jest calls this too, so no test sees a stale one.
 */
export default function bundlePrograms(): void {
  for (const { folder, outfile, title } of PROGRAMS) {
    buildSync({
      // Paths in the bundle's comments are relative to this, so it is the same on every machine.
      absWorkingDir: join(__dirname, '..', 'lib', 'charts', folder),
      entryPoints: ['program/main.ts'],
      outfile,
      bundle: true,
      platform: 'node',
      target: 'node20',
      // An ES module needs no import helpers, and people read this file in their diffs.
      format: 'esm',
      banner: { js: `// ${title}` },
    });
  }
  bundleGenerator();
}
