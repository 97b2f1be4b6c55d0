import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { apiReference, tablesOfProps } from '../../projenrc/api-reference';
import { ENTRY_POINTS } from '../../projenrc/generated-docs';
import { interfacesIn } from '../../projenrc/props-table';
import { readPublicApi, undocumented } from '../../projenrc/public-api';
import { ROOT, tempDir } from '../support/files';

const folder = tempDir({
  'good.ts': `
export { Oven, bake, type OvenProps } from './oven';
export * as units from './units';`,
  'units.ts': `
/** Minutes in an hour. */
export const HOUR = 60;`,
  'oven.ts': `
export interface OvenProps {
  /** The timer. */
  readonly timer: Timer;
}
interface Timer {
  /**
   * When it rings.
   * @default - never
   */
  readonly after?: {
    /** Whole minutes. */
    readonly minutes: number;
  };
}
interface Coil { watts: number }
/** Bakes. */
export class Oven {
  private coil?: Coil;
  /** @internal */
  public wiring?: Coil;
  public constructor(props: OvenProps) {}
  /** The oven at hand. */
  public static of(name: string, ...others: string[]): Oven { const coil: Coil = { watts: 1 }; }
}
/** Makes bread. */
export function bake(flour: 'rye'): 'dark';
export function bake(flour: string, hours?: number): string;
export function bake(flour: unknown, hours?: unknown): unknown {}`,
  'bad.ts': `
export class Grill {
  /** Lights it. */
  public light(options: Flame): void {}
  public turn(): void {}
}
interface Flame {
  /** @default 1 */
  readonly height?: number;
  /** Its hue. */
  readonly colour?: string;
  /** What burns. */
  readonly fuel: 'gas' | { readonly wood: string };
}
export function sear(): void {}`,
});
const good = join(folder, 'good.ts');
const api = readPublicApi([good]);
const page = apiReference(api, good, new Map());

test('shows what callers see of classes, overloads and namespaces', () => {
  expect(page).toContain('`new Oven(props: OvenProps)`\n\nBakes.');
  expect(page).toContain('| `static of(name: string, ...others: string[]): Oven` | The oven at hand. |');
  expect(page).toContain(
    "| `bake(flour: 'rye'): 'dark'`<br>`bake(flour: string, hours?: number): string` | Makes bread. |",
  );
  expect(page).toContain('| `units.HOUR: 60` | Minutes in an hour. |');
  expect(page).not.toMatch(/coil|wiring|unknown/i);
});

test('follows props into types that are not exported, and into fields', () => {
  expect(page).toContain('### Timer\n\nIt cannot be imported by name.');
  expect(page).toContain('| `after` | `{ minutes: number }` | never | When it rings. |');
  expect(page).toContain('| `after.minutes` | `number` | required | Whole minutes. |');
});

test('links to a table that another page has, in place of a second one', () => {
  const pages = { 'ovens.md': '# Ovens\n\n## All the props\n\n<!-- generated: props OvenProps -->\n' };
  const linked = apiReference(api, good, tablesOfProps(pages, interfacesIn(folder)));
  expect(linked).toContain('Its props are [`OvenProps`](ovens.md#all-the-props).');
  expect(page).toContain('### OvenProps');
  expect(linked).not.toContain('### OvenProps');
});

test('refuses whatever is public and has no meaning or no default, with its line', () => {
  const bad = join(folder, 'bad.ts');
  const badApi = readPublicApi([bad]);
  expect(undocumented(badApi).map((gap) => gap.replace(/^.*bad\.ts:/, ''))).toEqual([
    '15: sear has no meaning',
    '2: Grill has no meaning',
    '5: Grill.turn has no meaning',
    '9: Flame.height has no meaning',
    '11: Flame.colour has no default',
    '13: Flame.fuel.wood has no meaning',
  ]);
  expect(() => apiReference(badApi, bad, new Map())).toThrow('Flame.colour has no default');
});

test("covers each of the package's entry points", () => {
  const { name, exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const published = Object.entries<any>(exports)
    .filter(([, target]) => target.types)
    .map(([path, target]) => [path.replace('.', name), target.types.replace('./build', 'lib').replace('.d.ts', '.ts')]);
  expect(Object.entries(ENTRY_POINTS).map(([entry, file]) => [entry, relative(ROOT, file)])).toEqual(published);
});
