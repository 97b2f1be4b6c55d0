import type { FieldPath } from '../../manifest/object';
import type { RuleFinding } from '../../rules/run';
import type { EditedManifest } from '../../workspace/kustomization';

/** A secret is in git whatever becomes of its file. */
const ABOUT_THE_FILE = ['secret-values', 'secret-text'];

/** A patch with one of these may cure any finding. */
const SWITCHES = /\$patch|kustomize\.toolkit\.fluxcd\.io(?:\/|~1)(?!v\d)|argocd\.argoproj\.io|hookless\.dev/;

/** Makes an error a warning where the cluster may never see the fault. */
export function withDoubts(finding: RuleFinding<EditedManifest>, isUnapplied = false): RuleFinding<EditedManifest> {
  if (finding.severity !== 'error' || ABOUT_THE_FILE.includes(finding.rule)) return finding;
  if (isUnapplied) return asWarning(finding, 'no Kustomization here applies this file');
  if (mayBePatched(finding))
    return asWarning(finding, 'a patch may change this: check the output of `kustomize build`');
  return finding;
}

function asWarning(finding: RuleFinding<EditedManifest>, doubt: string): RuleFinding<EditedManifest> {
  return { ...finding, severity: 'warning', message: `${finding.message} (${doubt})` };
}

function mayBePatched({ subject, path = [] }: RuleFinding<EditedManifest>): boolean {
  const words = wordsFor(path);
  return (subject.patches ?? []).some((text) => SWITCHES.test(text) || words.some((word) => text.includes(word)));
}

/** What a patch of this field would have to say. Nearly every patch says "name", to find its target by. */
function wordsFor(path: FieldPath): string[] {
  if (path.join('/') === 'metadata/name') return ['metadata/name', 'metadata.name'];
  const key = path.findLast((step): step is string => typeof step === 'string' && step !== 'name');
  return key === undefined ? [] : [key, key.replaceAll('/', '~1')];
}
