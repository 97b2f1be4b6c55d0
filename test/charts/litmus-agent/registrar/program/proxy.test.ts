import { proxyFor } from '../../../../../lib/charts/litmus-agent/registrar/program/proxy';

test('each scheme has its own proxy, which needs no scheme itself', () => {
  const settings = { httpProxy: 'plain:3128', httpsProxy: 'https://secure' };
  expect(proxyFor(new URL('http://c'), settings)?.origin).toBe('http://plain:3128');
  expect(proxyFor(new URL('https://c'), settings)?.origin).toBe('https://secure');
  expect(proxyFor(new URL('https://c'), { httpProxy: 'plain:3128' })).toBeUndefined();
});

test.each([
  ['*', 'chaos.example.com', true],
  ['other,Example.com', 'chaos.example.com', true],
  ['example.com', 'example.com', true],
  ['example.com', 'notexample.com', false],
  ['.example.com', 'chaos.example.com', true],
  ['.example.com', 'example.com', false],
  ['*.example.com', 'chaos.example.com', true],
  ['example.com:443', 'example.com', true],
  ['example.com:8443', 'example.com', false],
  ['10.0.0.0/8', '10.1.2.3', true],
  ['10.0.0.0/8', '11.1.2.3', false],
  ['10.0.0.0/8', 'example.com', false],
  ['10.0.0.0/80', '10.1.2.3', false],
  ['10.1.2.3', '10.1.2.3:9091', true],
  ['2.3', '10.1.2.3', false],
  ['fd00::/8', '[fd00::1]', true],
  ['fd00:0::1', '[fd00::1]', true],
  ['[fd00::1]:9091', '[fd00::1]:9091', true],
  ['', 'example.com', false],
])('NO_PROXY=%s exempts %s: %s', (noProxy, host, exempt) => {
  expect(proxyFor(new URL(`https://${host}`), { httpsProxy: 'proxy:3128', noProxy }) === undefined).toBe(exempt);
});
