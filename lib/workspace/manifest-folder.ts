import { type Dirent, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HooklessError, type Problem } from '../base/problems';
import { MAIN_FILE } from '../lock/format';
import { field, fieldsAt, stringAt } from '../manifest/object';
import { manifestsOf, type ReadManifest } from '../manifest/read/manifests';
import { isKustomizeConfig } from '../manifest/read/rendered';
import { readYaml, type YamlDocument } from '../manifest/read/yaml';
import { KUSTOMIZATION } from '../output/layout';
import type { Application, Folder } from './applications';
import { displayPath, isFile } from './files';
import { readInput, unreadable } from './input';
import { type Kustomization, parseKustomization } from './kustomization';

const KUSTOMIZATION_NAMES = [KUSTOMIZATION, 'kustomization.yml', 'Kustomization'];

/** What was read from the paths that a user named. */
export interface Reading {
  readonly applications: Application[];
  /** Files that could not be read. */
  readonly problems: Problem[];
  /** Folders of Helm templates, which are no manifests yet. */
  readonly charts: string[];
  /** Kustomizations that do more than list files. Their patches and generators are not applied. */
  readonly overlays: string[];
}

/** Runs a step, and keeps its problems so that one bad file does not hide the others. */
export function attempt<T>(reading: Reading, step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (!HooklessError.is(error)) throw error;
    for (const problem of error.problems) reading.problems.push(problem);
    return undefined;
  }
}

/** The objects and the kustomizations in a folder and below it. */
export function readFolder(root: string, cwd: string, reading: Reading): Folder {
  const paths = new Set(filesBelow(root, cwd, reading));
  const known = new Set(paths);
  const documentsOf = (file: string): YamlDocument[] =>
    readYaml(readInput(file, displayPath(file, cwd)), displayPath(file, cwd));
  const valuesOf = (file: string): unknown[] => {
    const documents = known.has(file) ? attempt(reading, () => documentsOf(file)) : undefined;
    return documents?.map(({ value }) => value) ?? [];
  };

  const kustomizations = new Map<string, Kustomization>();
  for (const file of [...paths].filter((path) => KUSTOMIZATION_NAMES.includes(basename(path)))) {
    const [value] = valuesOf(file);
    if (stringAt(value, 'apiVersion')?.startsWith('kustomize.toolkit.')) continue;
    const onlyLists = Object.keys(fieldsAt(value)).every((key) => ['apiVersion', 'kind', 'resources'].includes(key));
    if (!onlyLists) reading.overlays.push(displayPath(file, cwd));
    const kustomization = parseKustomization(value, file, valuesOf);
    kustomizations.set(dirname(file), kustomization);
    for (const path of [file, ...kustomization.partialFiles]) paths.delete(path);
  }

  const objectsIn = (file: string): ReadManifest[] => manifestsOf(documentsOf(file).filter(isObjectDocument));
  const files = new Map([...paths].map((file) => [file, attempt(reading, () => objectsIn(file)) ?? []]));
  return { root, cwd, files, kustomizations };
}

/** A repository also holds values, workflows and package files. */
function isObjectDocument(document: YamlDocument): boolean {
  const has = (key: string): boolean => field(document.value, key) !== undefined;
  return has('apiVersion') && has('kind') && (has('metadata') || has('items')) && !isKustomizeConfig(document);
}

function filesBelow(root: string, cwd: string, reading: Reading): string[] {
  const found: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    const entries = attempt(reading, () => sortedEntries(folder, cwd)) ?? [];
    const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
    const isChart = has('Chart.yaml') && (has('templates') || has('charts'));
    if (isChart) reading.charts.push(displayPath(folder, cwd));
    if (isChart || has(MAIN_FILE)) continue;
    for (const entry of entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(path);
      else if (/\.(?:ya?ml|json)$|^Kustomization$/i.test(entry.name) && (entry.isFile() || isFile(path)))
        found.push(path);
    }
  }
  return found;
}

function sortedEntries(folder: string, cwd: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    throw unreadable(error, displayPath(folder, cwd));
  }
}
