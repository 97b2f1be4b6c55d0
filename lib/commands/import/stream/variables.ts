import { append } from '../../../base/collections';
import { annotation, FLUX } from '../../../manifest/annotations';
import { field, fieldsAt, isKind, type KubeObject, listAt, stringAt, withField } from '../../../manifest/object';
import type { ReadManifest } from '../../../manifest/read/manifests';
import { resolvePlain } from '../../../manifest/read/scalar';
import { findScalars } from '../../../manifest/walk';
import { isFluxKustomization } from '../../../manifest/kinds';

/** `${NAME}`, with a default or another operation, or with Flux's escape before it. */
const VARIABLE = /(\$?)\$\{([A-Za-z_]\w*)([^{}]*)\}/g;
const WITH_DEFAULT = /^:?[=-](.*)$/s;

/** What Flux puts for `${NAME}`, as far as the flags and the input's Kustomizations and ConfigMaps tell. */
export class Variables {
  private readonly values = new Map<string, string>();
  /** Nothing shows that Flux substitutes at all, unless this is set. */
  private readonly isInUse: boolean;
  /** Those whose values were read from the input, and used. */
  public readonly usedFromInput = new Set<string>();
  private readonly given: ReadonlyMap<string, string>;

  public constructor(flags: readonly string[], manifests: readonly ReadManifest[]) {
    const objects = manifests.map(({ object }) => object);
    const postBuilds = objects
      .filter(isFluxKustomization)
      .flatMap((object) => field(object, 'spec', 'postBuild') ?? []);
    const candidates = new Map<string, string[]>();
    for (const postBuild of postBuilds) {
      for (const [name, value] of variablesOf(postBuild, objects)) append(candidates, name, String(value));
    }
    // Which Kustomization applies an object is not known, so all must agree.
    for (const [name, [first, ...others]] of candidates) {
      if (others.every((other) => other === first) && !first.includes('${')) this.values.set(name, first);
    }
    this.given = new Map(flags.map((flag) => [flag.split('=', 1)[0], flag.slice(flag.indexOf('=') + 1)]));
    this.isInUse = postBuilds.length > 0 || flags.length > 0;
  }

  /** The object with the variables that are known filled in, and with escapes still in place. */
  public fill<T extends ReadManifest>(manifest: T): T {
    let { object } = manifest;
    if (annotation(object, FLUX.substitute) === 'disabled' || isKind(object, 'Application', 'argoproj.io'))
      return manifest;
    for (const path of findScalars(object, (value, isKey) => !isKey && String(value).includes('${'))) {
      const before = String(field(object, ...path));
      const after = before.replace(VARIABLE, (whole, escape: string, name: string, operation: string) =>
        escape ? whole : (this.valueOf(name, operation) ?? whole),
      );
      if (after !== before) object = withField(object, path, path[0] === 'spec' ? asYamlReadsIt(after) : after);
    }
    return { ...manifest, object };
  }

  /** `$${NAME}` as Flux leaves it. */
  public unescape(text: string): string {
    return this.isInUse ? text.replaceAll('$${', () => '${') : text;
  }

  /** The variables of a text that Flux may be changing, and we have not. */
  public openIn(text: string): string[] {
    const open = [...text.matchAll(VARIABLE)].filter(([, escape]) => !escape || !this.isInUse);
    return [...new Set(open.map(([, , name]) => name))];
  }

  private valueOf(name: string, operation: string): string | undefined {
    const value = this.given.get(name) ?? this.values.get(name);
    const fallback = WITH_DEFAULT.exec(operation)?.[1];
    if (value === undefined || (operation !== '' && fallback === undefined)) return undefined;
    if (!this.given.has(name)) this.usedFromInput.add(name);
    return value || (fallback ?? '');
  }
}

/** A Secret is never read. */
function variablesOf(postBuild: unknown, objects: readonly KubeObject[]): [string, unknown][] {
  const sources = listAt(postBuild, 'substituteFrom').filter((source) => stringAt(source, 'kind') === 'ConfigMap');
  const names = sources.map((source) => stringAt(source, 'name'));
  const configMaps = objects.filter((object) => isKind(object, 'ConfigMap') && names.includes(object.metadata.name));
  const own = fieldsAt(postBuild, 'substitute');
  const inConfigMaps = configMaps.flatMap((configMap) => Object.entries(fieldsAt(configMap, 'data')));
  return [...inConfigMaps.filter(([name]) => !Object.hasOwn(own, name)), ...Object.entries(own)];
}

/** Flux substitutes in YAML text, where such a value has no quotes. */
function asYamlReadsIt(text: string): unknown {
  const value = resolvePlain(text);
  return typeof value === 'bigint' ? Number(value) : value;
}
