import type { IContainer } from 'kubernetes-models/v1/Container';
import { formatImage, parseImage } from '../../chart-kit';
import { NODE_IMAGE } from '../../manifest/node-image';
import { type ProgramKind, type Recognition, recognize } from './generations';
import { PATHS } from './names';
import type { PuppetImage, PuppetImageFamily, PuppetProgramImage, PuppetStackProps } from './props';

export type { ProgramKind };

export interface DefaultImage {
  readonly repository: string;
  readonly tag: string;
}

export type Image = Required<Pick<IContainer, 'image' | 'imagePullPolicy'>>;

const FAMILIES = {
  openvox: {
    server: { repository: 'ghcr.io/openvoxproject/openvoxserver', tag: '8.17.0' },
    puppetDb: { repository: 'ghcr.io/openvoxproject/openvoxdb', tag: '8.15.0' },
  },
  voxpupuli: {
    server: { repository: 'ghcr.io/voxpupuli/container-puppetserver', tag: '7.17.0-v1.5.0' },
    puppetDb: { repository: 'ghcr.io/voxpupuli/container-puppetdb', tag: '7.18.0-v1.5.0' },
  },
} as const;

export const IMAGES = {
  r10k: { repository: 'ghcr.io/voxpupuli/r10k', tag: '5.0.3-main' },
  postgres: { repository: 'docker.io/library/postgres', tag: '17.9' },
  puppetboard: { repository: 'ghcr.io/voxpupuli/puppetboard', tag: '7.0.2' },
  openvoxView: { repository: 'ghcr.io/voxpupuli/openvoxview', tag: 'v1.4.0' },
  node: parseImage(NODE_IMAGE) as DefaultImage,
  restic: { repository: 'docker.io/restic/restic', tag: '0.17.3' },
  jmxExporter: { repository: 'docker.io/bitnamilegacy/jmx-exporter', tag: '0.20.0-debian-12-r13' },
  puppetDbExporter: { repository: 'docker.io/camptocamp/prometheus-puppetdb-exporter', tag: '1.1.0' },
} as const;

/** What runs where no image is given. */
export function defaultImagesOf(
  family: PuppetImageFamily,
): Record<keyof typeof IMAGES | 'server' | 'puppetDb', DefaultImage> {
  return { ...IMAGES, ...FAMILIES[family] };
}

export function imageOf(props: PuppetStackProps, ours: DefaultImage, given: PuppetImage = {}): Image {
  const mirror = props.registryMirror?.replace(/\/$/, '');
  const repository = given.repository ?? (mirror ? ours.repository.replace(/^[^/]+/, () => mirror) : ours.repository);
  // Our tag beside the user's digest would name a version that may not be the one that runs.
  const tag = given.tag ?? (given.digest ? undefined : ours.tag);
  return {
    image: formatImage({ repository, tag, digest: given.digest }),
    imagePullPolicy: given.pullPolicy ?? 'IfNotPresent',
  };
}

export interface ImageUser {
  readonly uid: number;
  /** The image grants access through group 0. */
  readonly groupZero: boolean;
}

/** A server's or PuppetDB's image, and what it asks of a pod. */
export interface Program extends ImageUser {
  readonly kind: ProgramKind;
  readonly image: Image;
  readonly recognition: Recognition;
  /** What the image gives the JVM beside its heap. One variable holds both. */
  readonly javaFlags: readonly string[];
  readonly family: PuppetImageFamily;
  /** Its entrypoint was written for root. */
  readonly startsAsRoot: boolean;
  /** Its launcher accepts any user. */
  readonly anyUser: boolean;
}

const PUPPETDB_FLAGS = [
  '-Djava.net.preferIPv4Stack=true',
  '-XX:+UseParallelGC',
  `-Xlog:gc*:file=${PATHS.puppetDbData}/logs/puppetdb_gc.log`,
  '-Djdk.tls.ephemeralDHKeySize=2048',
];
/** It shortens the start. The JVM goes on without it where an image has none. */
const CLASS_ARCHIVE_FLAG = '-XX:SharedArchiveFile=/opt/puppetlabs/server/apps/puppetserver/puppetserver.jsa';

export function givenImageOf(props: PuppetStackProps, kind: ProgramKind): PuppetProgramImage | undefined {
  return (kind === 'server' ? props.servers : props.puppetDb || undefined)?.image;
}

export function programOf(props: PuppetStackProps, kind: ProgramKind): Program {
  const given = givenImageOf(props, kind) ?? {};
  const fallback = props.imageFamily ?? 'openvox';
  const repository = given.repository ?? FAMILIES[fallback][kind].repository;
  const familyGuess = recognize(kind, repository, given.tag, fallback).generation;
  const family = (given.generation ?? familyGuess) === 'voxpupuli' ? 'voxpupuli' : 'openvox';
  const ours = FAMILIES[family][kind];
  const tag = given.tag ?? (given.digest ? undefined : ours.tag);
  const recognition = recognize(kind, repository, tag, fallback);
  const generation = given.generation ?? recognition.generation;

  const startsAsRoot = generation === 'voxpupuli' || generation === 'openvox-root';
  // Every server without root accepts any user. It keeps 64604 across releases, since that user owns the CA's files.
  const anyUser = kind === 'server' ? !startsAsRoot : generation === 'openvox-64604';
  const fixedUid = startsAsRoot ? 999 : 1001;
  const serverFlags = generation === 'openvox-64604' ? [CLASS_ARCHIVE_FLAG] : [];
  return {
    kind,
    image: imageOf(props, ours, given),
    recognition,
    javaFlags: kind === 'server' ? serverFlags : PUPPETDB_FLAGS,
    family,
    uid: anyUser ? 64604 : fixedUid,
    groupZero: !startsAsRoot,
    startsAsRoot,
    anyUser,
  };
}
