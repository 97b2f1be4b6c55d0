// Light images under the names of the stack's: their users, folders and modes, with programs/ in place of the JVMs.
// PostgreSQL is real. All have the same tools, since test/real/puppet checks the scripts against each image's own.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseImage } from '../../../lib/manifest/image';
import { tool } from '../../real/support/tools';
import { ROOT } from '../../support/files';
import type { Image } from '../support/images';
import { busyboxLayer, filesLayer, scriptsLayer } from '../support/layers';

type Recipe = Omit<Image, 'names'>;

const OPENVOX_UID = 64604;
const PATH = '/usr/local/bin:/usr/bin:/bin';
// Of Debian's essential packages: those that BusyBox lacks, or has with fewer options.
const ESSENTIAL = 'base64 chmod cp date find flock getent install mktemp mv od sed setsid stat sync timeout'.split(' ');
const INSTALLED = ['curl', 'git', 'openssl', 'socat'] as const;

/** By the last part of the repository's name. */
const RECIPES: Record<string, () => Recipe> = {
  openvoxserver: server,
  openvoxdb: puppetDb,
  postgres,
  puppetboard: () => ({ layers: [programs('python3', 'gunicorn', 'answer')], user: '1000' }),
  restic: () => ({ layers: [programs('restic')] }),
};

export function lightImage(name: string): Image {
  const recipe = RECIPES[basename(parseImage(name).repository)]?.();
  if (!recipe) throw new Error(`nothing stands in for the image ${name}; add it to ${__filename}`);
  return { ...recipe, names: [name], layers: [busyboxLayer(), toolsLayer(), programs('openssl'), ...recipe.layers] };
}

/** From /usr/bin, where Debian puts them, whatever comes first on this machine's PATH. */
export function toolsLayer() {
  for (const name of INSTALLED) tool(name);
  const paths = [...ESSENTIAL, ...INSTALLED].map((name) => join('/usr/bin', name));
  return filesLayer('tools', ['/bin/bash', ...paths], []);
}

export function postgresLayer() {
  const { bin, lib, share } = postgresFolders();
  const servers = ['createdb', 'initdb', 'pg_ctl', 'pg_dump', 'pg_isready', 'pg_restore', 'postgres', 'psql'];
  // The JIT compiler would bring LLVM with it.
  const modules = readdirSync(lib).filter((name) => name.endsWith('.so') && !name.startsWith('llvmjit'));
  const data = readdirSync(share).filter((name) => name !== 'man');
  return filesLayer(
    'postgres',
    servers.map((name) => join(bin, name)),
    [...modules.map((name) => join(lib, name)), ...data.map((name) => join(share, name)), '/usr/share/zoneinfo/UTC'],
  );
}

function postgresFolders() {
  const bin = dirname(realpathSync(tool('initdb')));
  const major = basename(dirname(bin));
  return { major, bin, lib: join(bin, '../lib'), share: join('/usr/share/postgresql', major) };
}

function server(): Recipe {
  const config = openVoxFiles(
    {
      'etc/puppetlabs/puppet/hiera.yaml': '',
      'etc/puppetlabs/puppetserver/conf.d/auth.conf': 'authorization: {\n  version: 1\n  rules: [\n  ]\n}\n',
      'etc/puppetlabs/puppetserver/conf.d/puppetserver.conf': fromRealTests('puppetserver.conf'),
      'var/tmp/puppet/puppet.conf': '[main]\n',
    },
    ['etc/puppetlabs/code/environments', 'opt/puppetlabs/server/data/puppetserver', 'var/log/puppetlabs/puppetserver'],
  );
  return {
    layers: [config, programs('puppetserver', 'r10k', 'hocon', 'answer')],
    entrypoint: ['puppetserver'],
    cmd: ['foreground'],
    user: `${OPENVOX_UID}:0`,
    env: { OPENSSL_CONF: '/dev/null' },
  };
}

function puppetDb(): Recipe {
  const config = openVoxFiles(
    {
      'etc/puppetlabs/puppetdb/conf.d/database.conf': fromRealTests('database.conf'),
      'etc/puppetlabs/puppetdb/conf.d/jetty.ini': fromRealTests('jetty.ini'),
    },
    ['opt/puppetlabs/server/data/puppetdb/logs'],
  );
  return {
    layers: [postgresLayer(), config, programs('puppetdb', 'answer')],
    entrypoint: ['puppetdb'],
    user: `${OPENVOX_UID}:0`,
    env: { PATH: `${postgresFolders().bin}:${PATH}` },
  };
}

function postgres(): Recipe {
  const { bin, share, major } = postgresFolders();
  const sample = join(share, 'postgresql.conf.sample');
  const files = scriptsLayer({
    'etc/passwd': 'root:x:0:0::/root:/bin/sh\npostgres:x:999:999::/var/lib/postgresql:/bin/sh\n',
    'usr/local/bin/docker-entrypoint.sh': fromRealTests('postgres-entrypoint.sh'),
    [sample]: `${readFileSync(sample, 'utf8')}\nlisten_addresses = '*'\n`,
  });
  return {
    layers: [postgresLayer(), files],
    entrypoint: ['docker-entrypoint.sh'],
    cmd: ['postgres'],
    env: { PATH: `${bin}:${PATH}`, PG_MAJOR: major, PGDATA: '/var/lib/postgresql/data' },
  };
}

/** As in the OpenVox images, Puppet's folders belong to its user and are open to group 0, and to nobody else. */
function openVoxFiles(files: Record<string, string>, folders: readonly string[]) {
  const passwd = `root:x:0:0::/root:/bin/sh\npuppet:x:${OPENVOX_UID}:0::/opt/puppetlabs:/bin/sh\n`;
  const root = scriptsLayer({ ...files, 'etc/passwd': passwd });
  for (const folder of [...folders, 'var/log/puppetlabs']) mkdirSync(join(root, folder), { recursive: true });
  const owned = ['etc/puppetlabs', 'opt/puppetlabs', 'var/log/puppetlabs'];
  execFileSync('chown', ['-R', `${OPENVOX_UID}:0`, ...owned], { cwd: root });
  execFileSync('chmod', ['-R', 'a-x,ug=rwX,o=', ...owned], { cwd: root });
  return root;
}

function programs(...names: string[]) {
  const textOf = (name: string) => readFileSync(join(__dirname, 'programs', `${name}.sh`), 'utf8');
  return scriptsLayer(Object.fromEntries(names.map((name) => [`usr/local/bin/${name}`, textOf(name)])));
}

function fromRealTests(name: string) {
  return readFileSync(join(ROOT, 'test/real/puppet/images', name), 'utf8');
}
