import ts from 'typescript';

/** A prop, or a field of an object type that is written out inside a prop. */
export interface NamedProp {
  /** Such as `source.secret`. */
  readonly name: string;
  readonly prop: ts.PropertySignature;
}

function commentOf(node: ts.Node): ts.JSDoc | undefined {
  return ts.getJSDocCommentsAndTags(node).filter(ts.isJSDoc).at(-1);
}

/** The text of a declaration's doc comment, without its tags. */
export function meaningOf(node: ts.Node): string {
  return ts.getTextOfJSDocComment(commentOf(node)?.comment) ?? '';
}

/** The text after a tag such as `@default`, or undefined without the tag. */
export function tagOf(node: ts.Node, name: string): string | undefined {
  const tag = commentOf(node)?.tags?.find(({ tagName }) => tagName.text === name);
  return tag && (ts.getTextOfJSDocComment(tag.comment)?.trim() ?? '');
}

/** The `@default` as Markdown: `@default - words` is prose, and anything else is a value. */
export function defaultOf(node: ts.Node): string {
  const given = tagOf(node, 'default') ?? '';
  return given.startsWith('- ') ? given.slice(2) : given && code(given);
}

/** A type on one line, without what a reader does not need. */
export function typeText(type: ts.Node | undefined): string {
  return (type?.getText() ?? '')
    .replace(/\/\*[^]*?\*\/|\breadonly /g, '')
    .replace(/Readonly<(Record<[^<>]*>)>/g, '$1')
    .replace(/\s+/g, ' ')
    .replace(/^\| /, '')
    .replaceAll('; }', ' }');
}

/** A prop, followed by the fields that its type spells out. */
export function withFields(prop: ts.PropertySignature, prefix = ''): NamedProp[] {
  const name = prefix + prop.name.getText();
  return [{ name, prop }, ...fieldsOf(prop.type, `${name}.`)];
}

/** The fields of the object types that are written out in a type, at any depth. */
export function fieldsOf(type: ts.Node | undefined, prefix = ''): NamedProp[] {
  if (!type || ts.isFunctionTypeNode(type) || ts.isConditionalTypeNode(type)) return [];
  if (ts.isPropertySignature(type)) return withFields(type, prefix);
  const fields: NamedProp[] = [];
  type.forEachChild((child) => void fields.push(...fieldsOf(child, prefix)));
  return fields;
}

export function code(text: string): string {
  return text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``;
}
