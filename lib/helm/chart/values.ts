import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { field, type Fields, stringAt } from '../../manifest/object';
import { readYaml, type YamlDocument } from '../../manifest/read/yaml';
import { findScalars } from '../../manifest/walk';
import type { InputSource } from '../../workspace/input';
import { withScratchFolder } from '../../workspace/scratch';
import { type Helm, runHelm } from '../run-helm';
import type { ReleaseReader } from '../sources/release-reader';
import { loadValues, type ValuesSources } from '../values/load-values';
import { setKeyOf } from '../values/set-syntax';
import type { Values } from '../values/values';
import type { SortedFlags } from './flags';
import type { HelmOptions } from './options';
import { toJsonInYaml } from '../../manifest/write-yaml';

/** Merges files and flags as Helm does. A file may be a HelmRelease or an Application. */
export function chartValues(
  sources: ValuesSources,
  stdin: InputSource['stdin'],
  releases: ReleaseReader,
  helm: Helm,
): Values {
  const files = { cwd: helm.cwd, stdin, atAddress: (address: string) => valuesAt(address, helm) };
  return loadValues(sources, files, (documents) =>
    documents.some(isObject) ? releases.extract(documents) : documents,
  );
}

/** The same for a construct: its files, then its values, then what its flags set. */
export function valuesOfProps(props: HelmOptions, flags: SortedFlags, releases: ReleaseReader, helm: Helm): Values {
  const values = [...(props.valuesFiles ?? []).map(quotedFile), '-', ...(flags.values.values ?? [])];
  const own = (): Buffer => Buffer.from(valuesText(props.values ?? {}));
  const { data, sourceOf } = chartValues({ ...flags.values, values }, own, releases, helm);
  return { data, sourceOf: (path) => sourceOf(path)?.replace(/^stdin:\d+$/, `${helm.place} (values)`) };
}

/** A chart's own values may have `apiVersion` and `kind` too. */
function isObject({ value }: YamlDocument): boolean {
  return stringAt(value, 'metadata', 'name') !== undefined || Array.isArray(field(value, 'items'));
}

/** One argument of `--values`, which Helm splits at commas as a line of CSV. */
function quotedFile(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Values as the text of a file. */
export function valuesText(values: Fields): string {
  return toJsonInYaml(values);
}

/**
 * Helm reads a number in a file as a float, and one in `--set` as an integer. Templates see the difference: a million
 * prints as 1e+06. So the integers that the user gave by `--set` are given that way again.
 */
export function integerFlags(values: Fields, given: Values): string[] {
  return findScalars(values, (value, isKey) => !isKey && Number.isInteger(value))
    .filter((path) => given.sourceOf(path) === '--set')
    .map((path) => `--set=${setKeyOf(path)}=${String(field(values, ...path))}`);
}

/** The values at an address, fetched by Helm, which knows the user's plugins and proxies. */
function valuesAt(address: string, helm: Helm): Buffer {
  return withScratchFolder((folder) => {
    mkdirSync(join(folder, 'templates'));
    writeFileSync(join(folder, 'Chart.yaml'), 'apiVersion: v2\nname: values\nversion: 0.0.0\n');
    writeFileSync(join(folder, 'templates', 'values.yaml'), 'json: {{ toJson .Values | b64enc }}\n');
    const args = ['template', `--values=${quotedFile(address)}`, '--', 'values', folder];
    const [document] = readYaml(runHelm(helm, { args, fix: "correct the values' address" }), helm.place);
    return Buffer.from(stringAt(document?.value, 'json') ?? '', 'base64');
  });
}
