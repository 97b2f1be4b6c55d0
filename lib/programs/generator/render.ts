import { createHash, createPublicKey } from 'node:crypto';
import type { Part, SecretPart, Template, ValuePart } from '../../manifest/recipe';
import { isSecretPart, secretPartsOf, valuePartsOf } from '../../manifest/recipe-parts';
import { type Context, sourceId } from './context';
import { CODECS } from './encodings';
import type { Kept } from './state';

type Input = ValuePart | SecretPart;

/** The certificate in use comes first, so a reader that takes only one gets that. */
export function bundleOf({ certificate, next, former = [] }: Kept): string[] {
  if (!certificate) return [];
  const all = [certificate, next?.certificate ?? certificate, ...former.map((entry) => entry.certificate)];
  return [...new Set(all)];
}

/** What a part stands for, if that is known. */
export function contentOf(input: Input, { state, sources }: Context): Buffer | undefined {
  if (isSecretPart(input)) return sources.get(sourceId(input));
  const kept = state.values.get(input.value) ?? {};
  if (!input.field && kept.content !== undefined) return Buffer.from(kept.content, 'base64');
  const pem = pemOf(kept, input.field);
  return pem ? Buffer.from(pem) : undefined;
}

function pemOf(kept: Kept, field: ValuePart['field']): string | undefined {
  if (field === 'certificate') return kept.certificate;
  if (field === 'bundle') return bundleOf(kept).join('');
  if (field === 'publicKey' && kept.key) {
    return createPublicKey(kept.key).export({ type: 'spki', format: 'pem' }).toString();
  }
  return kept.key;
}

function inputsOf(template: Template): Input[] {
  return [...valuePartsOf(template), ...secretPartsOf(template)];
}

export function missingInputs(template: Template, context: Context): Input[] {
  return inputsOf(template).filter((input) => !contentOf(input, context));
}

/** Changes when the key has to be written again. The content cannot tell, since a bcrypt hash differs each time. */
export function digestOf(template: Template, context: Context): string {
  const inputs = inputsOf(template).map((input) => contentOf(input, context)?.toString('base64'));
  return createHash('sha256').update(JSON.stringify({ template, inputs })).digest('base64');
}

/** Requires that no input is missing. */
export function render(template: Template, context: Context): Buffer {
  return Buffer.concat(template.map((part) => renderPart(part, context)));
}

function renderPart(part: Part, context: Context): Buffer {
  if (typeof part === 'string') return Buffer.from(part);
  if ('base64' in part) return Buffer.from(part.base64, 'base64');
  if ('encode' in part) return Buffer.from(CODECS[part.encode].encode(render(part.of, context), context.libraries));
  if ('indent' in part) {
    const text = render(part.of, context).toString();
    return Buffer.from(text.replaceAll('\n', `\n${' '.repeat(part.indent)}`));
  }
  return contentOf(part, context) as Buffer;
}
