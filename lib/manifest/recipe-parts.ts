// The generator's program bundles this file, so it imports types only.
import type { EncodedPart, IndentedPart, Part, SecretPart, Template, ValuePart } from './recipe';

export function isValuePart(part: Part): part is ValuePart {
  return typeof part !== 'string' && 'value' in part;
}

export function isSecretPart(part: Part): part is SecretPart {
  return typeof part !== 'string' && 'secret' in part;
}

export function isNested(part: Part): part is EncodedPart | IndentedPart {
  return typeof part !== 'string' && 'of' in part;
}

/** Every part of a template, those inside an encoding included. */
function allParts(template: Template): Part[] {
  return template.flatMap((part) => (isNested(part) ? [part, ...allParts(part.of)] : [part]));
}

export function valuePartsOf(template: Template): ValuePart[] {
  return allParts(template).filter(isValuePart);
}

export function secretPartsOf(template: Template): SecretPart[] {
  return allParts(template).filter(isSecretPart);
}

export function usesBcrypt(template: Template): boolean {
  return allParts(template).some((part) => isNested(part) && 'encode' in part && part.encode === 'bcrypt');
}

/** Whether the template is one value and nothing else, however it is encoded. */
export function isBareValue(template: Template): boolean {
  if (template.length !== 1) return false;
  const [part] = template;
  return isNested(part) ? isBareValue(part.of) : isValuePart(part);
}
