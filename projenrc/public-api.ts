import { relative } from 'node:path';
import ts from 'typescript';
import { defaultOf, fieldsOf, meaningOf, type NamedProp, tagOf, withFields } from './doc-comments';

/** One name that users of an entry point meet. */
export interface ApiItem {
  /** As users write it, such as `Release` or `is.text`. */
  readonly name: string;
  /** Several for a function with overloads. A type and a value of one name are two items. */
  readonly declarations: readonly ts.Declaration[];
  /** False for a type that the exports mention, but that cannot be imported. */
  readonly isExported: boolean;
}

export interface PublicApi {
  /** By entry file. A type that none exports is listed under the first that mentions it. */
  readonly items: ReadonlyMap<string, readonly ApiItem[]>;
  /** The type of a variable or property, as TypeScript infers it. */
  inferredType(declaration: ts.Declaration): string;
}

/** Reads the source behind the entry points. Other packages are not loaded, which makes it several times quicker. */
export function readPublicApi(entries: readonly string[]): PublicApi {
  const options: ts.CompilerOptions = {
    module: ts.ModuleKind.Node16,
    lib: ['lib.es2023.d.ts'],
    types: [],
    strict: true,
  };
  const host = ts.createCompilerHost(options, true);
  host.resolveModuleNameLiterals = (names, from) =>
    names.map(({ text }) =>
      text.startsWith('.') ? ts.resolveModuleName(text, from, options, host) : { resolvedModule: undefined },
    );
  const program = ts.createProgram(entries, options, host);
  const checker = program.getTypeChecker();

  const resolved = (symbol: ts.Symbol): ts.Symbol =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const exportsOf = (module: ts.Symbol, prefix: string): ApiItem[] =>
    checker.getExportsOfModule(module).flatMap((exported) => {
      const symbol = resolved(exported);
      if (symbol.flags & ts.SymbolFlags.ValueModule) return exportsOf(symbol, `${prefix}${exported.name}.`);
      const declarations = withoutImplementations(symbol.declarations ?? []);
      if (declarations.some((declaration) => tagOf(declaration, 'internal') !== undefined)) return [];
      const groups = declarations.every(ts.isFunctionDeclaration) ? [declarations] : declarations.map((one) => [one]);
      return groups.map((group) => ({ name: prefix + exported.name, declarations: group, isExported: true }));
    });

  // `@hidden` marks a type that only mirrors one of another package.
  const typesNamedIn = (node: ts.Node): ts.Declaration[] =>
    typeNamesIn(node)
      .flatMap((name) => checker.getSymbolAtLocation(name) ?? [])
      .flatMap((symbol) => resolved(symbol).declarations ?? [])
      .filter((declaration) => ts.isInterfaceDeclaration(declaration) || ts.isTypeAliasDeclaration(declaration))
      .filter((declaration) => !program.isSourceFileDefaultLibrary(declaration.getSourceFile()))
      .filter((declaration) => tagOf(declaration, 'hidden') === undefined);

  const items = new Map(
    entries.map((entry) => [entry, exportsOf(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!, '')]),
  );
  const seen = new Set([...items.values()].flat().flatMap(({ declarations }) => declarations));
  for (const list of items.values()) {
    // The list grows as it is walked.
    for (const item of list) {
      for (const declaration of item.declarations.flatMap(typesNamedIn)) {
        if (seen.has(declaration)) continue;
        seen.add(declaration);
        list.push({ name: nameOf(declaration), declarations: [declaration], isExported: false });
      }
    }
  }
  return {
    items,
    inferredType: (declaration) => checker.typeToString(checker.getTypeAtLocation(declaration)),
  };
}

export function nameOf(declaration: ts.Declaration): string {
  return ts.getNameOfDeclaration(declaration)?.getText() ?? 'constructor';
}

/** The members that users may use, with the properties that a constructor's parameters declare. */
export function membersOf(declaration: ts.ClassDeclaration): ts.Declaration[] {
  const members = declaration.members.flatMap((member): ts.Declaration[] => {
    if (!ts.isConstructorDeclaration(member)) return [member];
    return [member, ...member.parameters.filter((parameter) => ts.isParameterPropertyDeclaration(parameter, member))];
  });
  return withoutImplementations(members.filter(isPublic));
}

/** The methods of a constant such as `SecretRef`. */
export function methodsOfConstant(declaration: ts.Declaration): ts.MethodDeclaration[] {
  const value = ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  return value && ts.isObjectLiteralExpression(value) ? value.properties.filter(ts.isMethodDeclaration) : [];
}

/** The props of an interface or a type alias, with the fields that they spell out. */
export function propsOf(declaration: ts.InterfaceDeclaration | ts.TypeAliasDeclaration): NamedProp[] {
  if (ts.isTypeAliasDeclaration(declaration)) return fieldsOf(declaration.type);
  return declaration.members
    .filter(ts.isPropertySignature)
    .filter(isPublic)
    .flatMap((prop) => withFields(prop));
}

/** A line for each item, member or prop that has no meaning, and for each optional prop that has no default. */
export function undocumented(api: PublicApi): string[] {
  const gaps = [...api.items.values()].flat().flatMap(gapsOf);
  return [...new Set(gaps)];
}

function gapsOf({ name, declarations: [declaration] }: ApiItem): string[] {
  const gaps: string[] = [];
  const needsMeaning = (node: ts.Node, label: string): void => {
    if (meaningOf(node) === '') gaps.push(`${placeOf(node)}: ${label} has no meaning`);
  };
  const needsMeanings = (members: readonly ts.Declaration[]): void => {
    // Overloads share the comment of the first.
    const firsts = members.filter((member, index) => index === 0 || nameOf(members[index - 1]) !== nameOf(member));
    for (const member of firsts) needsMeaning(member, `${name}.${nameOf(member)}`);
  };

  // An interface is explained by its props, and a constructor by its class.
  if (!ts.isInterfaceDeclaration(declaration)) needsMeaning(declaration, name);
  if (ts.isClassDeclaration(declaration)) {
    needsMeanings(membersOf(declaration).filter((member) => !ts.isConstructorDeclaration(member)));
  }
  needsMeanings(methodsOfConstant(declaration));
  if (ts.isInterfaceDeclaration(declaration)) needsMeanings(declaration.members.filter(ts.isMethodSignature));
  if (!ts.isInterfaceDeclaration(declaration) && !ts.isTypeAliasDeclaration(declaration)) return gaps;
  if (isLookup(declaration)) return gaps;
  for (const { name: propName, prop } of propsOf(declaration)) {
    needsMeaning(prop, `${name}.${propName}`);
    if (prop.questionToken && defaultOf(prop) === '') gaps.push(`${placeOf(prop)}: ${name}.${propName} has no default`);
  }
  return gaps;
}

/** `@lookup` marks an interface that only maps names to types. Nobody makes a value of it. */
export function isLookup(declaration: ts.Declaration): boolean {
  return tagOf(declaration, 'lookup') !== undefined;
}

function placeOf(node: ts.Node): string {
  const file = node.getSourceFile();
  const { line } = file.getLineAndCharacterOfPosition(node.getStart());
  return `${relative(process.cwd(), file.fileName)}:${line + 1}`;
}

function isPublic(member: ts.Declaration): boolean {
  if (ts.isClassStaticBlockDeclaration(member) || nameOf(member).startsWith('#')) return false;
  if (ts.getCombinedModifierFlags(member) & ts.ModifierFlags.NonPublicAccessibilityModifier) return false;
  return tagOf(member, 'internal') === undefined;
}

/** Callers see the overloads of a function, and not the signature that implements them. */
function withoutImplementations(declarations: readonly ts.Declaration[]): ts.Declaration[] {
  return declarations.filter((declaration, index) => {
    const isOverloaded = index > 0 && nameOf(declarations[index - 1]) === nameOf(declaration);
    return !(isOverloaded && ts.isFunctionLike(declaration) && 'body' in declaration && declaration.body);
  });
}

/** The names of the types in the part of a declaration that callers see. */
function typeNamesIn(node: ts.Node): ts.Node[] {
  if (ts.isClassDeclaration(node)) return membersOf(node).flatMap(typeNamesIn);
  if (ts.isBlock(node) || tagOf(node, 'internal') !== undefined) return [];
  if (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node)) return node.type ? typeNamesIn(node.type) : [];
  const names: ts.Node[] = [];
  if (ts.isTypeReferenceNode(node)) names.push(node.typeName);
  if (ts.isExpressionWithTypeArguments(node)) names.push(node.expression);
  node.forEachChild((child) => void names.push(...typeNamesIn(child)));
  return names;
}
