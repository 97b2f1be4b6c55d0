import type { Part, Recipe, Template, Value, ValuePart } from '../../manifest/recipe';
import type { PemRole, PemValue } from './certificates';
import type { MadeSecret } from './copies';
import { fromBytes, toBase64 } from './pair';
import { type Known, knownsIn, type Piece, referenceOf, soleKnown } from './pieces';
import { isText } from './texts';

/** The keys of a Secret that the cluster is to make. */
export type Keys = ReadonlyMap<string, readonly Piece[]>;

const TRUST_KEY = /(?:^|[._-])ca(?:[._-]|$|cert)|bundle|trust/i;

/** Gives each value a name, and writes pieces as recipes. No sample passes through here. */
export class RecipeWriter {
  private readonly names = new Map<Known | PemValue, string>();
  private readonly taken = new Set<string>();

  /** A value is named after a key that holds it alone, or else after the first that holds it at all. */
  public constructor(
    secrets: readonly MadeSecret[],
    private readonly roles: ReadonlyMap<Known, PemRole>,
  ) {
    const places = secrets.flatMap(({ item, keys }) =>
      [...keys].map(([key, pieces]) => ({ name: `${item.object.metadata.name}/${key}`, pieces })),
    );
    const alone = places.filter(({ pieces }) => soleKnown(pieces));
    for (const { name, pieces } of [...alone, ...places]) {
      for (const known of knownsIn(pieces)) this.nameOf(this.pemValueOf(known) ?? known, name);
    }
  }

  public recipeFor(keys: Keys): Recipe {
    const values: Record<string, Value> = {};
    const templates = [...keys].map(([key, pieces]): [string, Template] => {
      const partFor = (known: Known): Part =>
        referenceOf(known) ?? { value: this.define(known, values), field: this.fieldOf(known, key, keys) };
      return [key, templateOf(pieces, partFor)];
    });
    return { values, keys: Object.fromEntries(templates) };
  }

  public isCertificate(known: Known): boolean {
    const role = this.roles.get(known);
    return role !== undefined && 'value' in role && role.field === 'certificate';
  }

  /** Puts a value and its issuers in `values`, and gives its name. `fallback` names one that no Secret holds. */
  public define(known: Known, values: Record<string, Value>, fallback = ''): string {
    const pemValue = this.pemValueOf(known);
    if (pemValue) return this.definePem(pemValue, values, fallback);
    const name = this.nameOf(known, fallback);
    values[name] = known.source as Value;
    return name;
  }

  private definePem(value: PemValue, values: Record<string, Value>, fallback: string): string {
    const name = this.nameOf(value, fallback);
    const issuer = value.issuer && this.definePem(value.issuer, values, `${name}/issuer`);
    values[name] = issuer === undefined ? value.definition : ({ ...value.definition, issuer } as Value);
    return name;
  }

  /** A certificate is presented where its key is beside it, and trusted elsewhere. */
  private fieldOf(known: Known, key: string, keys: Keys): ValuePart['field'] {
    const role = this.roles.get(known);
    if (!role || 'fault' in role) return undefined;
    if (role.field !== 'certificate' || knownsIn(keys.get(key) ?? []).length > 1) return role.field;
    const others = [...keys].flatMap(([other, pieces]) => (other === key ? [] : knownsIn(pieces)));
    const hasKey = others.some((other) => other !== known && this.pemValueOf(other) === role.value);
    const isCa = role.value.definition.type === 'certificate' && role.value.definition.isCa;
    const isTrusted = hasKey ? TRUST_KEY.test(key) && others.includes(known) : TRUST_KEY.test(key) || isCa;
    return isTrusted ? 'bundle' : 'certificate';
  }

  private pemValueOf(known: Known): PemValue | undefined {
    const role = this.roles.get(known);
    return role && 'value' in role ? role.value : undefined;
  }

  private nameOf(value: Known | PemValue, wanted: string): string {
    const given = this.names.get(value);
    if (given !== undefined) return given;
    let name = wanted;
    for (let number = 2; this.taken.has(name); number++) name = `${wanted}/${number}`;
    this.taken.add(name);
    this.names.set(value, name);
    return name;
  }
}

function templateOf(pieces: readonly Piece[], partFor: (known: Known) => Part): Template {
  return pieces.map((piece): Part => {
    if (typeof piece === 'string') return isText(piece) ? fromBytes(piece) : { base64: toBase64(piece) };
    return 'known' in piece ? partFor(piece.known) : { ...piece, of: templateOf(piece.of, partFor) };
  });
}
