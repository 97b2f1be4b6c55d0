/** What a chart's templates say of its random values. It settles what two samples cannot. */
export interface RandomCalls {
  /** Some value may hold `+` and `/`. */
  readonly bytes: boolean;
  /** Some value may hold any punctuation. */
  readonly ascii: boolean;
  /** Some value may be one of Bitnami's `strong` passwords. */
  readonly strong: boolean;
  /** Some value may hold only digits. */
  readonly digits: boolean;
  /** Some base64 is turned into its form for URLs. */
  readonly urlSafeBase64: boolean;
  /** The lengths of the values that have only letters, only lower case, and only upper case. */
  readonly letterLengths: readonly number[];
  readonly lowerCaseLengths: readonly number[];
  readonly upperCaseLengths: readonly number[];
}

export function randomCallsIn(templates: readonly string[]): RandomCalls {
  const lines = templates.flatMap((template) => template.match(/^.*\b(?:rand[ABN]|replace "\+").*$/gm) ?? []);
  const text = lines.join('\n');
  const lengths = (pattern: RegExp): number[] => [...text.matchAll(pattern)].map(([, length]) => Number(length));
  const lengthsThrough = (filter: string): number[] => [
    ...lengths(new RegExp(`\\brandAlpha(?:Num)? (\\d+)\\)? *\\| *${filter}\\b`, 'g')),
    ...lengths(new RegExp(`\\b${filter} \\(randAlpha(?:Num)? (\\d+)`, 'g')),
  ];
  // Every Bitnami chart has the code for these, which is the one `randAscii $passwordLength`, and few ask for one.
  const strong = templates.some((template) => /"strong" (?!false)/.test(template));
  return {
    strong,
    bytes: /\brandBytes\b/.test(text),
    ascii: strong || /\brandAscii (?!\$passwordLength)/.test(text),
    digits: /\brandNumeric (?!\d\b)/.test(text),
    urlSafeBase64: text.includes('replace "+" "-"'),
    letterLengths: lengths(/\brandAlpha (\d+)/g),
    lowerCaseLengths: lengthsThrough('lower'),
    upperCaseLengths: lengthsThrough('upper'),
  };
}
