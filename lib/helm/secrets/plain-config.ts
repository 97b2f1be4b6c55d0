// Which keys of a chart's Secret are config files, and which of those can be seen to hold no secret.
import { secretWordOf } from '../../base/secrets';
import type { Item } from '../unhook/model';
import type { ChartSecret } from './chart-secrets';
import type { ChartFacts } from './facts';
import { differs, type Pair } from './pair';
import { hasWhole, isText, textOutsideSecrets, withDecoded } from './texts';
import { derivedFrom, isListed, looksHarmless, looksSecret, showsIn, showsOutside } from './user-values';

const CONFIG_FILE = /\.(?:ya?ml|json|conf|cfg|config|ini|toml|properties|xml|sh)$/;
/** `name: value`, `name = value`, or a name alone, as of a section. With no space, `name:word` is a login. */
const SETTING = /^["']?([A-Za-z][\w.-]{0,62})["']?(?:\s*(?:=|:(?!\w)|(?<=["']):)\s*(.*))?$/;
/** A switch, a count, a size, a duration, or a short word such as `debug`. */
const PLAIN_VALUE = /^(?:|True|False|\d{1,3}|\d{1,4}[A-Za-z]{1,2}|[a-z]{1,10})$/;
/** Far wider than the names that mark a secret, since a weak password is a short word too. */
const NEAR_SECRETS =
  /pass|pw|pin\b|user|account|auth|cred|secret|token|key|salt|seed|cookie|session|admin|root|psk|otp|hmac|sign|bearer|phrase|pepper|private|community|licen[cs]e|recovery/i;

export interface ConfigSamples {
  /** The first render. */
  readonly items: readonly Item[];
  /** The Secrets that are left out. */
  readonly secrets: readonly ChartSecret[];
  readonly facts?: ChartFacts;
  readonly notSecret?: readonly string[];
}

export function isConfigFile(key: string, text: string): boolean {
  if (text === '') return false;
  return CONFIG_FILE.test(key) || (isText(text) && text.trim().includes('\n') && !text.includes('-----BEGIN'));
}

/** Whether a config file may be committed with no word from the user. */
export function isPlainConfig(secret: ChartSecret, key: string, samples: ConfigSamples): boolean {
  const texts = secret.keys.get(key) as Pair;
  const text = texts.first;
  if (differs(texts) || !isText(text) || !looksHarmless(key, text)) return false;
  const outside = textOutsideSecrets(samples.items.map(({ object }) => object));
  if (repeatsOtherKey(text, samples.secrets, outside)) return false;
  const { facts, notSecret } = samples;
  const isPlainByForm = CONFIG_FILE.test(key) && !NEAR_SECRETS.test(key) && hasOnlyPlainSettings(text, outside);
  if (!facts) return isPlainByForm;

  const literals = withDecoded(text);
  const given = [...facts.userValues, ...facts.keptDefaults].filter(({ path }) => !isListed(path, notSecret));
  const hidden = given.filter((value) => showsIn(literals, value) && !showsOutside(outside, value));
  const committed = [{ item: secret.item, keys: new Map([[key, texts]]), literals }];
  const derived = derivedFrom(facts.probes, committed);
  const fromUser = [...hidden, ...derived];
  if (fromUser.length === 0) return true;
  return !fromUser.some(looksSecret) && isPlainByForm;
}

function repeatsOtherKey(text: string, secrets: readonly ChartSecret[], outside: string): boolean {
  const others = secrets.flatMap(({ keys }) => [...keys]).filter(([key, { first }]) => !isConfigFile(key, first));
  return others.some(([key, { first }]) => {
    const isHidden = secretWordOf(key) !== undefined || !hasWhole(outside, first);
    return isHidden && hasWhole(text, first);
  });
}

/** For YAML, JSON, INI, TOML and properties. Anything else, even a comment, may be anything. */
function hasOnlyPlainSettings(text: string, outside: string): boolean {
  const settings = text.split(/[\n,{}[\]]/).map((setting) => setting.trim().replace(/^-+\s*/, ''));
  return settings.filter(Boolean).every((setting) => {
    const found = SETTING.exec(setting);
    if (!found || NEAR_SECRETS.test(found[1])) return false;
    const isNameAlone = found[2] === undefined;
    const value = isNameAlone ? found[1] : found[2].replace(/^["']|["']$/g, '');
    return PLAIN_VALUE.test(value) || hasWhole(outside, value);
  });
}
