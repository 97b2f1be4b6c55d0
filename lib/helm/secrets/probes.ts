// A digest or a change of case hides a user's value from every search. A render with another text for it does not.
import { isKind } from '../../manifest/object';
import type { Source } from '../unhook/model';
import type { GivenValue } from './facts';
import { fromBytes, toBytes } from './pair';
import { secretData, textOutsideSecrets, withDecoded } from './texts';
import { looksSecret, showsIn } from './user-values';

/** A shorter value that shows nowhere is a switch. */
const SHORTEST_PROBED = 4;
/** A template's action, an escape, or a letter or digit. Only the last may change without breaking a render. */
const SHIFTED = /\{\{.*?\}\}|\\.|([\p{L}\p{N}])/gsu;
const DIGEST_LIKE = /^(?:[\da-f]{8,}|[a-z\d+/]{27,}=*)$/im;
const LAST_OF_KIND: Readonly<Record<string, string>> = { z: 'y', Z: 'Y', 9: '8' };

/** A render's objects, with its Secrets by what becomes of them. */
export interface SortedRender {
  readonly all: readonly Source[];
  readonly made: readonly Source[];
  readonly replaced: readonly Source[];
  readonly kept: readonly Source[];
}

/** The values to change: those that are secret by their look or their place, and others that show nowhere. */
export function valuesToProbe(
  values: readonly GivenValue[],
  render: SortedRender,
  templates: readonly string[],
): { secret: GivenValue[]; unseen: GivenValue[] } {
  const candidates = values.filter((value) => {
    const isSwitch = (): boolean => templates.some((template) => template.includes(`"${value.text}"`));
    return (value.text.length >= SHORTEST_PROBED || looksSecret(value)) && !isSwitch();
  });
  if (candidates.length === 0) return { secret: [], unseen: [] };

  const decoded = (sources: readonly Source[]): string[] => secretTexts(sources).flatMap((text) => withDecoded(text));
  const outside = [textOutsideSecrets(render.all.map(({ object }) => object))];
  // A probe serves only to vet a made Secret's text, or a checksum.
  if (render.made.length === 0 && !DIGEST_LIKE.test(outside[0])) return { secret: [], unseen: [] };
  const inReplaced = decoded(render.replaced);
  const inOthers = decoded([...render.made, ...render.kept]);
  const hidden = candidates.filter((value) => looksSecret(value) || !showsIn(outside, value));
  const isReplaced = (value: GivenValue): boolean => showsIn(inReplaced, value);
  const probed = hidden.filter((value) => isReplaced(value) || !showsIn(inOthers, value));
  const secret = probed.filter((value) => looksSecret(value) || isReplaced(value));
  return { secret, unseen: probed.filter((value) => !secret.includes(value)) };
}

/** Another text of the same form: each letter and digit gives way to its neighbour. */
export function shifted(bytes: string): string {
  const next = (character: string): string =>
    LAST_OF_KIND[character] ?? String.fromCodePoint((character.codePointAt(0) as number) + 1);
  return toBytes(fromBytes(bytes).replace(SHIFTED, (found, character?: string) => (character ? next(found) : found)));
}

export function secretTexts(sources: readonly Source[]): string[] {
  return sources.flatMap(({ object }) => (isKind(object, 'Secret') ? [...secretData(object).values()] : []));
}
