import { Release } from '../../../lib';
import { toWaveList } from '../../../lib/commands/graph/wave-list';
import { toMermaid } from '../../../lib/output/diagram/mermaid';
import type { SynthesizedRelease } from '../../../lib/synth/model';
import { configMap, crd, deployment, job, mounts, object } from '../../support/objects';
import { newApp } from '../../support/synth';

function releases() {
  const app = newApp();
  const [base, operator, shop] = ['base', 'operator', 'shop'].map(
    (name) => new Release(app, name, { namespace: name, createNamespace: false }),
  );
  configMap(base, 'defaults');
  crd(operator, 'Widget');
  configMap(shop, 'settings');
  object(shop, 'example.com/v1', 'Widget', 'cart');
  deployment(shop, 'web', mounts.config('settings')).addDependency(job(shop, 'migrate'));
  shop.addDependency(base);
  return app.preview().synthesis.releases;
}

function asGuesses(release: SynthesizedRelease): SynthesizedRelease {
  const guessed = <T>(reason: T) => ({ ...reason, guess: true as const });
  return { ...release, reasons: release.reasons.map(guessed), outsideReasons: release.outsideReasons.map(guessed) };
}

test('the list has every edge with its cause, those to other releases included', () => {
  expect(toWaveList(releases().slice(2))).toBe(`shop, wave 98 (after all of base, by addDependency)
  Job migrate (must be ready: Deployment web depends on it)

shop, wave 99 (after operator, wave 99)
  ConfigMap settings (must exist: Deployment web refers to it)
  Deployment web (nothing waits for it)
    refers to ConfigMap settings (no later)
    depends on Job migrate (earlier)
  Widget cart (nothing waits for it)
    is defined by CustomResourceDefinition widgets.example.com (operator, wave 99)
`);
});

test('the diagram of one release has a box for each that it waits for', () => {
  const lines = toMermaid(releases().slice(2)).match(/x\d.*/g);
  expect(lines).toEqual([
    'x0(["release base"])',
    'x0 ==>|"depends on all of it"| w98',
    'x1(["release operator, wave 99"])',
    'x1 -->|"is defined by CustomResourceDefinition widgets.example.com"| w99n2',
  ]);
});

test('both mark guesses', () => {
  const shop = asGuesses(releases()[2]);
  const unmarked = toWaveList([shop]).match(/^ .*(?<!\[guess\]\)?)$/gm);
  expect(unmarked).toEqual(['  Deployment web (nothing waits for it)', '  Widget cart (nothing waits for it)']);

  const diagram = toMermaid([shop]);
  expect(diagram).toContain('w98n1 -.->|"depends on it, by a guess"| w99n1');
  expect(diagram).toMatch(/x1 -\.->\|"is defined by .*, by a guess"\|/);
  expect(diagram).toContain('<i>needs, by a guess</i><br>ConfigMap settings');
});
