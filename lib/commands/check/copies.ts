import { resolve } from 'node:path';
import { withIgnoredRule } from '../../manifest/annotations';
import { isOurWiring, wiringClash } from '../../rules/wiring-clash';
import type { Application } from '../../workspace/applications';
import type { EditedManifest } from '../../workspace/kustomization';
import { isCopy, outputOf } from '../../workspace/other-outputs';

/** No engine applies the wiring of a backup or a fixture, so its names clash with none. */
export function withCopiesExempt(application: Application, cwd: string): Application {
  const isInCopy = ({ object, file }: EditedManifest): boolean => {
    const outdir = isOurWiring(object) ? outputOf(resolve(cwd, file)) : undefined;
    return outdir !== undefined && isCopy(object, outdir);
  };
  const manifests = application.manifests.map((manifest) =>
    isInCopy(manifest) ? { ...manifest, object: withIgnoredRule(manifest.object, wiringClash.id) } : manifest,
  );
  return { ...application, manifests };
}
