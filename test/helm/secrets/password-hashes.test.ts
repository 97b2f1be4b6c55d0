import { createHash } from 'node:crypto';
import { hashSync } from 'bcryptjs';
import { configMap, secret } from '../../support/manifests';
import { sha256, template } from './support';

const PASSWORD = 'published';
const BCRYPT = hashSync(PASSWORD, 4).replace('$2b$', '$2y$');
const APR1 = '$apr1$Zx8q2LmN$3kT9vQ2xLm8Zr4wPb5yHc.';
const digest = (algorithm: string) => createHash(algorithm).update(PASSWORD).digest();
const made = { value: 'login/password' };
const KEPT = "keeps the chart's published password from login.password";

/** Its values have the password, and beside it this text under this name. */
const shipping = (name: string, text: string) => ({
  defaults: { login: { password: PASSWORD, [name]: text } },
  render: ({ login }: any) => [secret('login', { password: login.password, users: login[name] })],
});

describe('a hash of a published password, in the default values', () => {
  test.each([
    ['htpasswd', `admin:${BCRYPT}`, ['admin:', { encode: 'bcrypt', of: [made] }]],
    ['passwordHash', BCRYPT, [{ encode: 'bcrypt', of: [made] }]],
    ['users', `admin:${BCRYPT}\nguest:!`, ['admin:', { encode: 'bcrypt', of: [made] }, '\nguest:!']],
    ['hashedPassword', sha256(PASSWORD), [{ encode: 'sha256', of: [made] }]],
  ])('follows the new password, as %s', (name, text, users) => {
    const { recipe, warnings, renders } = template(shipping(name, text));
    expect([recipe('login').keys, warnings, renders]).toEqual([{ password: [made], users }, '', 2]);
  });

  test.each([
    ['is a reference', { valuesFromSecrets: { 'db.password': { secret: { secretName: 'mine' }, key: 'pw' } } }],
    ['is kept', { notSecret: ['db.password'] }],
  ])('keeps the password if another of the same text %s', (_what, options) => {
    const { defaults, render } = shipping('htpasswd', `admin:${BCRYPT}`);
    const chart = {
      defaults: { db: { password: PASSWORD }, ...defaults },
      render: (values: any) => [...render(values), secret('db', { password: values.db.password })],
    };
    const { recipe, warnings } = template(chart, {}, options);
    expect(recipe('login').keys).toEqual({ password: [PASSWORD], users: [`admin:${BCRYPT}`] });
    expect(warnings).toContain(KEPT);
  });

  test.each(['existing', 'keep'] as const)("keeps the password if the choice for the hash's Secret is %s", (users) => {
    const { defaults } = shipping('htpasswd', `admin:${BCRYPT}`);
    const render = ({ login }: any) => [
      secret('login', { password: login.password }),
      secret('users', { users: login.htpasswd }),
    ];
    const { recipe, warnings } = template({ defaults, render }, {}, { secrets: { users } });
    expect(recipe('login').keys.password).toEqual([PASSWORD]);
    expect(warnings).toContain(KEPT);
  });

  test('keeps the password if the user keeps the hash', () => {
    const { recipe, warnings } = template(
      shipping('htpasswd', `admin:${BCRYPT}`),
      {},
      { notSecret: ['login.htpasswd'] },
    );
    expect(recipe('login').keys).toEqual({ password: [PASSWORD], users: [`admin:${BCRYPT}`] });
    expect(warnings).toContain(KEPT);
  });

  test("is still the chart's in the user's copy of the values", () => {
    const chart = shipping('htpasswd', `admin:${APR1}`);
    expect(template(chart, chart.defaults).recipe('login').keys.password).toEqual([PASSWORD]);
  });

  test.each(['password_hash', 'hashedPassword'])('keeps the password if only its name %s tells', (name) => {
    const hash = 'Zx8q2LmN3kT9vQ2xLm8Zr4wPb5yHcQ1sD6fG0jK7nV2aE4uW';
    const { recipe, warnings } = template(shipping(name, hash));
    expect(recipe('login').keys).toEqual({ password: [PASSWORD], users: [hash] });
    expect(warnings).toContain(`${KEPT}, since Secret login has a hash that may be of it`);
  });

  test("follows each user's password in a list of users", () => {
    const users = `admin:${BCRYPT}\nguest:${hashSync('visitor', 4)}`;
    const chart = {
      defaults: { admin: { password: PASSWORD }, guest: { password: 'visitor' }, users },
      render: ({ admin, guest, users }: any) => [secret('login', { a: admin.password, g: guest.password, users })],
    };
    const hashOf = (value: string) => ({ encode: 'bcrypt', of: [{ value }] });
    expect(template(chart).recipe('login').keys.users).toEqual([
      'admin:',
      hashOf('login/a'),
      '\nguest:',
      hashOf('login/g'),
    ]);
  });

  test('stays, with a warning, if no Secret has its password', () => {
    const { defaults } = shipping('htpasswd', `admin:${BCRYPT}`);
    const render = ({ login }: any) => [secret('login', { users: login.htpasswd })];
    const { recipe, warnings } = template({ defaults, render });
    expect(recipe('login').keys.users).toEqual([`admin:${BCRYPT}`]);
    expect(warnings).toContain("keeps the chart's published password from login.htpasswd");
  });

  test('stays with a password that the user keeps', () => {
    const { recipe, warnings } = template(shipping('htpasswd', `admin:${BCRYPT}`), {}, { notSecret: ['login'] });
    expect([recipe('login').keys, warnings]).toEqual([{ password: [PASSWORD], users: [`admin:${BCRYPT}`] }, '']);
  });

  test.each([
    ['MD5', digest('md5').toString('hex')],
    ['SHA-256 in upper case', sha256(PASSWORD).toUpperCase()],
    ['{SHA}', `admin:{SHA}${digest('sha1').toString('base64')}`],
    ['SHA-384', digest('sha384').toString('hex')],
    ["MySQL's", `*${digest('sha1').toString('hex').toUpperCase().replace(/.{4}$/, '0000')}`],
    ["PgBouncer's", `md5${sha256('salted').slice(0, 32)}`],
    ["Jupyter's", `sha1:0a1b2c3d4e5f:${sha256('salted').slice(0, 40)}`],
    ['apr1', `admin:${APR1}`],
    ["Django's PBKDF2", 'pbkdf2_sha256$600000$Zx8q2LmN$3kT9vQ2xLm8Zr4wPb5yHcQ1sD6fG0jK7nV2aE4uW8oI='],
    ['too dear a bcrypt', `admin:${BCRYPT.replace('$04$', '$15$')}`],
  ])('keeps the password, with a warning, if it is %s', (_form, text) => {
    const { recipe, warnings } = template(shipping('htpasswd', text));
    expect(recipe('login').keys).toEqual({ password: [PASSWORD], users: [text] });
    expect(warnings).toContain(KEPT);
  });
});

describe("a hash in the chart's templates", () => {
  const beside = (object: (values: any) => object) => ({
    defaults: { login: { password: PASSWORD }, other: '' },
    render: (values: any) => [secret('login', { password: values.login.password }), object(values)],
  });

  test.each([
    ['bcrypt', `admin: { hash: "${BCRYPT}" }`],
    ['SHA-256', `<password_sha256_hex>${sha256(PASSWORD)}</password_sha256_hex>`],
    ['Argon2', 'admin = $argon2id$v=19$m=65536,t=3,p=4$Zx8q2LmNZx8q2LmN$3kT9vQ2xLm8Zr4wPb5yHcQ1sD6fG0jK7nV2aE4uW8oI'],
    ["RabbitMQ's", '{ "password_hash": "Zx8q2LmN3kT9vQ2xLm8Zr4wPb5yHcQ1sD6fG0jK7nV2aE4uW" }'],
    ['{SSHA}', 'rootpw {SSHA}3kT9vQ2xLm8Zr4wPb5yHcQ1sD6fG0jK7'],
    [
      'SCRAM',
      "'SCRAM-SHA-256$4096:Zx8q2LmNZx8q2LmN$3kT9vQ2xLm8Zr4wPb5yHcQ1sD6fG0jK7=:nV2aE4uW8oI3kT9vQ2xLm8Zr4wPb5y='",
    ],
  ])('keeps the password if it is %s', (_form, users) => {
    const { recipe, warnings } = template(beside(() => configMap('users', { users })));
    expect(recipe('login').keys.password).toEqual([PASSWORD]);
    expect(warnings).toContain(KEPT);
  });

  test.each([
    ['a hash of another password', hashSync('another', 4)],
    ["a script's variables", 'cp $HOME/$NAME/opt/application/configuration/defaults .'],
    ['a class path', 'java -cp $APP_HOME$CONF_DIR/lib/myApplicationLauncher.jar'],
    ['a rewrite', 'rewrite ^ $scheme$host$uri/api/v1/namespaces/myAppName; rewrite ^ $1$2/api/v1/namespaces/myAppName'],
    ['an image', `image: example.com/shop:1@sha256:${sha256('image')}`],
    ["nginx's variables", 'return 301 $scheme://$host$request_uri/documentation/reference/index;'],
  ])('is told from %s', (_what, users) => {
    expect(template(beside(() => configMap('users', { users }))).recipe('login').keys.password).toEqual([made]);
  });

  test("is told from a hash of the user's", () => {
    const chart = beside(({ other }) => configMap('users', { other }));
    expect(template(chart, { other: APR1 }).recipe('login').keys.password).toEqual([made]);
  });

  test('keeps the password if a ConfigMap gets the hash from the values', () => {
    const chart = {
      ...beside(({ hash }) => configMap('users', { hash })),
      defaults: { login: { password: PASSWORD }, hash: BCRYPT },
    };
    const { recipe, get, warnings } = template(chart);
    expect([recipe('login').keys.password, get('ConfigMap', 'users').data.hash]).toEqual([[PASSWORD], BCRYPT]);
    expect(warnings).toContain(KEPT);
  });
});

test.each(['admin:letmein', 'user=admin;key=letmein', '{"key":"letmein"}', `admin:${hashSync('unknown', 4)}`])(
  'no random word takes the place of the default %s',
  (text) => {
    const { recipe, warnings } = template(shipping('htpasswd', text));
    expect(recipe('login').keys).toEqual({ password: [made], users: [text] });
    expect(warnings).toContain("keeps the chart's published password from login.htpasswd");
  },
);

test.each(['Pa55=word', 'django-insecure-8f=k2l9'])('%s is a password with no parts', (password) => {
  const render = (values: any) => [secret('login', values)];
  expect(template({ defaults: { password }, render }).recipe('login').keys.password).toEqual([made]);
});

test('a kept password is reported in the key that holds it, whatever its name, and in no namesake', () => {
  const render = ({ password }: any) => [
    secret('login', { db: password, user: 'shop' }),
    configMap('init', { password }),
  ];
  const { warnings } = template({ defaults: { password: 'shop' }, render });
  expect(warnings).toContain("the key db of Secret shop/login keeps the chart's published password");
  expect(warnings).not.toContain('the key user');
});
