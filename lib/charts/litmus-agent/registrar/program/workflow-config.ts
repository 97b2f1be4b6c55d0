import type { Labels } from '../contract';
import { Failure } from '../../../../programs/kit/failure';
import { parseJson } from '../../../../programs/kit/http';

/**
 * The workflow-controller takes its settings as one key each, or all as YAML under `config`, as the Helm chart writes them.
 * It dies on a mixture. This gives the first form; each value stays the YAML text that it was.
 */
export function flatWorkflowConfig({ config, ...flat }: Labels): Labels | undefined {
  if (config === undefined) return flat;
  const json = parseJson(config);
  if (typeof json === 'object' && json !== null) {
    return { ...Object.fromEntries(Object.entries(json).map(([key, value]) => [key, JSON.stringify(value)])), ...flat };
  }

  const lines = config.split(/\r?\n/).filter((line) => line.trim() !== '---');
  const isContent = (line: string): boolean => !/^\s*(#|$)/.test(line);
  const margin = lines.find(isContent)?.search(/\S/) ?? 0;
  const blocks = new Map<string, string[]>();
  let block: string[] | undefined;
  for (const line of lines) {
    const text = line.slice(Math.min(margin, line.search(/\S|$/)));
    const start = /^([\w.-]+):(?:\s+(.*))?$/.exec(text);
    if (start) blocks.set(start[1], block = start[2] ? [start[2].trim()] : []);
    else if (block && /^(\s|-\s|$)/.test(text)) block.push(text);
    else if (isContent(text)) return undefined;
  }
  const joined = [...blocks].map(([key, [first = '', ...rest]]) => {
    const text = [first, ...rest].join('\n').trimEnd();
    // The controller indents a value under its key only if it has a newline.
    return [key, /^[\s-]|\n/.test(text) ? `${text}\n` : text];
  });
  return { ...Object.fromEntries(joined), ...flat };
}

export function unreadableWorkflowConfig(name: string): Failure {
  return new Failure(`the key "config" of ConfigMap ${name} is not a plain YAML mapping; move its settings to keys of their own`);
}

/** A value as the controller reads it: without quotes or a comment. */
export function scalar(text: string | undefined): string | undefined {
  return text?.replace(/\s+#.*/, '').trim().replace(/^(["'])(.*)\1$/, '$2') || undefined;
}

const WRITTEN_BY_REGISTRAR = '# From experimentPods, written by the registrar.\n';

/** Git's defaults win. Without any, those that came from git go, and those that someone else wrote stay. */
export function wantedWorkflowDefaults(found: string | undefined, inGit: string | undefined): string | undefined {
  if (inGit !== undefined) return `${WRITTEN_BY_REGISTRAR}${inGit}\n`;
  return found?.startsWith(WRITTEN_BY_REGISTRAR) ? undefined : found;
}
