import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { tempDir } from './files';
import { stream } from './manifests';

// It renders a chart as the text of its out.yaml, and pulls the one archive beside it.
const SCRIPT = `#!/bin/sh
here=$(dirname "$0")
echo "$1" >> "$here/calls"
for last; do :; done
case $1 in
  version) cat "$here/version" ;;
  pull) printf '%s\\n' "$@" > "$here/pull-args"; cp "$here/published.tgz" "\${2#--destination=}/" ;;
  template)
    printf '%s\\n' "$@" > "$here/args.$$" && cat > "$here/stdin.$$"
    mv "$here/args.$$" "$here/args" && mv "$here/stdin.$$" "$here/stdin"
    if [ -d "$last" ]; then cat "$last/out.yaml"; else tar -xzOf "$last" shop/out.yaml; fi ;;
esac
`;

/** A stand-in for Helm with one chart, which is both a folder and published. test/real/unhook runs the real one. */
export function standInHelm(objects: object[], version = '1.2.3') {
  const home = tempDir({ helm: SCRIPT, version: 'v4.0.0\n' });
  const helm = join(home, 'helm');
  chmodSync(helm, 0o755);
  const publish = (published: object[], publishedVersion = version) => {
    const chartYaml = `apiVersion: v2\nname: shop\nversion: ${publishedVersion}\n`;
    const cwd = tempDir({ 'shop/Chart.yaml': chartYaml, 'shop/out.yaml': stream(...published) });
    create({ sync: true, gzip: true, cwd, file: join(home, 'published.tgz') }, ['shop']);
    return join(cwd, 'shop');
  };
  const recorded = (name: string) => (existsSync(join(home, name)) ? readFileSync(join(home, name), 'utf8') : '');
  const lines = (name: string) => recorded(name).split('\n').filter(Boolean);
  const renders = () => lines('calls').filter((call) => call === 'template').length;
  return { home, helm, folder: publish(objects), publish, recorded, lines, renders };
}
