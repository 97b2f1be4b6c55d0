import { remembered } from '../remember';
import { findAssignments } from './assignments';
import { findInCommands } from './commands';
import { findLogins } from './logins';
import { findPrivateKeys, isBinaryPrivateKey, PRIVATE_KEY } from './private-keys';
import { findInSetting } from './settings';
import { matchesOf, type SecretSign, signAt } from './sign';
import { findTokens } from './tokens';

/** Shorter text cannot hold both a secret and what gives it away. */
const SHORTEST = 8;
/** Most text in a manifest is a name such as this, too short for any token. */
const PLAIN_NAME = /^[\w./-]{0,19}$/;
const ENV_FILE = /\.env(?:\.(?!example|sample|template|dist)\w+)?$|\.envrc$/;
/** `{40,}` would keep a stack entry for each character. */
const BASE64 = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{40}[A-Za-z\d+/]*/g;

const shippedTexts = new Set<string>();
const findInTextOnce = remembered((text) => (shippedTexts.has(text) ? [] : findInText(text, false)));

/**
 * Marks the text of a program that this package ships, which its tests search so that no run has to.
 * @internal
 */
export function shipped(text: string): string {
  shippedTexts.add(text);
  return text;
}

/**
 * The secrets in a text, sure signs first and then in the order of the text. It takes linear time.
 * `name` is the variable, field or file that the text is the value of.
 */
export function findSecrets(text: string, name = ''): SecretSign[] {
  const asSetting = findInSetting(name, text);
  if (text.length < SHORTEST || PLAIN_NAME.test(text)) return asSetting;
  const inText = ENV_FILE.test(name) ? findInText(text, true) : findInTextOnce(text);
  return withoutOverlaps([...inText, ...asSetting]);
}

function findInText(text: string, isEnvFile: boolean): SecretSign[] {
  return [...findByForm(text), ...findInBase64(text), ...findAssignments(text, isEnvFile), ...findInCommands(text)];
}

/** The same for a file that need not be text. */
export function findSecretsInBytes(bytes: Buffer, name = ''): SecretSign[] {
  if (isBinaryPrivateKey(bytes)) return [{ kind: PRIVATE_KEY, sure: true, start: 0, end: bytes.length }];
  // Without its zero bytes, ASCII in UTF-16 reads as it does in any other encoding.
  return findSecrets(bytes.toString('latin1').replace(/^\xff\xfe|^\xfe\xff|^\xef\xbb\xbf|\0/g, ''), name);
}

function findByForm(text: string): SecretSign[] {
  return [...findPrivateKeys(text), ...findLogins(text), ...findTokens(text)];
}

/** Kubeconfigs and Helm values hold keys in base64. */
function findInBase64(text: string): SecretSign[] {
  return matchesOf(BASE64, text).flatMap((run) => {
    const inside = findByForm(Buffer.from(run[0], 'base64').toString('latin1')).find(({ sure }) => sure);
    return inside ? signAt(run, `${inside.kind} in base64`, true) : [];
  });
}

/** One secret often shows in several ways, such as by its format and by its name. */
function withoutOverlaps(signs: SecretSign[]): SecretSign[] {
  if (signs.length < 2) return signs;
  const kept: SecretSign[] = [];
  for (const sign of signs.sort((a, b) => a.start - b.start)) {
    const last = kept.at(-1);
    if (!last || sign.start >= last.end) kept.push(sign);
    else if (sign.sure && !last.sure) kept[kept.length - 1] = sign;
  }
  return kept.sort((a, b) => Number(b.sure) - Number(a.sure));
}
