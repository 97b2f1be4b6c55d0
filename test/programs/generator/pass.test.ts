import { compareSync, hashSync } from 'bcryptjs';
import fc from 'fast-check';
import { ALPHABETS, type Template } from '../../../lib/manifest/recipe';
import { Secrets, TEXT } from './support';

const P = { value: 'p' };
const Q = { value: 'q' };
const url = (host: string, password = P): Template => ['postgres://shop:', password, `@${host}/shop`];
let secrets: Secrets;

beforeEach(() => void (secrets = new Secrets()));

describe('a new version of the recipe', () => {
  test('adds keys and values, and keeps the old ones', async () => {
    await secrets.run({ p: TEXT }, { db: { password: [P], config: ['a: ', P, '\n'] } });
    const { password } = secrets.get('db')!;
    const longer = { ...TEXT, length: 20 };
    expect(
      await secrets.run(
        { p: longer, q: longer },
        { db: { password: [P], added: [Q], config: ['a: ', P, '\nb: ', Q, '\n'] } },
      ),
    ).toEqual([]);
    const { added } = secrets.get('db')!;
    expect(added).toHaveLength(20);
    expect(secrets.get('db')).toEqual({ password, added, config: `a: ${password}\nb: ${added}\n` });
  });

  test('removes a key that has left, unless it holds a value that has left too', async () => {
    await secrets.run({ p: TEXT, q: TEXT }, { db: { password: [P], url: url('db'), debug: ['true'], root: [Q] } });
    secrets.set('db', { theirs: 'kept' });
    await secrets.run({ p: TEXT }, { db: { password: [P] } });
    expect(Object.keys(secrets.get('db')!)).toEqual(['password', 'root', 'theirs']);
  });

  test('that renames a value keeps it, and waits where it cannot be read back', async () => {
    await secrets.run({ p: TEXT }, { web: { url: url('db') } });
    const before = secrets.get('web');
    const [wait] = await secrets.run({ q: TEXT }, { web: { url: ['host=db password=', Q] } });
    expect(wait).toContain('no one value can be read from the key url of Secret shop/web');
    expect(await secrets.run({ q: TEXT }, { web: { url: url('db', Q) } })).toEqual([]);
    expect(secrets.get('web')).toEqual(before);
  });

  test('that adds, moves or drops a setting of a config file keeps the value of each other setting', async () => {
    const deploy = async (...settings: string[]) => {
      const names = settings.map((_, index) => (index === 0 ? 'web/config' : `web/config/${index + 1}`));
      const config = settings.flatMap((setting, index) => [`${setting}:\n  key: `, { value: names[index] }, '\n']);
      const values = Object.fromEntries(names.map((name) => [name, TEXT]));
      // The first pass saves the state, and gets no further.
      secrets.refusing = 'web';
      await secrets.run(values, { web: { config } });
      secrets.refusing = undefined;
      expect(await secrets.run(values, { web: { config } })).toEqual([]);
      return Object.fromEntries(
        [...secrets.get('web')!.config.matchAll(/(\w+):\s+key: (\w+)/g)].map((m) => m.slice(1)),
      );
    };
    const { db, session } = await deploy('db', 'session');
    const added = await deploy('cache', 'db', 'session');
    expect(added).toMatchObject({ db, session });
    expect(new Set(Object.values(added)).size).toBe(3);
    expect(await deploy('session', 'cache', 'db')).toEqual(added);
    expect(await deploy('cache', 'db')).toEqual({ cache: added.cache, db });
    expect(await deploy('session', 'cache', 'db')).toEqual(added);
  });

  test.each(['published', ''])('that has the text %j for a password waits until that is given up', async (text) => {
    await secrets.run({ p: TEXT }, { db: { password: [P] }, web: { url: url('db') } });
    const before = [secrets.get('db'), secrets.get('web')];
    const plain = { db: { password: [text] }, web: { url: [`postgres://shop:${text}@db/shop`] } };
    expect(await secrets.run({}, plain)).toEqual([
      expect.stringContaining('password of Secret shop/db holds a generated'),
    ]);
    expect([secrets.get('db'), secrets.get('web')]).toEqual(before);
    secrets.set('db', { password: '' });
    expect(await secrets.run({}, plain)).toEqual([]);
    expect([secrets.get('db'), secrets.get('web')]).toEqual([{ password: text }, { url: plain.web.url[0] }]);
  });

  test('that makes one value of two generated ones replaces neither, while a reference may replace one', async () => {
    await secrets.run({ p: TEXT, q: TEXT }, { db: { a: [P], b: [Q] } });
    const before = secrets.get('db');
    expect((await secrets.run({ p: TEXT }, { db: { a: [P], b: [P] } })).join()).toContain('key b of Secret shop/db');
    expect(secrets.get('db')).toEqual(before);
    secrets.set('mine', { password: 'chosen' });
    const reference = { secret: 'mine', key: 'password', namespace: 'shop' };
    expect(await secrets.run({ p: TEXT }, { db: { a: [P], b: [reference] } })).toEqual([]);
    expect(secrets.get('db')).toEqual({ ...before, b: 'chosen' });
  });

  test('that makes one value of two different texts replaces neither', async () => {
    await secrets.run({}, { db: { a: ['one'], b: ['two'] } });
    expect((await secrets.run({ p: TEXT }, { db: { a: [P], b: [P] } })).join()).toContain('disagree on the value "p"');
    expect(secrets.get('db')).toEqual({ a: 'one', b: 'two' });
  });

  test('that shortens a template does not take the rest of the old text for a new password', async () => {
    await secrets.run({ p: TEXT }, { db: { password: [P], dsn: ['password=', P, ' sslmode=disable'] } });
    const { password } = secrets.get('db')!;
    await secrets.run({ p: TEXT }, { db: { password: [P], dsn: ['password=', P] } });
    expect(secrets.get('db')).toEqual({ password, dsn: `password=${password}` });
  });
});

describe('a Secret that is already there', () => {
  test.each<[string, Template, string]>([
    ['a URL with another host', url('db'), 'postgres://shop:live-1@old:5432/shop?ssl=1'],
    [
      'a file with more lines',
      ['user: shop\npassword: ', P, '\nport: 1\n'],
      'user: shop\npassword: live-1\nhost: x\nport: 1\n',
    ],
    ['a file with CRLF', ['[db]\npassword = ', P, '\n'], '[db]\r\npassword = live-1\r\n'],
    [
      'the second of two sections',
      ['a:\n  password: none\nb:\n  password: "', P, '"\n'],
      'b:\n  password: "live-1"\na:\n  password: "x"\n',
    ],
    ['a pull secret', ['{"auth":"', { encode: 'base64', of: ['bot:', P] }, '"}'], `{"auth":"${btoa('bot:live-1')}"}`],
    ['an indented block', ['env: |\n  ', { indent: 2, of: ['A=1\nB=', P] }, '\n'], 'env: |\n  A=1\n  B=live-1\n'],
  ])('gives the password in %s', async (_, template, live) => {
    secrets.set('web', { file: live });
    expect(await secrets.run({ p: TEXT }, { db: { password: [P] }, web: { file: template } })).toEqual([]);
    expect(secrets.get('db')).toEqual({ password: 'live-1' });
  });

  test.each<[string, Template, string]>([
    ['text of another form', url('db'), 'host=db password=live-1'],
    ['a line that occurs twice', ['b:\n  password: ', P, '\n'], 'x:\n  password: live-1\ny:\n  password: live-2\n'],
    ['a hash', ['admin:', { encode: 'bcrypt', of: [P] }], `admin:${hashSync('live-1', 4)}`],
  ])('gets no second password beside %s, until the user asks', async (_, template, live) => {
    secrets.set('web', { file: live });
    const recipe = { db: { password: [P] }, web: { file: template } };
    const [wait] = await secrets.run({ p: TEXT }, recipe);
    expect(wait).toContain("kubectl annotate secret -n shop values 'hookless.dev/rotate=p'");
    expect(secrets.get('db')).toBeUndefined();
    expect(secrets.get('web')).toEqual({ file: live });
    expect(secrets.get('values')).toBeDefined();

    secrets.rotate('p');
    expect(await secrets.run({ p: TEXT }, recipe)).toEqual([]);
    expect(secrets.get('db')!.password).toHaveLength(16);
    expect(secrets.get('web')).not.toEqual({ file: live });
  });

  test.each([
    ['two keys', [P], 'two', 'disagree on the value "p"'],
    ['a key and a URL', url('db'), 'postgres://shop:two@db/shop', 'holds another "p"'],
  ])('keeps %s that disagree, and says so', async (_, template, live, message) => {
    secrets.set('db', { password: 'one', copy: live });
    for (let run = 0; run < 2; run++) {
      expect((await secrets.run({ p: TEXT }, { db: { password: [P], copy: template } })).join()).toContain(message);
      expect(secrets.get('db')).toEqual({ password: 'one', copy: live });
    }
  });

  test('keeps a lone hash, text that is not in the encoding, and a key that the recipe leaves empty', async () => {
    const live = { hash: hashSync('changed', 4), key: 'not base64!', token: 'filled' };
    secrets.set('web', live);
    const web = { hash: [{ encode: 'bcrypt', of: [P] }], key: [{ encode: 'base64', of: [Q] }], token: [] } as const;
    expect(await secrets.run({ p: TEXT, q: TEXT }, { web })).toEqual([]);
    expect(secrets.get('web')).toEqual(live);
  });

  test('a password that holds the text after it is never cut short', async () => {
    const live = { user: 'a:b', password: 'c', login: 'a:b:c' };
    secrets.set('db', live);
    for (let run = 0; run < 2; run++) {
      expect(await secrets.run({ p: TEXT, q: TEXT }, { db: { user: [P], password: [Q], login: [P, ':', Q] } })).toEqual(
        [],
      );
      expect(secrets.get('db')).toEqual(live);
    }
  });

  test('any password is read back from any reversible encoding', async () => {
    const encodings = fc.array(
      fc.constantFrom('base64', 'hex', 'url', 'urlQuery', 'json', 'singleQuoted', 'shellQuoted', 'backslashQuoted'),
      {
        minLength: 1,
        maxLength: 3,
      },
    );
    const password = fc.string({ unit: 'grapheme', minLength: 1 });
    const property = fc.asyncProperty(password, encodings, async (given, chain) => {
      const encoded = chain.reduce<Template>((of, encode) => [{ encode, of }], [P]);
      const recipe = { db: { password: [P] }, web: { file: ['key=', ...encoded, '\nend\n'] } };
      const first = new Secrets();
      first.set('db', { password: given });
      await first.run({ p: TEXT }, recipe);
      const second = new Secrets();
      second.set('web', first.get('web')!);
      await second.run({ p: TEXT }, recipe);
      expect(second.get('db')).toEqual({ password: given });
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

test('a rotation reaches every copy and every hash, once', async () => {
  const recipe = {
    db: { password: [P], other: [Q] },
    web: { url: url('db'), hash: [{ encode: 'bcrypt', of: [P] }] as Template },
  };
  await secrets.run({ p: TEXT, q: TEXT }, recipe);
  const before = secrets.get('db')!;
  secrets.rotate('db/password, db/pasword');
  await secrets.run({ p: TEXT, q: TEXT }, recipe);
  const { password } = secrets.get('db')!;
  const web = secrets.get('web')!;
  expect(password).not.toBe(before.password);
  expect(web.url).toContain(password);
  expect(compareSync(password, web.hash)).toBe(true);
  expect(secrets.log.join()).toContain('did not rotate "db/pasword"');

  await secrets.run({ p: TEXT, q: TEXT }, recipe);
  expect([secrets.get('db'), secrets.get('web')]).toEqual([{ ...before, password }, web]);
});

test('a text has a character of each required class', async () => {
  const names = Array.from({ length: 20 }, (_, index) => `v${index}`);
  const value = { type: 'text', length: 3, alphabet: ALPHABETS.letters, requires: ['0', '_'] } as const;
  await secrets.run(Object.fromEntries(names.map((name) => [name, value])), {
    db: Object.fromEntries(names.map((name) => [name, [{ value: name }]])),
  });
  for (const text of Object.values(secrets.get('db')!)) expect(text).toMatch(/^(?=.*0)(?=.*_).{3}$/);
});

test('a refusal that echoes the values is told without them, and holds up no other Secret', async () => {
  secrets.refusing = 'a';
  const waits = await secrets.run({ p: TEXT }, { a: { url: url('db') }, b: { constructor: [P] } });
  expect(waits).toEqual(['the API server refused to create Secret shop/a: denied: *** ***']);
  expect(secrets.get('b')!.constructor).toHaveLength(16);
});

test('a damaged state stops the pass, and is not quoted', async () => {
  secrets.set('values', { 'state.json': '{"values":{"p":"hunter2' });
  await expect(secrets.run({ p: TEXT }, { db: { password: [P] } })).rejects.toThrow(
    /^Secret shop\/values is damaged, or from a newer generator; restore it from a backup$/,
  );
  expect(secrets.get('db')).toBeUndefined();
});
