import type { NameFormat } from './names';

/** An image's repository, with or without a registry, and with no tag. */
export const REPOSITORY: NameFormat = {
  pattern: /^(?:[\w.-]+:\d+\/)?[\w.-]+(?:\/[a-z0-9._-]+)*$/,
  max: 255,
  advice: 'a registry and a path in lower case, without a scheme or a tag',
};

/** What takes the place of a registry: a host, and perhaps a port and a path. */
export const REGISTRY_MIRROR: NameFormat = { ...REPOSITORY, pattern: /^[\w.-]+(?::\d+)?(?:\/[a-z0-9._-]+)*\/?$/ };

/** An image's tag. */
export const TAG: NameFormat = {
  pattern: /^\w[\w.-]*$/,
  max: 128,
  advice: 'letters, digits, "-", "_" and "."',
};

/** A tag that may end in `@sha256:...`. Charts often have no key for a digest, so users put it there. */
export const TAG_WITH_DIGEST: NameFormat = { ...TAG, pattern: /^\w[\w.-]*(?:@sha256:[0-9a-f]{64})?$/, max: 200 };

/** An image's digest: `sha256:` and 64 hexadecimal digits. */
export const DIGEST: NameFormat = {
  pattern: /^sha256:[0-9a-f]{64}$/,
  max: 200,
  advice: '"sha256:" and 64 hexadecimal digits',
};

/** The parts of `registry:5000/path:tag@sha256:...`. */
export interface ImageReference {
  /** With its registry, if the reference names one. */
  readonly repository: string;
  /**
   * What follows the colon after the repository.
   * @default - none
   */
  readonly tag?: string;
  /**
   * What follows the `@`, such as `sha256:...`.
   * @default - none
   */
  readonly digest?: string;
}

/** Splits a reference as it is written. It fills in no `latest` and checks nothing: the formats above do that. */
export function parseImage(reference: string): ImageReference {
  const [name, digest] = splitAt(reference, reference.indexOf('@'));
  // A colon before the last slash belongs to the registry's port.
  const [repository, tag] = splitAt(name, name.indexOf(':', name.lastIndexOf('/') + 1));
  const image: { repository: string; tag?: string; digest?: string } = { repository };
  if (tag !== undefined) image.tag = tag;
  if (digest !== undefined) image.digest = digest;
  return image;
}

function splitAt(text: string, index: number): [before: string, after?: string] {
  return index < 0 ? [text] : [text.slice(0, index), text.slice(index + 1)];
}

/** Joins an image's parts as `repository:tag@digest`. */
export function formatImage({ repository, tag, digest }: ImageReference): string {
  const name = tag ? `${repository}:${tag}` : repository;
  return digest ? `${name}@${digest}` : name;
}

/** `v2`, `1.4.2` or up to four digits, and any suffix. A longer number may be a commit id, which has no order. */
const VERSION_TAG = /^(?:v(\d+(?:\.\d+)*)|(\d+(?:\.\d+)+|\d{1,4}))(?:$|[-+_])/;

/** The numbers of a tag that is a version: `1.4.2` for `v1.4.2-alpine`. */
export function versionInTag(tag = ''): string | undefined {
  const [, afterV, bare] = VERSION_TAG.exec(tag) ?? [];
  return afterV ?? bare;
}
