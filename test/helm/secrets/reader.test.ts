import { hashSync } from 'bcryptjs';
import { type RandomCalls, randomCallsIn } from '../../../lib/helm/secrets/random-calls';
import { Reader } from '../../../lib/helm/secrets/reader';
import { ALPHABETS } from '../../../lib/manifest/recipe';
import { plain, secret } from '../../support/manifests';
import { base64, fromStream, helmRandom, type Random, refusal, sha256, template } from './support';

const SEEDS = Array.from({ length: 300 }, (_, seed) => seed);
const text = (length: number, alphabet: string = ALPHABETS.alphanumeric) => ({ type: 'text', length, alphabet });
const value = { value: 'app/key' };
const withKey = (content: string | Buffer) => [plain('v1', 'Secret', 'app', { data: { key: base64(content) } })];

/** How many different results the seeds give. */
function distinctReadings(render: (random: Random) => (string | Buffer)[], calls: RandomCalls | undefined) {
  const results = SEEDS.map((seed) => {
    const random = helmRandom(seed);
    const [first, second] = [1, 2].map(() => render(random).map((content) => Buffer.from(content).toString('latin1')));
    const pairs = first.map((content, index) => ({ first: content, second: second[index] }));
    const reader = new Reader({ calls });
    reader.learn(pairs);
    return JSON.stringify(
      pairs.map((pair) => reader.read(pair)),
      (key, item) => (key === 'samples' ? undefined : item),
    );
  });
  return new Set(results).size;
}

function strong({ randAlpha, randNumeric, randAscii, bytes }: Random) {
  const characters = [
    ...`${randAlpha(1).toLowerCase()}_${randNumeric(1)}_${randAlpha(1).toUpperCase()}${randAscii(5).replace(/\W/g, '@')}`,
  ];
  const order = bytes(characters.length);
  return characters
    .map((character, index) => ({ character, rank: order[index] }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ character }) => character)
    .join('');
}

describe('a random value gives one recipe, whatever its samples', () => {
  const cases: [string, (random: Random) => string | Buffer, object, unknown[]?][] = [
    ['randAlphaNum 10', (r) => r.randAlphaNum(10), text(10)],
    ['randAlphaNum 5', (r) => r.randAlphaNum(5), text(5)],
    ['randAlpha 12', (r) => r.randAlpha(12), text(12, ALPHABETS.letters)],
    ['randNumeric 10', (r) => r.randNumeric(10), text(10, ALPHABETS.digits)],
    ['randAlphaNum 10 | lower', (r) => r.randAlphaNum(10).toLowerCase(), text(10, ALPHABETS.lowercaseAlphanumeric)],
    ['randAscii 10', (r) => r.randAscii(10), text(10)],
    ['randAscii 32', (r) => r.randAscii(32), text(32)],
    ['"strong" true', strong, expect.objectContaining({ length: 10, requires: expect.arrayContaining(['_']) })],
    ['uuidv4', (r) => `id: ${r.uuidv4()}`, { type: 'uuid' }, ['id: ', value]],
    ['sha256sum', (r) => sha256(r.randAlphaNum(9)), text(64, ALPHABETS.hex)],
    ['randBytes 32', (r) => base64(r.bytes(32)), { type: 'bytes', length: 32 }, [{ encode: 'base64', of: [value] }]],
    ['randBytes 24', (r) => `key: ${base64(r.bytes(24))}\n`, text(32), ['key: ', value, '\n']],
    ['randBytes 32 as data', (r) => r.bytes(32), { type: 'bytes', length: 32 }],
    ['randAlphaNum 32 | b64enc', (r) => base64(r.randAlphaNum(32)), text(32), [{ encode: 'base64', of: [value] }]],
    ['randBytes 18 after a prefix', (r) => `live-${base64(r.bytes(18))}`, text(24), ['live-', value]],
    ['a URL', (r) => `amqp://app:${r.randAlphaNum(8)}@mq/a`, text(8), ['amqp://app:', value, '@mq/a']],
    ['a path', (r) => `https://a.io/${r.randAlphaNum(13)}/x`, text(13), ['https://a.io/', value, '/x']],
    ['a line', (r) => `${r.randAlphaNum(10)}\n`, text(10), [value, '\n']],
  ];

  test.each(cases)('%s', (templates, make, definition, parts = [value]) => {
    const chart = { templates, render: (_: unknown, random: Random) => withKey(make(random)) };
    expect(template(chart).recipe('app')).toEqual({ values: { 'app/key': definition }, keys: { key: parts } });
    expect(distinctReadings((random) => [make(random)], randomCallsIn([templates]))).toBe(1);
    expect(distinctReadings((random) => [make(random)], undefined)).toBe(1);
  });

  test('strong passwords that start with the same marks', () => {
    expect(fromStream([withKey('_@_@a1Bx@y'), withKey('_@_@Qq7@zk')]).recipe('app').keys).toEqual({ key: [value] });
  });

  test('samples that share their ends, and have no digit', () => {
    const { recipe } = fromStream([withKey('abXcdefgzz'), withKey('abYhijklzz')]);
    expect(recipe('app')).toEqual({ values: { 'app/key': text(10) }, keys: { key: [value] } });
  });
});

describe('copies of a value', () => {
  test('agree across keys, Secrets and encodings', () => {
    const render = (_: unknown, { randAlphaNum, randAscii }: Random) => {
      const password = randAlphaNum(10);
      const token = randAscii(24);
      return [
        secret('app', {
          url: `postgres://app:${password}@db/app?token=${encodeURIComponent(token)
            .replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`)
            .replaceAll('%20', '+')}`,
          auth: JSON.stringify({ auth: base64(`app:${password}`), token }),
          digest: sha256(password),
          glued: `md5${password}`,
        }),
        secret('db', { password, token, other: randAlphaNum(10) }),
      ];
    };
    const texts = (random: Random) => render({}, random).flatMap(({ stringData }) => Object.values<string>(stringData));
    expect(distinctReadings(texts, randomCallsIn(['randAscii 24']))).toBe(1);
    const { recipe } = template({ templates: 'randAscii 24', render });
    const password = { value: 'db/password' };
    const token = { value: 'db/token' };
    expect(recipe('app').keys).toEqual({
      url: ['postgres://app:', password, '@db/app?token=', token],
      auth: ['{"auth":"', { encode: 'base64', of: ['app:', password] }, '","token":"', token, '"}'],
      digest: [{ encode: 'sha256', of: [password] }],
      glued: ['md5', password],
    });
    expect(recipe('db').keys).toEqual({ password: [password], token: [token], other: [{ value: 'db/other' }] });
  });

  test('a bcrypt hash follows its password, and is refused without one', () => {
    const chart = (isKept: boolean) => ({
      render: (_: unknown, { randAlphaNum }: Random) => {
        const password = randAlphaNum(12);
        return [
          secret('app', {
            a: randAlphaNum(12),
            htpasswd: `admin:${hashSync(password, 4)}`,
            password: isKept ? password : '',
          }),
        ];
      },
    });
    expect(template(chart(true)).recipe('app').keys.htpasswd).toEqual([
      'admin:',
      { encode: 'bcrypt', of: [{ value: 'app/password' }] },
    ]);
    expect(refusal(() => template(chart(false)))).toContain(
      'the key htpasswd of Secret shop/app holds the bcrypt hash',
    );
  });
});

test('a Secret with a random name is refused, even where renders may differ', () => {
  const render = (_: unknown, { randNumeric }: Random) => [secret(`a-${randNumeric(9)}`, { key: randNumeric(9) })];
  expect(refusal(() => template({ render }, {}, { ignoreRules: ['unstable-render'] }))).toContain('only one of two');
});

test.each<[string, (random: Random) => object, string]>([
  ['a short value', (r) => ({ pin: r.randNumeric(4) }), 'so short that two renders may agree'],
  ['text of varying length', (r) => ({ key: `name: ${r.randAlpha(5 + (r.bytes(1)[0] % 90))}` }), 'no random value'],
  ['a copy in another case', (r) => ((key) => ({ key, loud: key.toUpperCase() }))(r.randAlphaNum(20)), 'cannot repeat'],
])('%s is refused, once and without its text', (_name, make, cause) => {
  const seen: string[] = [];
  const render = (_: unknown, random: Random) => {
    const data = make(random);
    seen.push(...Object.values(data));
    return [secret('app', data)];
  };
  const message = refusal(() => template({ render }));
  expect(message).toContain(cause);
  expect(message).not.toContain('problems');
  expect(seen.filter((sample) => message.includes(sample))).toEqual([]);
});
