import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { markdownTable } from '../lib/helm/values/values-table';
import { listFiles } from '../lib/workspace/files';
import { code, defaultOf, meaningOf, type NamedProp, typeText, withFields } from './doc-comments';

/** Finds an interface by name. Syntax is enough, and far quicker than a type checker. */
export type Interfaces = (name: string) => ts.InterfaceDeclaration | undefined;

/** The exported interfaces below a folder. */
export function interfacesIn(folder: string): Interfaces {
  const sources = listFiles(folder)
    .filter((file) => file.endsWith('.ts'))
    .map((file) => ({ file, text: readFileSync(join(folder, file), 'utf8') }));
  return (name) => {
    const declares = new RegExp(`^export interface ${name}\\b`, 'm');
    const homes = sources.filter(({ text }) => declares.test(text));
    if (homes.length > 1)
      throw new Error(
        `the interface ${name} is declared in ${homes.map(({ file }) => file).join(' and ')}; rename one`,
      );
    return homes
      .flatMap(({ file, text }) => [...ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true).statements])
      .filter(ts.isInterfaceDeclaration)
      .find((declaration) => declaration.name.text === name);
  };
}

/**
 * One Markdown table of the named interfaces' props; where two have a prop, the first counts.
 * What they take from a base with `Pick` or `Omit` is listed too.
 * A whole base is only named, unless it is among `names`.
 */
export function propsTable(interfaces: Interfaces, names: readonly string[]): string {
  const declarations = names.map((name) => {
    const declaration = interfaces(name);
    if (!declaration) throw new Error(`no exported interface is called "${name}"`);
    return declaration;
  });
  const props = declarations.flatMap((declaration) => [
    ...declaration.members.filter(ts.isPropertySignature),
    ...basesOf(declaration)
      .filter((base) => !isWhole(base))
      .flatMap((base) => propsOf(base, interfaces)),
  ]);
  const rows = props
    .filter((prop, index) => props.findIndex((other) => nameOf(other) === nameOf(prop)) === index)
    .flatMap((prop) => withFields(prop));
  const bases = declarations
    .flatMap(basesOf)
    .filter(isWhole)
    .map((base) => base.getText())
    .filter((base) => !names.includes(base));
  const table = tableOfProps(rows);
  return bases.length > 0
    ? `${table}\n\nIt also has the props of ${[...new Set(bases)].map(code).join(' and ')}.`
    : table;
}

export function tableOfProps(props: readonly NamedProp[]): string {
  return markdownTable(['Prop', 'Type', 'Default', 'Meaning'], props.map(rowOf));
}

/** The interfaces that the named one takes only some props from, with `Pick` or `Omit`. */
export function partialBasesOf(interfaces: Interfaces, name: string): string[] {
  const declaration = interfaces(name);
  if (!declaration) return [];
  return basesOf(declaration).flatMap((base) => /\b(?:Pick|Omit)<(\w+)/.exec(base.getText())?.[1] ?? []);
}

function basesOf(declaration: ts.InterfaceDeclaration): ts.ExpressionWithTypeArguments[] {
  return declaration.heritageClauses?.flatMap((clause) => [...clause.types]) ?? [];
}

function isWhole(base: ts.ExpressionWithTypeArguments): boolean {
  return base.typeArguments === undefined;
}

/** Every prop of a type such as `Pick<Options, 'a' | 'b'>`, inherited ones included. */
function propsOf(type: ts.TypeNode, interfaces: Interfaces): ts.PropertySignature[] {
  const [name] = type.getText().split('<');
  const [inner, keys] = (type as ts.NodeWithTypeArguments).typeArguments ?? [];
  if (name === 'Readonly') return propsOf(inner, interfaces);
  if (name === 'Pick' || name === 'Omit') {
    const isNamed = (prop: ts.PropertySignature): boolean => keys.getText().includes(`'${nameOf(prop)}'`);
    return propsOf(inner, interfaces).filter((prop) => (name === 'Pick' ? isNamed(prop) : !isNamed(prop)));
  }
  const declaration = interfaces(name);
  if (!declaration) return [];
  return [
    ...declaration.members.filter(ts.isPropertySignature),
    ...basesOf(declaration).flatMap((base) => propsOf(base, interfaces)),
  ];
}

function nameOf(prop: ts.PropertySignature): string {
  return prop.name.getText();
}

function rowOf({ name, prop }: NamedProp): string[] {
  return [code(name), code(typeText(prop.type)), defaultCellOf(prop), meaningOf(prop)];
}

function defaultCellOf(prop: ts.PropertySignature): string {
  if (prop.questionToken) return defaultOf(prop);
  return ts.isUnionTypeNode(prop.parent.parent) ? 'required in its form' : 'required';
}
