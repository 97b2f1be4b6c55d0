import { dropDependency, Release } from '../../../lib';
import { configMap, deployment, job, object } from '../../support/objects';
import { newApp, newShop, problemsOf, wavesOf } from '../../support/synth';
import { account, onWidgets, waitsOf, widget, withEarlyWidget } from './support';

test('at the limit of waves a guess costs no wave, and then gives way', () => {
  const { app, shop } = newShop();
  const chain = (prefix: string, first) =>
    Array.from({ length: 99 }, (_, index) => job(shop, `${prefix}${index}`)).reduce(
      (before, next) => (next.addDependency(before), next),
      first,
    );
  chain('a', widget(shop, 'deepest', { title: 'b98' }));
  chain('b', job(shop, 'start'));
  deployment(shop, 'operator', account(shop, 'operator', [onWidgets()]));
  expect(wavesOf(app)).toMatchObject({ 'Widget deepest': 0, 'Deployment operator': 0, 'Job b98': 99 });
});

test('a policy that depends on a pod does not cost that pod the other policies', () => {
  const { app, shop } = newShop();
  const migrate = job(shop, 'migrate');
  const [late] = ['late', 'a', 'b'].map((name) =>
    object(shop, 'networking.k8s.io/v1', 'NetworkPolicy', name, { spec: { podSelector: {} } }),
  );
  late.addDependency(migrate);
  expect(wavesOf(app)).toMatchObject({ 'NetworkPolicy a': 98, 'NetworkPolicy b': 98, 'NetworkPolicy late': 99 });
});

describe('dropDependency', () => {
  test('takes out one inferred need and leaves the rest', () => {
    const { app, shop, early } = withEarlyWidget({ fuels: ['coal', 'oil'] });
    configMap(shop, 'oil');
    dropDependency(early, configMap(shop, 'coal'));
    expect(wavesOf(app)).toMatchObject({ 'ConfigMap coal': 99, 'ConfigMap oil': 98 });
  });

  test('holds for an object that is only guessed to be cluster-wide', () => {
    const { app, shop } = newShop();
    const issuer = object(shop, 'example.com/v1', 'ClusterWidgetIssuer', 'main', { spec: { fuel: 'coal' } });
    job(shop, 'last').addDependency(issuer);
    dropDependency(issuer, configMap(shop, 'coal'));
    expect(wavesOf(app)).toMatchObject({ 'ClusterWidgetIssuer main': 98, 'ConfigMap coal': 99 });
    expect(app.preview().synthesis.warnings).toEqual([]);
  });

  test('takes out the wait for another release', () => {
    const { app, shop } = withEarlyWidget();
    const platform = new Release(app, 'platform', { namespace: 'platform' });
    deployment(platform, 'operator', account(platform, 'operator', [onWidgets()]));
    expect(waitsOf(app, 'shop')).toEqual(['platform']);
    dropDependency(shop, platform);
    expect(waitsOf(app, 'shop')).toEqual([]);
  });

  test('leaves a declared dependency, and warns that it dropped nothing', () => {
    const { app, early, last } = withEarlyWidget();
    dropDependency(last, early);
    expect(wavesOf(app)['Widget early']).toBe(98);
    expect(app.preview().synthesis.warnings).toMatchObject([
      { message: 'no dependency of Job shop/last on Widget shop/early is inferred, so none is dropped' },
    ]);
  });

  test('refuses a name, and a construct of another app', () => {
    const { app, early } = withEarlyWidget();
    expect(problemsOf(() => dropDependency(early, 'coal' as any))[0].fix).toContain('constructs and not names');
    dropDependency(early, configMap(new Release(newApp(), 'other', { namespace: 'other' }), 'coal'));
    expect(problemsOf(() => app.preview())[0].message).toContain('has no object in a release of this app');
  });
});

describe('a guess between releases that gives way', () => {
  function contradicting() {
    const { app, shop } = newShop();
    const other = new Release(app, 'other', { namespace: 'shop', createNamespace: false });
    return { app, mill: widget(shop, 'mill', { drive: 'river' }), river: widget(other, 'river', { title: 'mill' }) };
  }
  const warningsOf = (app) => app.preview().synthesis.warnings.map(({ message }) => message);

  test('to another guess gets a warning', () => {
    expect(warningsOf(contradicting().app)).toEqual([
      expect.stringMatching(/^Widget shop\/mill .*spec.drive.* Widget shop\/river of the release other/),
      expect.stringMatching(/^Widget shop\/river .*spec.title.* Widget shop\/mill of the release shop/),
    ]);
  });

  test.each([
    ['the true one is stated', ({ mill, river }) => mill.addDependency(river)],
    ['the false one is dropped', ({ mill, river }) => dropDependency(river, mill)],
  ])('gets none once %s', (_, settle) => {
    const { app, ...widgets } = contradicting();
    settle(widgets as any);
    expect(warningsOf(app)).toEqual([]);
    expect(waitsOf(app, 'shop')).toEqual(['other']);
  });
});
