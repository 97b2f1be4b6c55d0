// What a running container sees, held against what its pod's spec says.
import type { LiveObject } from '../../real/support/api';
import type { RealNode } from '../support/node';

const READ_ONLY_SOURCES = ['configMap', 'downwardAPI', 'projected', 'secret'];
const OTHERS_MAY_READ = 0o004;

export interface SeenFile {
  readonly path: string;
  readonly mode: number;
  readonly isReadable: boolean;
  readonly isPrivateKey: boolean;
}

export interface Inspection {
  readonly pod: LiveObject;
  readonly container: any;
  /** The fields of /proc/1/status. */
  readonly process: Record<string, string[]>;
  readonly writable: string[];
  readonly files: SeenFile[];
}

/** The containers that run for as long as the pod does. */
export function runningContainers({ spec }: LiveObject): any[] {
  const sidecars = (spec.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always');
  return [...sidecars, ...spec.containers];
}

/** Looks around in one container, as its user. */
export async function inspect(node: RealNode, pod: LiveObject, container: any): Promise<Inspection> {
  const paths = mountsOf(container).map(({ mountPath }) => `'${mountPath}'`);
  const script = `
    set -- ${paths.join(' ')}
    sed 's/^/process /' /proc/1/status
    # BusyBox's test goes by the mode alone, and misses a read-only mount.
    find "$@" -maxdepth 0 -writable -printf 'writable %p\\n'
    # Sidecars remove their temporary files meanwhile. A file that has gone is no fault, and any other error is.
    exec 3>&1
    errors=$(find "$@" -name lost+found -prune -o -type f \\( -readable -printf 'file %p %m yes\\n' \\
      -o -exec test -e {} ';' -printf 'file %p %m no\\n' \\) 2>&1 >&3) ||
      if echo "$errors" | grep -v 'No such file or directory' >&2; then exit 1; fi
    find "$@" -name lost+found -prune -o -type f \\( -name '*.pem' -o -name 'id_*' \\) -exec grep -l 'PRIVATE KEY' {} + |
      sed 's/^/key /'`;
  const lines = (await node.exec(pod, script, container.name)).split('\n').map((line) => line.trim().split(/:?\s+/));
  const tagged = (tag: string) => lines.filter(([first]) => first === tag).map((words) => words.slice(1));
  const keys = tagged('key').flat();
  return {
    pod,
    container,
    process: Object.fromEntries(tagged('process').map(([name, ...values]) => [name, values])),
    writable: tagged('writable').flat(),
    files: tagged('file').map(([path, mode, readable]) => ({
      path,
      mode: parseInt(mode, 8),
      isReadable: readable === 'yes',
      isPrivateKey: keys.includes(path),
    })),
  };
}

/** Each way in which the container is not as its spec promises: expect `[]`. */
export function faultsOf(inspection: Inspection): string[] {
  const place = `${inspection.pod.metadata.name} ${inspection.container.name}`;
  return [...userFaults(inspection), ...mountFaults(inspection)].map((fault) => `${place}: ${fault}`);
}

function userFaults({ pod, container, process }: Inspection) {
  const { runAsUser, runAsGroup, fsGroup } = { ...pod.spec.securityContext, ...container.securityContext };
  const wanted = {
    Uid: runAsUser,
    Gid: runAsGroup,
    Groups: fsGroup,
    CapBnd: '0000000000000000',
    NoNewPrivs: 1,
    Seccomp: 2,
  };
  return Object.entries(wanted)
    .filter(([field, value]) => !process[field].includes(String(value)))
    .map(([field, value]) => `its process has ${field} ${process[field]}, and not ${value}`);
}

function mountFaults({ pod, container, writable, files }: Inspection) {
  const faults = new Set<string>();
  for (const { name, mountPath, readOnly } of mountsOf(container)) {
    const volume = pod.spec.volumes.find((each) => each.name === name);
    const mayWrite = !readOnly && !READ_ONLY_SOURCES.some((source) => source in volume);
    if (writable.includes(mountPath) !== mayWrite)
      faults.add(`it ${mayWrite ? 'cannot' : 'can'} write to ${mountPath}`);

    const holdsSecret = volume.secret || volume.projected?.sources.some((source) => source.secret);
    for (const file of files.filter(({ path }) => `${path}/`.startsWith(`${mountPath}/`))) {
      if (!file.isReadable) faults.add(`it cannot read ${file.path}`);
      const isSecret = holdsSecret || file.isPrivateKey;
      if (isSecret && file.mode & OTHERS_MAY_READ) faults.add(`any user can read ${file.path}`);
    }
  }
  return faults;
}

function mountsOf(container: any): { name: string; mountPath: string; readOnly?: boolean }[] {
  return container.volumeMounts ?? [];
}
