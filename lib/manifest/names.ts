import { shorten } from '../base/text';

/** What a name must look like, and how to say so. */
export interface NameFormat {
  /** What a valid name must match. */
  readonly pattern: RegExp;
  /** The most characters that a name may have. */
  readonly max: number;
  /** The fix to print for a name that does not fit. */
  readonly advice: string;
}

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const WORD = '[A-Za-z0-9](?:[-\\w.]*[A-Za-z0-9])?';
const ENDS = 'with a letter or digit at both ends';

/** A name of lower-case letters, digits and dashes, such as that of a namespace. */
export const DNS_LABEL: NameFormat = {
  pattern: new RegExp(`^${LABEL}$`),
  max: 63,
  advice: `lower-case letters, digits and "-", ${ENDS}`,
};
/** DNS labels joined by dots, which is what most kinds allow as a name. */
export const DNS_SUBDOMAIN: NameFormat = {
  pattern: new RegExp(`^${LABEL}(?:\\.${LABEL})*$`),
  max: 253,
  advice: `lower-case letters, digits, "-" and ".", ${ENDS}`,
};
export const SERVICE_NAME: NameFormat = {
  pattern: new RegExp(`^(?=[a-z])${LABEL}$`),
  max: 63,
  advice: 'lower-case letters, digits and "-", starting with a letter',
};
export const PATH_SEGMENT: NameFormat = {
  pattern: /^(?!\.\.?$)[^/%\p{Cc}]+$/u,
  max: 253,
  advice: 'any text without "/", "%" or a control character',
};
/** The value of a label, which may be empty. */
export const LABEL_VALUE: NameFormat = {
  pattern: new RegExp(`^(?:${WORD})?$`),
  max: 63,
  advice: `letters, digits, "-", "_" and ".", ${ENDS}`,
};
/** The key of a label or an annotation, with an optional prefix such as `example.com/`. */
export const LABEL_KEY: NameFormat = {
  pattern: new RegExp(`^(?:${LABEL}(?:\\.${LABEL})*/)?(?=.{1,63}$)${WORD}$`),
  max: 317,
  advice: 'an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" and "."',
};
/** A key of a ConfigMap or a Secret. */
export const DATA_KEY: NameFormat = {
  pattern: /^(?!\.\.|\.$)[-\w.]+$/,
  max: 253,
  advice: 'letters, digits, "-", "_" and "."',
};

/** What is wrong with a name, if anything. */
export function nameFault(
  name: unknown,
  { pattern, max, advice }: NameFormat,
): { message: string; fix: string } | undefined {
  if (typeof name !== 'string') return { message: `${JSON.stringify(name)} is not text`, fix: 'put it in quotes' };
  if (name.length > max) {
    return {
      message: `"${shorten(name, 300)}" has ${name.length} characters, and the limit is ${max}`,
      fix: `shorten it by ${name.length - max}`,
    };
  }
  return pattern.test(name) ? undefined : { message: `${JSON.stringify(name)} is not valid`, fix: `use ${advice}` };
}
