import { describe, isKind, type KubeObject } from '../../manifest/object';
import type { GivenValue } from './facts';
import { nameAt } from './names';
import { hasHashOf, opaqueHashesIn } from './password-hashes';
import { secretData, textOutsideSecrets, withDecoded } from './texts';

const LONG_WORD = /[^\s"']{22,}/g;

/** What the chart and its user say of a hash. */
export interface HashOrigins {
  /** The chart's default values, whose names may tell that one is a hash. */
  readonly defaults: readonly GivenValue[];
  /** Whether it comes from the user's values alone, and so is of a password of theirs. */
  isUsers(hash: string): boolean;
}

/** The hashes that stay the same in two renders. A new password would not match one that is of the old. */
export class FixedHashes {
  private readonly holders: { readonly name: string; readonly words: string; readonly isOpaque: boolean }[];

  public constructor(first: readonly KubeObject[], second: readonly KubeObject[], origins: HashOrigins) {
    const inFirst = first.map(textOf).join('\n');
    const wordsInFirst = new Set(inFirst.match(LONG_WORD));
    const inDefaults = origins.defaults.flatMap(({ path, text }) => opaqueHashesIn(`${nameAt({}, path)}: ${text}`));
    this.holders = second.map((object) => {
      const text = textOf(object);
      const opaque = [...opaqueHashesIn(text), ...inDefaults.filter((hash) => text.includes(hash))];
      return {
        name: describe(object),
        words: (text.match(LONG_WORD) ?? []).filter((word) => wordsInFirst.has(word)).join('\n'),
        isOpaque: opaque.some((hash) => inFirst.includes(hash) && !origins.isUsers(hash)),
      };
    });
  }

  /** Says which object has a hash that is, or may be, of this password. */
  public causeFor(password: string): string | undefined {
    const certain = this.holders.find(({ words }) => hasHashOf(words, password));
    if (certain) return `${certain.name} has a hash of it that cannot follow a new one`;
    const possible = this.holders.find(({ isOpaque }) => isOpaque);
    return possible && `${possible.name} has a hash that may be of it`;
  }
}

function textOf(object: KubeObject): string {
  const keys = isKind(object, 'Secret') ? [...secretData(object)].map(([key, text]) => `${key}: ${text}`) : [];
  return [...keys, textOutsideSecrets([object])].flatMap((text) => withDecoded(text)).join('\n');
}
