import { generateKeyPairSync } from 'node:crypto';
import { findSecretFields, findSecrets, withoutLogins } from '../../../lib/base/secrets';
import { GITHUB_TOKEN, KEYS, noise, PASSWORD as P, PRIVATE_KEY } from '../../support/secrets';

const base64 = (text: string | Buffer) => Buffer.from(text).toString('base64');
const hex = (length: number) => Buffer.from(noise(length / 2)).toString('hex');

function verdict(text: string, name?: string) {
  const [first] = findSecrets(text, name);
  if (!first) return 'nothing';
  return first.sure ? 'sure' : 'guess';
}

describe('sure signs', () => {
  test.each([
    ['PEM', PRIVATE_KEY],
    ['PEM with CRLF', PRIVATE_KEY.replaceAll('\n', '\r\n')],
    ['PEM in JSON', JSON.stringify({ private_key: PRIVATE_KEY })],
    ['indented PEM', PRIVATE_KEY.replace(/^/gm, ' '.repeat(12))],
    ['encrypted PEM', KEYS.privateKey.export({ type: 'sec1', format: 'pem', cipher: 'aes-128-cbc', passphrase: P })],
    ['a kubeconfig', `user:\n  client-key-data: ${base64(PRIVATE_KEY)}\n`],
  ])('a private key as %s', (_, text) => {
    expect(findSecrets(text.toString())[0]).toMatchObject({ sure: true, kind: expect.stringContaining('private key') });
  });

  test.each([
    ['a GitHub token', ['ghs_', noise(36)]],
    ['a GitHub token', ['github_pat_', noise(82)]],
    ['a GitLab token', ['glpat-', noise(20)]],
    ['a Slack token', ['xoxb-', '1234567890123-1234567890123-', noise(24)]],
    ['a Slack webhook', ['https://hooks.slack.com/services/', 'T0A1B2C3D/B0A1B2C3D/', noise(24)]],
    ['a Vault token', ['hvs.', 'CAES', noise(90)]],
    ['an age private key', ['AGE-SECRET-KEY-', '1', noise(58).toUpperCase()]],
    ['an Azure storage key', ['AccountName=a;AccountKey=', noise(86), '==']],
    ['an npm token', ['npm_', noise(36)]],
    ['a Stripe key', ['sk_', 'live_', noise(24)]],
    ['a DigitalOcean token', ['dop_', 'v1_', hex(64)]],
  ])('%s', (kind, parts) => {
    expect(findSecrets(`run "${parts.join('')}" now`)[0]).toMatchObject({ kind, sure: true });
  });

  test.each([
    `https://bot:${P}@git.example.com/a.git`,
    `redis://:${P}@cache:6379`,
    `rest:https://backup:${P}@[::1]/`,
    `postgres://$(USER):${P}@db`,
    `https://${GITHUB_TOKEN}@github.com/a/b`,
    `https://${hex(40)}:x-oauth-basic@git.example.com`,
  ])('the login in %s', (url) => {
    expect(verdict(url)).toBe('sure');
    expect(withoutLogins(url)).toBe(url.replace(/\/\/.*@/, '//'));
  });

  test('a password variable, by itself or in a .env file', () => {
    expect(verdict('shop', 'PGPASSWORD')).toBe('sure');
    for (const file of [`A=1\r\nDB_PASSWORD=${P}\r\n`, `\uFEFFexport DB_PASSWORD="${P}"`]) {
      expect(['.env', 'production.env', '.env.local'].map((name) => verdict(file, name))).toEqual(
        Array(3).fill('sure'),
      );
      expect(verdict(file, '.env.example')).toBe('guess');
    }
  });

  test('a sure sign comes before an earlier guess, and each secret counts once', () => {
    const text = `password=${P}\ntoken=${GITHUB_TOKEN}`;
    const found = findSecrets(text).map(({ start, end }) => text.slice(start, end));
    expect(found).toEqual([GITHUB_TOKEN, `password=${P}`]);
  });
});

describe('guesses', () => {
  test.each([
    `wget --user=bot --password ${P} https://example.com`,
    `curl -fsSu bot:${P} https://example.com`,
    `curl -H "Authorization: Bearer ${P}"`,
    `curl -H "X-Api-Key: ${P}"`,
    `mysqldump -u root -p${P} shop`,
    `echo ${P} | docker login --password-stdin`,
    `login bot password ${P}`,
    `masterauth ${P}`,
    `export SMTP_PASS='$${P}'`,
    `PASSWORD=@${P}`,
    `: "\${DB_PASSWORD:=${P}}"`,
    `-Dssl.keyStorePassword=${P}`,
    `jdbc:mysql://db/shop?user=a&password=${P}&ssl=true`,
    `{ user: bot, auth_pass: ${P} }`,
    'password = correcthorse\r\n',
    'password: "пароль"',
    `password: |\n  ${P}\n`,
    `- name: API_TOKEN\n  value: ${P}`,
    `password => Sensitive('${P}'),`,
    `profile::db::password: '${P}'`,
    `<password>${P}</password>`,
    `<property name="db.password" value="${P}"/>`,
    `define('DB_PASSWORD', '${P}');`,
    "CREATE USER shop WITH PASSWORD 'correct-horse';",
    `{"auths":{"example.com":{"auth":"${base64(`bot:${P}`)}"}}}`,
    JSON.stringify(KEYS.privateKey.export({ format: 'jwk' })),
    `//registry.example.com/:_authToken=${P}`,
    `bot:${P}@proxy.example.com:3128`,
    `amqp://bot:${P}/1@queue`,
    'postgres://user:password@db',
    'https://bot:db-password@example.com',
    ['AKIA', 'Q7ZB3MXT5KD2WV6N'].join(''),
  ])('%j', (text) => {
    expect(verdict(text)).toBe('guess');
  });

  test.each([
    ['API_TOKEN', P],
    ['authorization_token', `Bearer ${P}`],
    ['AWS_SECRET_ACCESS_KEY', `/K7MDENG/${P}`],
    ['JWT_SECRET', 'swordfish'],
    ['VAULT_SECRET_ID', '0b5c1c1e-7a52-4f0e-9d3b-2f6f6a1d8c44'],
    ['MAPS_KEY', P],
    ['DB_PASSWORD_PROD', P],
    ['adminPassword', 'swordfish'],
    ['TRUSTSTORE_PASSWORD', 'changeit'],
    ['DB_PASSWORD', 'db-password'],
  ])('%s: %s', (name, value) => {
    expect(verdict(value, name)).toBe('guess');
  });
});

describe('what is no secret', () => {
  test.each([
    '# Change the password: ask the team',
    "echo 'No token: giving up' >&2",
    'PASSWORD=$(cat /run/secrets/db)',
    'export TOKEN="$OTHER"; echo "${PASSWORD:?}"',
    "read -rp 'Passphrase: ' phrase",
    "secret = ENV.fetch('SECRET')",
    'connect(user=user, password=given)',
    'token = response.token',
    'password: ${?DB_PASSWORD}',
    'password: "{{ .password }}"',
    'token: "%{lookup(\'vault\')}"',
    'password: ENC[PKCS7,MIIBiQYJKoZIhvcNAQcDoIIBejCCAXYCAQAx]',
    'password:\n  secretKeyRef: { name: db }',
    'private_key: /etc/keys/private_key.pkcs7.pem',
    'controller --tls-secret=webhook-tls --password-file /run/password',
    'proxy_pass http://backend1:8080;',
    "grep -q -- '-----BEGIN RSA PRIVATE KEY-----' key.pem",
    '-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----',
    KEYS.publicKey.export({ type: 'spki', format: 'pem' }).toString(),
    ['ghp', 'x'.repeat(36)].join('_'),
    'glagent-for-the-production-cluster',
    'ssh://git@example.com/a.git',
    'https://platform-engineering-team@dev.azure.com/a/_git/b',
    'https://bot:${TOKEN}@example.com https://bot:$TOKEN@example.com https://bot:$(TOKEN)@example.com',
    'https://${TOKEN}:x-oauth-basic@example.com',
    'postgres://%s:%s@db postgres://<user>:<password>@db postgres://{{ .user }}:{{ .password }}@db',
    'http://example.com:8080?to=ops@example.com',
    'jdbc:sqlserver://db:1433;user=shop@example',
    'https://example.com:8443/users/ops@example.com',
    `oci://registry:5000/app:1.0@sha256:${hex(64)} app:1.0@sha256:${hex(64)}`,
    `https://${hex(32)}@sentry.example.com/1`,
  ])('%j', (text) => {
    expect(findSecrets(text)).toEqual([]);
    expect(withoutLogins(text)).toBe(text);
  });

  test.each([
    ['DB_PASSWORD', ''],
    ['DB_PASSWORD', '$(OTHER)'],
    ['DB_PASSWORD', 'vault:secret/data/db#password'],
    ['DB_PASSWORD', '<path:secret/data/db#password>'],
    ['DB_PASSWORD_FILE', '/run/secrets/db'],
    ['MYSQL_RANDOM_ROOT_PASSWORD', 'yes'],
    ['API_TOKEN', '/Users/Ci/token'],
    ['BYPASS', 'cache1'],
    ['CA_SECRET', 'shop-ca-1a2b3c4d'],
    ['secretKey', 'url'],
    ['existingSecretPasswordKey', 'postgres-password'],
    ['key', 'team1/DATABASE_URL'],
    ['PUBLIC_KEY', P],
    ['checksum/secret', hex(64)],
    ['example.com/clientSecret', 'shop-client-crt'],
  ])('%s: %s', (name, value) => {
    expect(findSecrets(value, name)).toEqual([]);
  });
});

test.each([
  `$2y$10$${noise(53)}`,
  `$apr1$${noise(8)}$${noise(22)}`,
  `$6$rounds=5000$${noise(16)}$${noise(86)}`,
  `$argon2id$v=19$m=65536,t=3,p=4$${noise(22)}$${noise(43)}`,
  `{SSHA}${noise(32)}`,
  `SCRAM-SHA-256$4096:${noise(22)}==$${noise(43)}=:${noise(43)}=`,
  `md5${hex(32)}`,
])('%s is taken for the hash of a password', (hash) => {
  expect(findSecrets(`admin ${hash}`)).toMatchObject([{ kind: 'a password hash', sure: false }]);
});

describe('fields', () => {
  test('each has its path, name and line, and nothing of its value', () => {
    const found = findSecretFields({
      env: [{ name: 'DB_PASSWORD', value: P }],
      args: ['--password', P, '--token', '--verbose'],
      script: `true\nexport TOKEN=${GITHUB_TOKEN}\n`,
      pin: { password: 123456 },
    });
    expect(found).toMatchObject([
      { path: ['env', 0, 'value'], name: 'DB_PASSWORD', sure: true },
      { path: ['args', 1], name: '--password', sure: false },
      { path: ['script'], line: 2, sure: true },
      { path: ['pin', 'password'], sure: false },
    ]);
    expect(JSON.stringify(found)).not.toContain(P);
  });

  const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 });
  test.each([
    ['PEM in UTF-16', Buffer.from(`\uFEFF${PRIVATE_KEY}`, 'utf16le'), 1],
    ['PKCS #8', KEYS.privateKey.export({ type: 'pkcs8', format: 'der' }), 1],
    ['SEC 1', KEYS.privateKey.export({ type: 'sec1', format: 'der' }), 1],
    ['PKCS #1', rsa.privateKey.export({ type: 'pkcs1', format: 'der' }), 1],
    ['a public key', rsa.publicKey.export({ type: 'spki', format: 'der' }), 0],
  ])('binaryData with %s', (_, bytes, count) => {
    expect(findSecretFields({ binaryData: { file: base64(bytes) } }).filter(({ sure }) => sure)).toHaveLength(count);
  });
});

// A pattern that took quadratic time would not finish on these.
test.each(['a', 'A1', ' ', 'pass', '://a:', 'a:b@', 'eyJ', '.sk-', '$1$'])('a long run of %j hides nothing', (unit) => {
  const text = `${unit.repeat(500_000 / unit.length)} ${GITHUB_TOKEN} @`;
  expect(findSecrets(text).map(({ kind }) => kind)).toContain('a GitHub token');
});
