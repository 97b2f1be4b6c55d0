import { createHash } from 'node:crypto';
import type { Encoding } from '../../manifest/recipe';
import { parseJson } from '../kit/http';
import type { Libraries } from './context';

interface Codec {
  encode(content: Buffer, libraries: Libraries): string;
  /** Missing for a hash. It gives nothing for text that is not in this encoding. */
  decode?(text: string): Buffer | undefined;
}

function binary(encoding: 'base64' | 'hex'): Codec {
  return {
    encode: (content) => content.toString(encoding),
    decode(text) {
      // Node skips what it cannot decode.
      const content = Buffer.from(text, encoding);
      return content.toString(encoding) === text ? content : undefined;
    },
  };
}

function percent(space: string): Codec {
  const escape = (character: string): string =>
    character === ' ' ? space : `%${Buffer.from(character, 'latin1').toString('hex').toUpperCase()}`;
  const unescape = (_: string, hex: string): string => Buffer.from(hex, 'hex').toString('latin1');
  return {
    encode: (content) => content.toString('latin1').replace(/[^\w.~-]/g, escape),
    decode(text) {
      const bytes = Buffer.from(text.replaceAll(space, ' ')).toString('latin1');
      return Buffer.from(bytes.replace(/%([\da-f]{2})/gi, unescape), 'latin1');
    },
  };
}

function digest(algorithm: string): Codec {
  return { encode: (content) => createHash(algorithm).update(content).digest('hex') };
}

export const CODECS: Readonly<Record<Encoding, Codec>> = {
  base64: binary('base64'),
  hex: binary('hex'),
  url: percent('%20'),
  urlQuery: percent('+'),
  json: {
    encode: (content) => JSON.stringify(content.toString()).slice(1, -1),
    decode(text) {
      const value = parseJson(`"${text}"`);
      return typeof value === 'string' ? Buffer.from(value) : undefined;
    },
  },
  singleQuoted: {
    encode: (content) => content.toString().replaceAll("'", "''"),
    decode: (text) => Buffer.from(text.replaceAll("''", "'")),
  },
  shellQuoted: {
    encode: (content) => content.toString().replaceAll("'", "'\\''"),
    decode: (text) => Buffer.from(text.replaceAll("'\\''", "'")),
  },
  shellDoubleQuoted: {
    encode: (content) => content.toString().replace(/["$`\\]/g, '\\$&'),
    decode: (text) => Buffer.from(text.replace(/\\(["$`\\])/g, '$1')),
  },
  shellHeredoc: {
    encode: (content) => content.toString().replace(/[$`\\]/g, '\\$&'),
    decode: (text) => Buffer.from(text.replace(/\\([$`\\])/g, '$1')),
  },
  backslashQuoted: {
    encode: (content) => content.toString().replace(/['\\]/g, '\\$&'),
    decode: (text) => Buffer.from(text.replace(/\\(['\\])/g, '$1')),
  },
  trim: { encode: (content) => content.toString().trim(), decode: (text) => Buffer.from(text) },
  sha1: digest('sha1'),
  sha256: digest('sha256'),
  sha512: digest('sha512'),
  bcrypt: { encode: (content, libraries) => libraries.bcrypt(content.toString()) },
};
