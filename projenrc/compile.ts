import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import bundleRegistrar from './bundle';

const root = join(__dirname, '..');
const lib = join(root, 'lib');
const build = join(root, 'build');

bundleRegistrar();
rmSync(build, { recursive: true, force: true });
execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '--noCheck'], { cwd: root, stdio: 'inherit' });
// Scripts and other files that run in pods are read from beside the code that mounts them.
cpSync(lib, build, { recursive: true, filter: (file) => !file.endsWith('.ts') });
chmodSync(join(build, 'cli', 'main.js'), 0o755);
