import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { findPropProblems } from '../../../lib/base/props/check-props';
import { goesLast } from '../../../lib/manifest/kinds';
import { keyOf, parseKey } from '../../../lib/manifest/object';
import { KINDS } from '../../../lib/manifest/projects/checks';
import { DATA } from '../../../lib/manifest/projects/data';
import { madeBy } from '../../../lib/manifest/projects/made';
import { OTHERS } from '../../../lib/manifest/projects/others';
import { factsOf, PROJECTS, readyConditionOf } from '../../../lib/manifest/projects/table';
import { referencesOf } from '../../../lib/manifest/references';
import { clusterScopeTest } from '../../../lib/synth/scope';

const fixture = (name: string) =>
  parse(readFileSync(join(__dirname, 'fixtures', `${name.toLowerCase().replaceAll(' ', '-')}.yaml`), 'utf8'));
const isClusterWide = clusterScopeTest([]);

describe.each(PROJECTS.filter((project) => ![...OTHERS, DATA].includes(project)).map(({ name }) => name))(
  '%s',
  (project) => {
    const cases = fixture(project).map((each: any) => [`${each.object.kind} ${each.object.metadata.name}`, each]);

    test.each(cases)('%s', (_, { object, refers = [], makes = [], ready }: any) => {
      expect(new Set(referencesOf(object).map(keyOf))).toEqual(new Set(refers));
      expect(new Set(madeBy(object).map((made) => `${keyOf(made)} ${made.how}`))).toEqual(new Set(makes));
      expect(readyConditionOf(object)).toBe(ready);
      expect(isClusterWide(object)).toBe(object.metadata.namespace === undefined);
    });
  },
);

test('the short entries give a scope or a place in the order', () => {
  const found: Record<string, string[]> = { 'cluster-wide': [], namespaced: [], last: [] };
  for (const type of OTHERS.flatMap(({ kinds }) => kinds.map(({ kind, group }) => `${kind}.${group}`))) {
    const { group, kind } = parseKey(`${type}//a`);
    const object = { apiVersion: `${group}/v1`, kind, metadata: { name: 'a' } };
    if (isClusterWide(object)) found['cluster-wide'].push(type);
    if (factsOf(object)?.clusterScoped === false) found.namespaced.push(type);
    if (goesLast(object)) found.last.push(type);
  }
  expect(found).toEqual(fixture('others'));
});

test.each(PROJECTS)("the entry of $name passes the check that an app's entries get", ({ kinds }) => {
  expect(findPropProblems(KINDS, kinds, { place: '' })).toEqual({ errors: [], warnings: [] });
});
