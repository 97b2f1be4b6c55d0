import ts from 'typescript';
import { groupBy } from '../lib/base/collections';
import { markdownTable } from '../lib/helm/values/values-table';
import { code, meaningOf, typeText } from './doc-comments';
import { type Interfaces, partialBasesOf, tableOfProps } from './props-table';
import {
  type ApiItem,
  isLookup,
  membersOf,
  methodsOfConstant,
  nameOf,
  propsOf,
  type PublicApi,
  undocumented,
} from './public-api';

/** The link to an interface's table of props on another page, by the interface's name. */
export type Tables = ReadonlyMap<string, string>;

/** Finds the tables of props in the pages, which are given by file name. */
export function tablesOfProps(pages: Readonly<Record<string, string>>, interfaces: Interfaces): Tables {
  const tables = new Map<string, string>();
  for (const [page, text] of Object.entries(pages)) {
    let link = page;
    for (const [, heading, marker] of text.matchAll(/^(?:##+ (.*)|<!-- generated: props (.*) -->)$/gm)) {
      if (heading) link = `${page}#${anchorOf(heading)}`;
      const names = marker?.split(' ') ?? [];
      const bases = names.flatMap((name) => partialBasesOf(interfaces, name));
      for (const name of [...names, ...bases].filter((each) => !tables.has(each))) tables.set(name, link);
      // The table that starts with an interface is its own.
      if (marker) tables.set(names[0], link);
    }
  }
  return tables;
}

/** Everything that one entry point offers, as Markdown. It throws if anything public is not documented. */
export function apiReference(api: PublicApi, entry: string, tables: Tables): string {
  const gaps = undocumented(api);
  if (gaps.length > 0) {
    throw new Error(`give each of these a doc comment, and each optional prop a @default:\n${gaps.join('\n')}`);
  }
  const items = api.items.get(entry)?.toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
  if (!items) throw new Error(`${entry} is no entry point`);

  const classes = items.filter(({ declarations }) => ts.isClassDeclaration(declarations[0]));
  const types = items.filter(({ declarations }) => isType(declarations[0]));
  const values = items.filter((item) => !classes.includes(item) && !types.includes(item));
  const elsewhere = types.filter(({ name }) => tables.has(name));
  const blocks = [
    '## Classes',
    ...classes.flatMap((item) => classSection(item, api, tables)),
    '## Functions and constants',
    markdownTable(
      ['Name', 'Meaning'],
      values.flatMap((item) => valueRows(item, api)),
    ),
    '## Types',
  ];
  if (elsewhere.length > 0) blocks.push('These are described on the page of their topic:', indexOf(elsewhere, tables));
  blocks.push(...types.filter((item) => !elsewhere.includes(item)).flatMap((item) => typeSection(item, api)));
  return blocks.filter((block) => block !== '').join('\n\n');
}

function indexOf(items: readonly ApiItem[], tables: Tables): string {
  const byPage = groupBy(items, ({ name }) => tables.get(name)!.split('#')[0]);
  const rows = [...byPage].map(([page, types]) => [
    page,
    types.map(({ name }) => `[${code(name)}](${tables.get(name)})`).join(', '),
  ]);
  return markdownTable(['Page', 'Types'], rows.sort());
}

function isType(declaration: ts.Declaration): declaration is ts.InterfaceDeclaration | ts.TypeAliasDeclaration {
  return ts.isInterfaceDeclaration(declaration) || ts.isTypeAliasDeclaration(declaration);
}

function classSection({ name, declarations }: ApiItem, api: PublicApi, tables: Tables): string[] {
  const declaration = declarations[0] as ts.ClassDeclaration;
  const members = membersOf(declaration);
  const constructor = members.find(ts.isConstructorDeclaration);
  const facts = [basesSentence(declaration)];
  const props = typeText(constructor?.parameters.at(-1)?.type);
  if (tables.has(props)) facts.push(`Its props are [${code(props)}](${tables.get(props)}).`);
  const others = members.filter((member) => member !== constructor);
  return [
    `### ${name}`,
    constructor ? code(`new ${name}${typeParametersOf(declaration)}${callOf(constructor)}`) : '',
    oneLine([meaningOf(declaration), ...facts].join(' ')),
    tableOfMembers(others, api),
  ];
}

/** A constant that only holds methods, such as `SecretRef`, gets a row for each of them. */
function valueRows({ name, declarations }: ApiItem, api: PublicApi): string[][] {
  const methods = methodsOfConstant(declarations[0]);
  if (methods.length > 0) return methods.map((method) => rowOf(`${name}.${nameOf(method)}`, [method], api));
  return [rowOf(name, declarations, api)];
}

function typeSection({ name, declarations, isExported }: ApiItem, api: PublicApi): string[] {
  const declaration = declarations[0] as ts.InterfaceDeclaration | ts.TypeAliasDeclaration;
  const sentences = [meaningOf(declaration)];
  if (ts.isInterfaceDeclaration(declaration)) sentences.push(basesSentence(declaration));
  if (!isExported) sentences.push('It cannot be imported by name.');
  const blocks = [`### ${name}`, oneLine(sentences.join(' '))];

  const props = propsOf(declaration);
  if (isLookup(declaration)) return [...blocks, `${props.map((prop) => code(prop.name)).join(', ')}.`];
  if (ts.isTypeAliasDeclaration(declaration)) {
    blocks.push(code(`${name}${typeParametersOf(declaration)} = ${typeText(declaration.type)}`));
  }
  if (props.length > 0) blocks.push(tableOfProps(props));
  if (ts.isInterfaceDeclaration(declaration)) {
    blocks.push(tableOfMembers(declaration.members.filter(ts.isMethodSignature), api));
  }
  return blocks;
}

function basesSentence({ heritageClauses }: ts.ClassDeclaration | ts.InterfaceDeclaration): string {
  const bases = heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)?.types;
  return bases ? `It extends ${bases.map((base) => code(typeText(base))).join(' and ')}.` : '';
}

function tableOfMembers(members: readonly ts.Declaration[], api: PublicApi): string {
  if (members.length === 0) return '';
  const rows = [...new Set(members.map(nameOf))].map((name) => {
    const overloads = members.filter((member) => nameOf(member) === name);
    const isStatic = ts.getCombinedModifierFlags(overloads[0]) & ts.ModifierFlags.Static;
    return rowOf(isStatic ? `static ${name}` : name, overloads, api);
  });
  return markdownTable(['Member', 'Meaning'], rows);
}

function rowOf(name: string, overloads: readonly ts.Declaration[], api: PublicApi): string[] {
  const signatures = overloads.map((declaration) => code(name + signatureOf(declaration, api)));
  return [signatures.join('<br>'), oneLine(overloads.map(meaningOf).join(' '))];
}

/** What follows the name: the parameters and result of a function, or the type of anything else. */
function signatureOf(declaration: ts.Declaration, api: PublicApi): string {
  const { type } = declaration as { type?: ts.TypeNode };
  const result = `: ${type ? typeText(type) : api.inferredType(declaration)}`;
  if (!ts.isFunctionLike(declaration) || ts.isGetAccessor(declaration)) return result;
  return typeParametersOf(declaration) + callOf(declaration) + result;
}

function typeParametersOf({ typeParameters }: { readonly typeParameters?: readonly ts.Node[] }): string {
  return typeParameters ? `<${typeParameters.map(typeText).join(', ')}>` : '';
}

function callOf({ parameters }: ts.SignatureDeclaration): string {
  return `(${parameters.map(parameterText).join(', ')})`;
}

function parameterText({ dotDotDotToken, name, questionToken, type, initializer }: ts.ParameterDeclaration): string {
  const label = (dotDotDotToken ? '...' : '') + (ts.isIdentifier(name) ? name.text : 'input');
  if (!type) return `${label} = ${typeText(initializer)}`;
  return `${label}${questionToken || initializer ? '?' : ''}: ${typeText(type)}`;
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
}
