/** What Go's YAML parser makes of a scalar. Integers are big because Go's have 64 bits. */
export type GoScalar = string | number | bigint | boolean | null;

const WORDS = new Map<string, GoScalar>([
  ...spellings('y Y yes Yes YES on On ON true True TRUE', true),
  ...spellings('n N no No NO off Off OFF false False FALSE', false),
  ...spellings(' ~ null Null NULL', null),
  ...spellings('.nan .NaN .NAN', NaN),
  ...spellings('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...spellings('-.inf -.Inf -.INF', -Infinity),
]);

function spellings(words: string, value: GoScalar): [string, GoScalar][] {
  return words.split(' ').map((word) => [word, value]);
}

const INTEGER = /^([-+]?)(0x[0-9a-f]+|0b[01]+|0o?[0-7]+|0|[1-9][0-9]*)$/i;
const FLOAT = /^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?$/i;
/** After a leading dot, Go allows an underscore only between digits. */
const STRAY_UNDERSCORE = /(?<!\d)_|_(?!\d)/;
/** No 64-bit integer is longer, and `BigInt` is slow on long text. */
const LONGEST_INTEGER = 100;

/** Reads unquoted text. This is neither YAML 1.1 nor 1.2: `yes`, `0755` and `0o755` are converted, dates and `1:30` are not. */
export function resolvePlain(text: string): GoScalar {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  if (!/^[-+.0-9]/.test(text) || (text[0] === '.' && STRAY_UNDERSCORE.test(text))) return text;
  const digits = text.replaceAll('_', '');
  const integer = digits.length <= LONGEST_INTEGER ? INTEGER.exec(digits) : null;
  if (integer) {
    const [, sign, unsigned] = integer;
    const size = BigInt(unsigned.replace(/^0(?=[0-7])/, '0o'));
    if (sign === '-' ? size <= 2n ** 63n : size < 2n ** (sign === '+' ? 63n : 64n)) return sign === '-' ? -size : size;
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

/** A map key as the conversion to JSON spells it: `on` is "true", `010` is "8" and `1.10` is "1.1". */
export function keyText(key: Exclude<GoScalar, null>): string {
  return typeof key === 'number' ? float32Text(Math.fround(key)) : String(key);
}

/** Go's shortest `%g` form of a 32-bit float. */
function float32Text(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? '.nan' : `${value < 0 ? '-' : ''}.inf`;
  if (Object.is(value, -0)) return '-0';
  let decimals = 0;
  while (Math.fround(Number(value.toExponential(decimals))) !== value) decimals++;
  const text = value.toExponential(decimals);
  const exponent = Number(text.slice(text.indexOf('e') + 1));
  return exponent < -4 || exponent >= 6 ? text.replace(/e([-+])(\d)$/, 'e$10$2') : String(Number(text));
}
