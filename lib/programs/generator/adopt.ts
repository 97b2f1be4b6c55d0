import type { ValuePart } from '../../manifest/recipe';
import { isBareValue, secretPartsOf, usesBcrypt, valuePartsOf } from '../../manifest/recipe-parts';
import { liveBundle } from './bundles';
import { describe } from './cluster';
import { type Context, describeKey, type TargetKey } from './context';
import { certificatesIn, isPair, validityOf } from './pem';
import { type Finding, readBack, type Reading } from './read-back';
import { contentOf, digestOf, missingInputs, render } from './render';
import { followSettings } from './renumber';
import type { Kept } from './state';
import { howToGoOn } from './waiting';

/** A value as one place in the cluster has it. */
interface Candidate extends Finding {
  readonly place: string;
  readonly rank: number;
}

/** Where places differ, the surer reading decides. */
const RANK = { bundle: 0, byContext: 1, exact: 2, bareValue: 3 };

/**
 * Takes the values that the cluster already has: those that the state lacks, and those that someone has changed.
 * It gives the names of those whose copies contradict each other.
 */
export function adoptLiveValues(context: Context): Set<string> {
  const { keys, config, state } = context;
  const readings = new Map<TargetKey, Reading>();
  for (const key of keys) {
    if (key.live) readings.set(key, readBack(key.template, key.live, config.values));
  }
  const outdated = [...readings].filter(([key]) => !isUpToDate(key, context));
  followSettings(
    outdated.flatMap(([, { findings }]) => findings),
    context,
  );

  const all = [...readings].flatMap(([key, reading]) => candidatesOf(key, reading)).concat(bundleCandidates(context));
  // A key that is up to date and still differs from the state was changed by hand, or restored from a backup.
  const upToDate = [...readings].filter(
    ([key, { exact }]) => exact && isUpToDate(key, context) && !showsState(key, context),
  );
  const edits = upToDate
    .flatMap(([key, reading]) => candidatesOf(key, reading))
    .filter((edit) => differs(edit, context));

  const disputed = new Set<string>();
  for (const name of Object.keys(config.values)) {
    const candidates = (state.values.has(name) ? edits : all).filter(({ part }) => part.value === name);
    const dispute = candidates.length > 0 ? take(name, candidates, context) : undefined;
    if (dispute === undefined) continue;
    disputed.add(name);
    context.waits.push(`${dispute}; ${howToGoOn(name, context)}`);
  }
  for (const [key, reading] of readings) {
    if (!state.written.has(key.id)) claim(key, reading, context);
  }
  return disputed;
}

export function isUpToDate({ id, template }: TargetKey, context: Context): boolean {
  return context.state.written.get(id)?.digest === digestOf(template, context);
}

/** Reading such a key back could only go wrong, as when a password holds the text that follows it. */
function showsState({ template, live }: TargetKey, context: Context): boolean {
  return live !== undefined && !usesBcrypt(template) && render(template, context).equals(live);
}

export function recordWritten({ id, template }: TargetKey, digest: string, { state }: Context): void {
  state.written.set(id, { digest, values: [...new Set(valuePartsOf(template).map(({ value }) => value))] });
}

function candidatesOf(key: TargetKey, { exact, findings }: Reading): Candidate[] {
  let rank = exact ? RANK.exact : RANK.byContext;
  if (isBareValue(key.template)) rank = RANK.bareValue;
  const place = describeKey(key);
  return findings.map((finding) => ({ ...finding, place, rank: finding.part.field === 'bundle' ? RANK.bundle : rank }));
}

function bundleCandidates({ liveBundles }: Context): Candidate[] {
  const candidates: Candidate[] = [];
  for (const [target, live] of liveBundles) {
    for (const field of target.fields) {
      if (!live || typeof field.value !== 'string') continue;
      const content = Buffer.from(certificatesIn(liveBundle(target, field, live)).join(''));
      const part: ValuePart = { value: field.value, field: 'bundle' };
      if (content.length > 0) candidates.push({ part, content, place: describe(target), rank: RANK.bundle });
    }
  }
  return candidates;
}

function differs({ part, content }: Finding, context: Context): boolean {
  if (!isCertificate(part)) return !contentOf(part, context)?.equals(content);
  const [kept] = certificatesIn(context.state.values.get(part.value)?.certificate ?? '');
  return certificatesIn(content.toString())[0] !== kept;
}

function isCertificate({ field }: ValuePart): boolean {
  return field === 'certificate' || field === 'bundle';
}

/** Puts a value in the state, or gives the reason why not. */
function take(name: string, candidates: readonly Candidate[], context: Context): string | undefined {
  const { state, config, decisions } = context;
  const certificates = surest(candidates.filter(({ part }) => isCertificate(part)));
  const others = surest(candidates.filter(({ part }) => !isCertificate(part)));
  const places = [...new Set([...certificates, ...others].map(({ place }) => place))].join(' and ');
  // Bundles may differ, since each can hold several certificates.
  if (disagree(others) || disagree(certificates.filter(({ rank }) => rank !== RANK.bundle))) {
    return `${places} disagree on the value "${name}"`;
  }

  const { type } = config.values[name];
  const content = others.at(0)?.content;
  let kept: Kept | undefined = { content: content?.toString('base64') };
  if (type === 'privateKey') kept = { key: content?.toString() };
  if (type === 'certificate') {
    kept = takenCertificate(name, certificates.at(0), content?.toString(), candidates, context);
  }
  if (!kept) return `the certificate "${name}" does not match its key in ${places}`;
  state.values.set(name, kept);
  decisions.push(`took the value "${name}" from ${places}`);
  return undefined;
}

function surest(candidates: readonly Candidate[]): Candidate[] {
  const best = Math.max(...candidates.map(({ rank }) => rank));
  return candidates.filter(({ rank }) => rank === best);
}

function disagree(candidates: readonly Candidate[]): boolean {
  return candidates.some(({ content }) => !content.equals(candidates[0].content));
}

/** Nothing, if the certificate and the key do not belong together. */
function takenCertificate(
  name: string,
  chosen: Candidate | undefined,
  liveKey: string | undefined,
  candidates: readonly Candidate[],
  { state, keys, now }: Context,
): Kept | undefined {
  const before = state.values.get(name);
  let certificate = chosen?.content.toString() ?? before?.certificate;
  if (chosen?.part.field === 'bundle') [certificate] = certificatesIn(chosen.content.toString());
  let key = liveKey ?? before?.key;
  if (certificate && key && !isPair(certificate, key)) {
    const parts = keys.flatMap(({ template }) => valuePartsOf(template));
    if (parts.some(({ value, field }) => value === name && field === 'key')) return undefined;
    key = undefined;
  }

  // Whatever is trusted now stays trusted.
  const bundles = candidates.filter(({ part }) => part.field === 'bundle').map(({ content }) => content.toString());
  const trusted = new Set(certificatesIn([...bundles, before?.certificate].join('')));
  const others = [...trusted].filter((other) => !certificate?.startsWith(other));
  const former = others.map((other) => ({ certificate: other, until: validityOf(other).to }));
  if (!before) return { key, certificate, former };
  return { key, certificate, former: [...(before.former ?? []), ...former], replacedAt: now, bundleGrewAt: now };
}

/** Makes a live key ours to write, unless that would replace a value in it. */
function claim(key: TargetKey, { exact, opaque, findings }: Reading, context: Context): void {
  const { template } = key;
  if (missingInputs(template, context).length > 0) return;
  const other = findings.find((finding) => exact && holdsOtherValue(finding, key, context));
  if (other && !showsState(key, context)) {
    const name = other.part.value;
    context.waits.push(
      `${describeKey(key)} holds another "${name}" than its other copies; ${howToGoOn(name, context)}`,
    );
    return;
  }
  // A hash may be of a password that has been changed since, and an empty key is for something else to fill.
  const holdsHash = exact && opaque && secretPartsOf(template).length === 0;
  const staysAsItIs = holdsHash || template.length === 0;
  recordWritten(key, staysAsItIs ? digestOf(template, context) : '', context);
}

function holdsOtherValue(finding: Finding, { template }: TargetKey, context: Context): boolean {
  if (finding.part.field === 'bundle' || !differs(finding, context)) return false;
  // Text that an older template had beside the value is read as a part of it.
  return isBareValue(template) || !finding.content.includes(contentOf(finding.part, context) as Buffer);
}
