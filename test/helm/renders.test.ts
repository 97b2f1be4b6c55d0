import { hashSync } from 'bcryptjs';
import { configMap, deployment, plain, secret } from '../support/manifests';
import { mounts } from '../support/objects';
import { base64, type Chart, refusal, sha256, template, withPodAnnotations } from './secrets/support';

const from = (secretName: string, key: string) => ({ secret: { secretName }, key });
const keyRef = (name: string, key: string) => ({ secretKeyRef: { name, key } });

describe('a published password', () => {
  const defaults = { db: { password: 'shop', user: 'shop' }, client: { dbPassword: 'shop' } };
  const objectsFor = ({ db, client }: any) => [
    secret('db', { password: db.password, user: db.user }),
    secret('web', { url: `pg://${db.user}:${client.dbPassword}@db/shop`, auth: base64(`${db.user}:${db.password}`) }),
  ];
  const chartWith = (more: (values: any) => object[] = () => []): Chart => ({
    defaults,
    render: (values) => [...objectsFor(values), ...more(values)],
  });
  const password = { value: 'db/password' };

  test('is made in the cluster, with every copy and no namesake, in two renders', () => {
    const web = ({ db }: any) => [deployment('web', { container: { env: [{ name: 'PW', value: db.password }] } })];
    const { recipe, pod, renders, warnings } = template(chartWith(web));
    expect(recipe('db').keys).toEqual({ password: [password], user: ['shop'] });
    expect(recipe('web').keys).toEqual({
      url: ['pg://shop:', password, '@db/shop'],
      auth: [{ encode: 'base64', of: ['shop:', password] }],
    });
    expect(pod('web').spec.containers[0].env).toEqual([{ name: 'PW', valueFrom: keyRef('db', 'password') }]);
    expect([renders, warnings]).toEqual([2, '']);
  });

  test.each<[string, (values: any) => object[]]>([
    ['a ConfigMap has a copy', ({ db }) => [configMap('init', { sql: `create user shop with '${db.password}'` })]],
    ['the chart spells it out again', () => [configMap('init', { url: 'pg://shop:shop@db' })]],
    ['a Secret has it in another case', ({ db }) => [secret('loud', { word: db.password.toUpperCase() })]],
    ['a Secret has a salted digest', ({ db }) => [secret('salted', { hash: sha256(`salt${db.password}`) })]],
    ['the chart refuses any other', ({ db }) => (db.password === 'shop' ? [] : JSON.parse('fail'))],
  ])('stays, with a warning, where %s', (_name, more) => {
    const { recipe, warnings } = template(chartWith(more));
    expect(recipe('db').keys.password).toEqual(['shop']);
    expect(warnings).toContain("keeps the chart's published password from db.password");
    // The login in base64 keeps the password too.
    expect(warnings).toContain('keys.auth holds what looks like a token or key');
    const notSecret = [...warnings.matchAll(/--not-secret ([^\s;]+)/g)].flatMap(([, paths]) => paths.split(','));
    const silenced = template(chartWith(more), {}, { notSecret });
    expect([silenced.warnings, silenced.recipe('db').keys.password]).toEqual(['', ['shop']]);
  });

  test('is left as it is in a kept Secret, and where no Secret has it', () => {
    expect(template(chartWith(), {}, { secrets: { '*': 'keep' } }).get('Secret', 'db').stringData.password).toBe(
      'shop',
    );
    const render = ({ db }: any) => [deployment('web', { container: { args: [db.password] } })];
    expect(template({ defaults, render }).pod('web').spec.containers[0].args).toEqual(['shop']);
  });

  test('in a variable alone stays too, with a warning whose fix replaces it', () => {
    const env = (value: string) => [{ name: 'ADMIN_PASSWORD', value }];
    const chart = { defaults, render: ({ db }: any) => [deployment('web', { container: { env: env(db.password) } })] };
    const { get, warnings } = template(chart);
    expect(warnings).toMatch(/published password from db.password in ADMIN_PASSWORD\n.*--set-secret db.password=/);
    expect(get('Deployment', 'web').metadata.annotations['hookless.dev/not-secret']).toBe('ADMIN_PASSWORD');
    const fixed = template(chart, {}, { valuesFromSecrets: { 'db.password': from('mine', 'pw') } });
    expect(fixed.warnings).toBe('');
    expect(fixed.pod('web').spec.containers[0].env[0].valueFrom).toEqual(keyRef('mine', 'pw'));
  });

  test('that a Secret has only as a hash stays, and the others are replaced', () => {
    const render = ({ db, admin }: any) => [
      secret('db', {
        password: db.password,
        bcrypt: hashSync(admin.password, 4),
        salted: sha256(`s${admin.password}`),
      }),
    ];
    const { recipe, warnings } = template({ defaults: { ...defaults, admin: { password: 'letmein' } }, render });
    expect(recipe('db').keys).toEqual({
      password: [password],
      bcrypt: [{ encode: 'bcrypt', of: ['letmein'] }],
      salted: [sha256('sletmein')],
    });
    expect(warnings).toContain('published password from admin.password');
  });

  describe('of several words', () => {
    const phrase = 'swap me soon';
    const withPhrase = (render: Chart['render']) => template({ defaults: { sessionSecretKey: phrase }, render });

    test('is replaced if a key holds it alone', () => {
      const { recipe, warnings } = withPhrase(({ sessionSecretKey }) => [
        secret('web', { session: sessionSecretKey, ini: `session = "${sessionSecretKey}"` }),
      ]);
      const made = { value: 'web/session' };
      expect([recipe('web').keys, warnings]).toEqual([{ session: [made], ini: ['session = "', made, '"'] }, '']);
    });

    test('stays, with a warning, if a copy cannot follow', () => {
      const { recipe, warnings } = withPhrase(({ sessionSecretKey }) => [
        secret('web', { token: sessionSecretKey }),
        configMap('web', { ini: `session = ${sessionSecretKey}` }),
      ]);
      expect(recipe('web').keys.token).toEqual([phrase]);
      expect(warnings).toContain("keeps the chart's published password from sessionSecretKey");
    });

    test('is prose anywhere else', () => {
      const { recipe, warnings } = withPhrase(({ sessionSecretKey }) => [
        secret('web', { page: `<label>${sessionSecretKey}</label>` }),
      ]);
      expect([recipe('web').keys.page, warnings]).toEqual([[`<label>${phrase}</label>`], '']);
    });
  });

  test.each([
    ['c3dhcCBtZQ==', [{ value: 'web/session' }]],
    ['session-key', ['session-key']],
  ])('is told from the name of a key by its form, as %s', (sessionSecretKey, parts) => {
    const render = (values: any) => [secret('web', { session: values.sessionSecretKey })];
    expect(template({ defaults: { sessionSecretKey }, render }).recipe('web').keys.session).toEqual(parts);
  });

  test.each([
    ['between braces', 'db: {url: "http://db", password: published, other: "http://db"}\n'],
    ['in JSON', '{"db":{"user":"","password":"published"}}'],
    ['on the next line', 'db:\n  password: # change it\n\n    published\n'],
    ['after a tab', 'db:\n  password:\tpublished\n'],
    ['with a space before the colon', 'db:\n  password : published\n'],
    ['behind an anchor', 'word: &word published\ndb:\n  password: *word\n'],
    ['in a file from Windows', '\ufeffdb:\r\n  password:\r\n    published\r\n'],
  ])('is found %s', (_name, text) => {
    const render = ({ db }: any) => [secret('db', { password: db.password })];
    const chart = { files: { 'values.yaml': text }, merged: { db: { password: 'published' } }, render };
    expect(template(chart).recipe('db').keys.password).toEqual([password]);
  });

  test('is found under the name of a variable', () => {
    const env = [{ name: 'DB_PASSWORD', value: 'published' }];
    const render = (values: any) => [secret('db', { password: values.env[0].value })];
    expect(template({ defaults: { env }, render }).recipe('db').keys.password).toEqual([password]);
  });

  test('is found in a list, and in a subchart under its alias', () => {
    const users = [{ name: 'app', password: 'a-published-key-1' }];
    const files = {
      'Chart.yaml': 'name: shop\ndependencies: [{ name: store, alias: cache }]',
      'charts/store/Chart.yaml': 'name: store',
      'charts/store/values.yaml': 'users:\n- name: app\n  password: a-published-key-1 # change it\n',
    };
    const render = ({ cache }: any) => [secret('cache', { [cache.users[0].name]: cache.users[0].password })];
    expect(template({ files, merged: { cache: { users } }, render }).recipe('cache')).toMatchObject({
      values: { 'cache/app': { length: 17 } },
      keys: { app: [{ value: 'cache/app' }] },
    });
  });
});

describe("the user's values", () => {
  const chart: Chart = {
    defaults: { smtp: { host: 'mail', password: '' }, region: 'north', licence: '', extra: '', mode: 'one' },
    templates: 'eq .Values.mode "many"',
    render: ({ smtp, region, licence, extra, mode }) => [
      secret('app', {
        config: `host: ${smtp.host}\nlogin: ${base64(`mailer:${smtp.password}`)}\nregion: ${region}\nall: ${mode === 'many'}`,
        licence: licence && sha256(`v1:${licence}`),
        extra: extra.replaceAll('"', ''),
      }),
      configMap('app', { region }),
    ],
  };

  test('are in git if they also show outside a Secret, are the default, or only switch', () => {
    const { recipe, renders } = template(chart, { region: 'south', mode: 'many', smtp: { host: 'mail' } });
    expect(recipe('app').keys.config).toEqual([expect.stringContaining('region: south\nall: true')]);
    expect(renders).toBe(2);
  });

  test('are refused otherwise, in one error whose fix passes and commits no password', () => {
    const values = {
      smtp: { host: 'relay.example.com', password: 'south' },
      region: 'south',
      extra: 'a: "Quiet-Words"\nb: 2',
    };
    const message = refusal(() => template(chart, values));
    expect(message).toContain('is committed: smtp.host, smtp.password, extra');
    expect(message).not.toMatch(/problems|south|relay|Quiet/);
    const notSecret = /--not-secret (\S+)/.exec(message)![1].split(',');
    expect(notSecret).toEqual(['smtp.host', 'extra']);
    expect(message).toContain('--set-secret smtp.password=SECRET/KEY');
    const { recipe } = template(chart, values, {
      notSecret,
      valuesFromSecrets: { 'smtp.password': from('mail', 'pw') },
    });
    expect(recipe('app').keys.config).toEqual([
      'host: relay.example.com\nlogin: ',
      { encode: 'base64', of: ['mailer:', { secret: 'mail', key: 'pw', namespace: 'shop' }] },
      '\nregion: south\nall: false',
    ]);
  });

  test("are refused by a Secret's data alone, where they hold that whole Secret", () => {
    const extra = [{ ...secret('extra', { key: 'Quiet-Words' }), type: 'Opaque' }];
    const message = refusal(() => template({ render: (values) => values.extra }, { extra }));
    expect(message).toMatch(/is committed: extra\[0\]\.stringData\.key \[/);
  });

  test('pass under a listed parent', () => {
    expect(template(chart, { smtp: { host: 'relay' } }, { notSecret: ['smtp'] }).text).toContain('relay');
  });

  test.each<[string, string, (text: string) => object]>([
    ['decoded', base64('line one\nline two').replace(/.{12}/, '$&\n'), (text) => ({ data: { key: text } })],
    ['in upper case', 'quiet', (text) => ({ stringData: { key: text.toUpperCase() } })],
    ['joined to a word', 'hush', (text) => ({ stringData: { key: `id${text}` } })],
    ['written anew', '{"a":"quiet"}', (text) => ({ stringData: { key: `a: ${/:"(.*)"/.exec(text)?.[1]}` } })],
  ])('are refused where a Secret has one %s', (_name, note, body) => {
    const render = (values: any) => [plain('v1', 'Secret', 'app', body(values.note))];
    expect(refusal(() => template({ render }, { note }))).toContain('is committed: note');
  });

  test('are refused where only a digest of one is in a Secret', () => {
    expect(refusal(() => template(chart, { licence: 'AB-1234' }))).toContain('is committed: licence');
  });

  test.each(['пароль', 'Quiet-Words\n', 'abc', 'Quiet {{ .Release.Name }}'])(
    'are refused where a Secret has a salted digest of the password %j',
    (password) => {
      const render = (values: any) => [secret('app', { hash: sha256(`salt${values.password}`) })];
      expect(refusal(() => template({ render }, { password }))).toContain('is committed: password');
    },
  );

  test('that stand in an existing Secret may have a copy in a made one, and no salted digest', () => {
    const run = (derive: (text: string) => string) => {
      const render = ({ password }: any) => [secret('db', { password }), secret('app', { text: derive(password) })];
      return template({ render }, { password: 'Quiet9Words' }, { secrets: { db: 'existing' } });
    };
    const copy = ['pw ', { secret: 'db', key: 'password', namespace: 'shop' }];
    expect(run((text) => `pw ${text}`).recipe('app').keys.text).toEqual(copy);
    expect(refusal(() => run((text) => sha256(`salt${text}`)))).toContain('is committed: password');
  });
});

describe("a password from the user's values", () => {
  const values = { db: { host: 'db.example.com', password: '*Quiet9Words' } };

  test.each<[string, (text: string) => object]>([
    ['ConfigMap shop/app', (text) => configMap('app', { script: `echo ${text} | login` })],
    ['Secret shop/app', (text) => secret('app', { script: `echo ${text} | login` })],
  ])('is reported in %s, until its own path is listed', (holder, objectWith) => {
    const chart: Chart = { render: ({ db }) => [objectWith(db.password)] };
    const { warnings } = template(chart, values, { notSecret: ['db'] });
    expect(warnings).toContain(`${holder} holds the password from db.password`);
    expect(warnings).not.toContain('Quiet');
    expect(template(chart, values, { notSecret: ['db.password'] }).warnings).toBe('');
  });

  test("is kept out of Helm's error, whole or in part", () => {
    const render = ({ db }: any) => {
      throw new Error(`${db.host} refuses ${db.password}: unknown anchor '${db.password.slice(1)}'`);
    };
    expect(refusal(() => template({ render }, values))).toContain(
      "db.example.com refuses <db.password>: unknown anchor '<db.password>'",
    );
  });
});

describe('a checksum beside an existing Secret', () => {
  const annotationsFor = (values: any) => ({
    'checksum/values': sha256(JSON.stringify([values.password, values.level])),
    'checksum/dsn': base64(sha256(`salt${values.dsn}`)),
    revision: sha256(`salt${values.password}`).slice(0, 10),
    'checksum/logging': sha256(values.level),
    'checksum/files': sha256("the chart's own text"),
  });
  const chart: Chart = {
    defaults: { password: '', dsn: '', level: 'info' },
    render: (values) => [
      secret('db', { password: values.password, dsn: values.dsn, 'app.ini': 'a = 1' }),
      configMap('logging', { level: values.level }),
      withPodAnnotations(deployment('web', mounts.secret('db')), annotationsFor(values)),
      withPodAnnotations(deployment('other'), annotationsFor(values)),
    ],
  };

  test.each(['web', 'other'])('of %s goes if a secret value enters it, and otherwise restarts nothing', (name) => {
    const annotationsOf = (values: object) =>
      template(chart, values, { secrets: { db: 'existing' } }).pod(name).metadata.annotations;
    expect(annotationsOf({ level: 'debug' })).toEqual(annotationsFor({ password: '', dsn: '', level: 'debug' }));
    expect(annotationsOf({ password: 'Quiet9Words', dsn: 'quiet-words', level: 'debug' })).toEqual({
      'checksum/logging': sha256('debug'),
      'checksum/files': sha256("the chart's own text"),
    });
  });
});

describe('a short random value', () => {
  const chartOf = (call: string, pins: string[]): Chart => ({
    templates: `pin: {{ ${call} }}`,
    render: () => [secret('app', { config: `port: 5432\npin: ${pins.shift() ?? 'none left'}` })],
  });

  test.each([
    ['randNumeric 4', ['1234', '1234', '8765']],
    ['randInt 10 99', ['42', '42', '42', '17', '42']],
    ['randAlpha 3 | lower', ['abc', 'abc', 'xyz']],
  ])('of %s is refused though two renders agree on it', (call, pins) => {
    expect(refusal(() => template(chartOf(call, pins)))).toContain('so short that two renders may agree');
  });

  test("is told from the chart's own number by one more render", () => {
    const { recipe, renders } = template(chartOf('randNumeric 4', ['1234', '1234', '1234']));
    expect([recipe('app').keys.config, renders]).toEqual([['port: 5432\npin: 1234'], 3]);
  });
});

describe('a reference', () => {
  const valuesFromSecrets = { 'users[0].token': from('mine', 'token') };
  const token = { secret: 'mine', key: 'token', namespace: 'shop' };
  const chartOf = (objects: (token: string) => object[]): Chart => ({
    defaults: { users: [{ name: 'app', token: '' }] },
    render: ({ users }) => [configMap(users[0].name), ...objects(users[0].token)],
  });

  test('is escaped as the chart escapes it, and read directly by containers', () => {
    const chart = chartOf((text) => [
      secret('app', { url: `https://a:${encodeURIComponent(text)}@b`, json: JSON.stringify({ text }) }),
      deployment('web', { container: { args: [`--token=${text}`], env: [{ name: 'TOKEN', value: text }] } }),
    ]);
    const { recipe, pod, get } = template(chart, {}, { valuesFromSecrets });
    expect(get('ConfigMap', 'app')).toBeDefined();
    expect(recipe('app').keys).toEqual({
      url: ['https://a:', { encode: 'urlQuery', of: [token] }, '@b'],
      json: ['{"text":"', { encode: 'json', of: [token] }, '"}'],
    });
    expect(pod('web').spec.containers[0]).toMatchObject({
      args: ['--token=$(HOOKLESS_TOKEN)'],
      env: [
        { name: 'HOOKLESS_TOKEN', valueFrom: keyRef('mine', 'token') },
        { name: 'TOKEN', valueFrom: keyRef('mine', 'token') },
      ],
    });
  });

  test.each([
    ['app.yaml', "db:\n  password: '%'\n", 'singleQuoted'],
    ['config', "url: 'amqp://app:%@queue'\n", 'singleQuoted'],
    ['config', 'url: "amqp://app:%@queue"\n', 'json'],
    ['init.sh', `psql <<'SQL'\nALTER USER app PASSWORD '%'`, 'singleQuoted'],
    ['init.sh', "mysql -uroot -p'%' app", 'shellQuoted'],
    ['env', "export DB_PASSWORD='%'\n", 'shellQuoted'],
    ['settings.py', "DB = {'PASSWORD': '%'}\n", 'backslashQuoted'],
    ['app.toml', "password = '%'\n", undefined],
    ['app.yaml', "a: 'b'\nlist: ['c', %, 'd']\n", undefined],
    ['app.yaml', "note: it's % and that's all\n", undefined],
  ])('cannot end the quotes that it stands in: %s with %j', (key, text, encode) => {
    const chart = chartOf((marker) => [secret('app', { [key]: text.replace('%', marker) })]);
    const [before, after] = text.split('%');
    const { keys } = template(chart, {}, { valuesFromSecrets }).recipe('app');
    expect(keys[key]).toEqual([before, encode ? { encode, of: [token] } : token, after]);
  });

  test.each([
    [['/bin/bash', '-ec'], 'shellDoubleQuoted'],
    [['server', '-c'], 'json'],
  ])('in the argument of %j is escaped as %s', (command, encode) => {
    const chart = chartOf((text) => [deployment('web', { container: { command, args: [`login "${text}"`] } })]);
    const { keys } = template(chart, {}, { valuesFromSecrets }).recipe('web-hookless-env');
    expect(Object.values(keys)).toEqual([[{ encode, of: [token] }]]);
  });

  test.each<[string, (text: string) => object[], string]>([
    ['in a ConfigMap', (text) => [configMap('file', { a: text })], 'holds the value users[0].token at data.a'],
    ['nowhere', () => [], 'the value users[0].token reaches no container'],
    ['under a salted digest', (text) => [secret('app', { text, hash: sha256(`salt${text}`) })], 'puts a digest'],
  ])('is refused %s', (_name, objects, cause) => {
    const options = { valuesFromSecrets, ignoreRules: ['unstable-render'] };
    expect(refusal(() => template(chartOf(objects), {}, options))).toContain(cause);
  });
});

describe('outside its Secret, a made value', () => {
  const chartOf = (objects: (password: string, values: any) => object[]): Chart => ({
    defaults: { level: 'info' },
    render: (values, { randAlphaNum }) => {
      const password = randAlphaNum(10);
      return [secret('db', { url: `pg://a:${password}@db?log=${values.level}` }), ...objects(password, values)];
    },
  });

  test('that no key holds alone gets a Secret for the workload', () => {
    const env = (password: string) => [{ name: 'DSN', value: `user=a pass=${password}` }];
    const { pod, recipe } = template(chartOf((password) => [deployment('web', { container: { env: env(password) } })]));
    expect(pod('web').spec.containers[0].env).toEqual([
      { name: 'HOOKLESS_VALUE_1', valueFrom: keyRef('web-hookless-env', 'value-1') },
      { name: 'DSN', value: 'user=a pass=$(HOOKLESS_VALUE_1)' },
    ]);
    expect(recipe('web-hookless-env').keys['value-1']).toEqual([recipe('db').keys.url[1]]);
  });

  test('is refused where Kubernetes allows no reference', () => {
    const probe = (password: string) => ({ livenessProbe: { exec: { command: ['ping', password] } } });
    expect(refusal(() => template(chartOf((password) => [deployment('web', { container: probe(password) })])))).toMatch(
      /^chart: Deployment shop\/web holds a value that is made in the cluster at .*livenessProbe.exec.command\[1\]/,
    );
  });

  test('has its checksum follow the template', () => {
    const chart = chartOf((password) => [
      withPodAnnotations(deployment('web', mounts.secret('db')), { 'checksum/secret': sha256(`data: ${password}`) }),
    ]);
    const checksum = (values: object, seed: number) =>
      template(chart, values, { notSecret: ['level'] }, seed).pod('web').metadata.annotations['checksum/secret'];
    expect(checksum({}, 1)).toBe(checksum({}, 2));
    expect(checksum({}, 1)).not.toBe(checksum({ level: 'debug' }, 1));
  });

  test("comes from the user's Secret where that holds it alone, and is refused where not", () => {
    const chart = chartOf((password) => [secret('login', { password })]);
    const { recipe } = template(chart, {}, { secrets: { login: { secretName: 'mine' } } });
    expect(recipe('db').keys.url[1]).toEqual({ secret: 'mine', key: 'password', namespace: 'shop' });
    expect(refusal(() => template(chart, {}, { secrets: { db: 'existing' } }))).toContain('each that shares the value');
  });
});
