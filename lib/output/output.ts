import { type Problem, throwIfAny } from '../base/problems';
import type { Lock } from '../lock/lock';
import type { KubeObject } from '../manifest/object';
import { secretText } from '../rules/secret-text';
import type { Placed, SynthesizedRelease, SynthInput } from '../synth/model';
import { Patcher } from '../synth/patches';
import { RECORD_CRD, RECORD_KIND } from '../synth/revisions/records';
import { DEFAULT_SHARED_RELEASE } from '../synth/shared';
import { type Synthesis, synthesize } from '../synth/synthesize';
import { applications } from './argo-cd/applications';
import { prepareForArgoCd } from './argo-cd/prepare';
import { sourceFiles } from './argo-cd/sources';
import { fluxWiring } from './flux/wiring';
import {
  ARGO_CD_FOLDER,
  ENTRY_FILE,
  type Files,
  folderOf,
  isInOwnFolder,
  isSopsFile,
  KUSTOMIZATION,
  kustomizationFile,
  ORPHANED_FOLDER,
  releaseFolder,
  releaseReadmeFile,
  waveFolder,
  waveName,
  WAVES_FOLDER,
  yamlFile,
} from './layout';
import { releaseReadme } from './readme';
import { checkAddedObjects, checkLockedRevisions } from './secrets';
import type { FluxSettings, Settings } from './settings';
import { checkPrefix } from './wiring-names';

/** A file of a plain chart, which passes through unchanged. */
export interface PlainFile {
  readonly path: string;
  readonly text: string;
  /** Whether it holds any object. */
  readonly applied: boolean;
}

export interface OutputInput extends SynthInput {
  readonly plainFiles?: readonly PlainFile[];
  /** The app's patches, which also reach the objects that synth makes itself: the wiring and the revision records. */
  readonly patcher?: Patcher;
}

export interface Output {
  readonly synthesis: Synthesis;
  /** By path below the output folder. */
  readonly files: Files;
}

/** The objects that tell Flux and Argo CD to apply the releases. */
interface Wiring {
  readonly entry?: KubeObject;
  readonly waves: readonly KubeObject[];
  readonly applications: readonly KubeObject[];
  readonly warnings: readonly Problem[];
}

type File = [path: string, text: string];

/** The whole output tree as data. A pure function; it throws every problem at once. */
export function buildOutput(input: OutputInput, settings: Settings, lock: Lock): Output {
  const { plainFiles = [], patcher = new Patcher([]) } = input;
  const { flux, argoCd } = settings;
  const unpatched = synthesizeFor(settings, input, lock);
  const synthesis = input.revisionRecords ? withPatchedRecords(unpatched, patcher) : unpatched;
  const ofReleases = synthesis.releases.flatMap((release) => releaseFiles(release, flux));
  const wiring = wiringOf(synthesis, ofReleases, settings, patcher);
  const names = checkPrefix(objectsOf(wiring), lock, synthesis.lock);
  throwIfAny([...patcher.unmatched(), ...names.errors]);

  const warnings = [...synthesis.warnings, ...wiring.warnings, ...names.warnings];
  if (!input.ignoreRules?.includes(secretText.id)) {
    const added = checkAddedObjects(addedObjects(synthesis, wiring));
    throwIfAny(added.errors);
    warnings.push(...added.warnings, ...checkLockedRevisions(synthesis));
  }
  const isFluxOnly = flux && !argoCd;
  if (!isFluxOnly) warnings.push(...sopsWarnings(synthesis));

  const files = new Map([...ofReleases, ...wiringFiles(wiring, synthesis, settings)]);
  for (const { path, text } of plainFiles) files.set(path, text);
  files.set(KUSTOMIZATION, rootKustomization(plainFiles, synthesis, settings));

  const sopsFiles = ofReleases.map(([path]) => path).filter(isSopsFile);
  const verbatimFiles = [...synthesis.lock.verbatimFiles, ...sopsFiles];
  return { synthesis: { ...synthesis, warnings, lock: { ...synthesis.lock, verbatimFiles } }, files };
}

function synthesizeFor({ cluster, wiringPrefix, flux, argoCd }: Settings, input: OutputInput, lock: Lock): Synthesis {
  const { plainFiles = [] } = input;
  const errors = [...(input.report?.errors ?? []), ...plainFiles.flatMap(clashWithOurs)];
  const sharedRelease = flux ? `${flux.name}-shared` : DEFAULT_SHARED_RELEASE;
  const synthesis = synthesize(
    {
      ...input,
      fluxNamespace: flux?.namespace,
      sharedRelease,
      argoCdWaits: argoCd !== undefined && !argoCd.hasSyncTimeout,
      report: { errors, warnings: input.report?.warnings ?? [] },
    },
    {
      ...lock,
      cluster,
      wiringPrefix: (wiringPrefix ?? lock.wiringPrefix) || undefined,
      verbatimFiles: plainFiles.map(({ path }) => path),
    },
  );
  return argoCd ? prepareForArgoCd(synthesis, lock, argoCd, sharedRelease) : synthesis;
}

function wiringOf(synthesis: Synthesis, files: readonly File[], { flux, argoCd }: Settings, patcher: Patcher): Wiring {
  const patched = (object: object): KubeObject => patcher.apply(object as KubeObject);
  const ofFlux = flux ? fluxWiring(synthesis, flux, files, patched) : { waves: [], warnings: [] };
  return { ...ofFlux, applications: argoCd ? applications(synthesis, argoCd).map(patched) : [] };
}

function objectsOf(wiring: Wiring): KubeObject[] {
  const entry = wiring.entry ? [wiring.entry] : [];
  return [...entry, ...wiring.waves, ...wiring.applications];
}

function wiringFiles(wiring: Wiring, synthesis: Synthesis, { argoCd }: Settings): File[] {
  const nameOf = ({ metadata }: KubeObject): string => metadata.name;
  const files: File[] = [];
  if (wiring.entry) files.push([ENTRY_FILE, yamlFile(wiring.entry)], ...folderOf(WAVES_FOLDER, wiring.waves, nameOf));
  const hasOrphans = synthesis.removed.some(({ removal }) => removal === 'orphan');
  if (wiring.entry && hasOrphans) files.push([`${ORPHANED_FOLDER}/${KUSTOMIZATION}`, kustomizationFile([])]);
  if (argoCd) files.push(...folderOf(ARGO_CD_FOLDER, wiring.applications, nameOf), ...sourceFiles(synthesis, argoCd));
  return files;
}

function rootKustomization(plainFiles: readonly PlainFile[], { releases }: Synthesis, { flux }: Settings): string {
  const plain = plainFiles.filter(({ applied }) => applied).map(({ path }) => path);
  const ours = flux ? [ENTRY_FILE] : releases.map(({ name }) => releaseFolder(name));
  return kustomizationFile([...plain, ...ours]);
}

/** What synth makes after the rules have run. */
function addedObjects(synthesis: Synthesis, wiring: Wiring): KubeObject[] {
  const records = resourcesOf(synthesis)
    .map(({ object }) => object)
    .filter(isRecordOrItsCrd);
  return [...objectsOf(wiring), ...records];
}

function resourcesOf({ releases }: Synthesis): Placed[] {
  return releases.flatMap(({ waves }) => waves.flatMap(({ resources }) => resources));
}

function sopsWarnings(synthesis: Synthesis): Problem[] {
  const encrypted = resourcesOf(synthesis).filter(({ sopsFile }) => sopsFile);
  const places = new Set(encrypted.map(({ place }) => place));
  return [...places].map((place) => ({
    place,
    message: 'this Secret is a SOPS file, which Argo CD and kubectl cannot decrypt unaided',
    fix: 'apply this release with Flux, or give the Secret "external" or "version" instead',
  }));
}

function releaseFiles(release: SynthesizedRelease, flux: FluxSettings | undefined): File[] {
  const { name, namespace, waves } = release;
  const fileName = ({ kind, metadata }: KubeObject): string => {
    const otherNamespace = metadata.namespace === namespace ? undefined : metadata.namespace;
    return [kind.toLowerCase(), otherNamespace, metadata.name].filter(Boolean).join('-');
  };
  const objectFiles = waves.flatMap(({ number, resources }) => {
    const sopsFiles = new Map(resources.map(({ object, sopsFile }) => [object, sopsFile]));
    return folderOf(waveFolder(name, number), [...sopsFiles.keys()], fileName, sopsFiles);
  });
  return [
    ...objectFiles,
    [`${releaseFolder(name)}/${KUSTOMIZATION}`, kustomizationFile(waves.map(({ number }) => waveName(number)))],
    [releaseReadmeFile(name), releaseReadme(release, flux)],
  ];
}

function isRecordOrItsCrd({ kind, metadata }: KubeObject): boolean {
  return kind === RECORD_KIND || metadata.name === RECORD_CRD.metadata.name;
}

function withPatchedRecords(synthesis: Synthesis, patcher: Patcher): Synthesis {
  const patched = (placed: Placed): Placed =>
    isRecordOrItsCrd(placed.object) ? { ...placed, object: patcher.apply(placed.object) } : placed;
  const releases = synthesis.releases.map((release) => {
    const waves = release.waves.map((wave) => ({ ...wave, resources: wave.resources.map(patched) }));
    return { ...release, waves };
  });
  return { ...synthesis, releases };
}

function clashWithOurs({ path }: PlainFile): Problem[] {
  if (path !== KUSTOMIZATION && !isInOwnFolder(path)) return [];
  const message = 'a plain chart would be written where the releases and their wiring go';
  return [{ place: path, message, fix: 'give the chart another id' }];
}
