import { chmodSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT, tempDir } from '../../support/files';
import { GIT_ENV } from '../git/clone';
import { attempt } from '../support/processes';
import { tool, type ToolName } from '../support/tools';

export interface Step {
  readonly command: string;
  /** What the page shows below the command. */
  readonly shown: string;
}

/** The commands of a `console` block. */
export function stepsOf(block: string): Step[] {
  return block
    .split(/^\$ /m)
    .slice(1)
    .map((step) => {
      const [command, ...lines] = step.split('\n');
      return { command, shown: lines.join('\n') };
    });
}

/** A reader's shell, with the compiled CLI as `npx hookless`. */
export class Terminal {
  private readonly env: NodeJS.ProcessEnv;

  public constructor(
    public cwd: string,
    tools: readonly ToolName[],
    env: NodeJS.ProcessEnv = {},
  ) {
    const bin = tempDir({
      npx: '#!/bin/sh\nexec "$@"\n',
      hookless: `#!/bin/sh\nexec node '${join(ROOT, 'build/cli/main.js')}' "$@"\n`,
    });
    for (const name of readdirSync(bin)) chmodSync(join(bin, name), 0o755);
    for (const name of tools) symlinkSync(tool(name), join(bin, name));
    const PATH = [bin, join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter);
    this.env = { ...GIT_ENV, PATH, ...env };
  }

  /** The exit code, and stdout and stderr as they would reach the screen. */
  public async attempt(command: string) {
    const { code, stdout } = await attempt(tool('bash'), ['-c', `exec 2>&1; ${command}`], {
      cwd: this.cwd,
      env: this.env,
    });
    return { code, printed: stdout };
  }

  /** What a command prints; throws if it fails. */
  public async run(command: string) {
    const { code, printed } = await this.attempt(command);
    if (code !== 0) throw new Error(`${command} exited with ${code}\n${printed}`);
    return printed;
  }

  /** In place of `npm install`: links to this repository and to what it has installed. */
  public linkPackages() {
    const folder = join(this.cwd, 'node_modules');
    mkdirSync(folder);
    symlinkSync(ROOT, join(folder, 'cdk8s-hookless'));
    for (const name of readdirSync(join(ROOT, 'node_modules'))) {
      symlinkSync(join(ROOT, 'node_modules', name), join(folder, name));
    }
  }
}
