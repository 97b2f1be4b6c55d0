import { type ArgoCdOptions, type GitOpsApp, type GitOpsAppProps, Manifest, Release } from '../../../lib';
import { tempDir } from '../../support/files';
import { deployment } from '../../support/manifests';
import { newApp, stderrOf } from '../../support/synth';

export const repoURL = 'https://git.example.com/platform.git';

export function add(release: Release, object: any) {
  return new Manifest(release, `${object.kind}-${object.metadata.name}`, object);
}

/** A release with one Deployment, both in a namespace of the same name. */
export function addRelease(app: GitOpsApp, name: string) {
  const release = new Release(app, name, { namespace: name });
  add(release, deployment(name));
  return release;
}

/** One app through its commits. */
export class History {
  public readonly dir = tempDir();

  public constructor(private readonly props: GitOpsAppProps = {}) {}

  public draft(argoCd: Partial<ArgoCdOptions>, releases: string[], edit?: (app: GitOpsApp) => unknown) {
    const app = newApp({ dir: this.dir, flux: false, ...this.props, argoCd: { repoURL, ...argoCd } });
    for (const name of releases) addRelease(app, name);
    edit?.(app);
    return app;
  }

  /** Synthesizes, and gives the warnings as printed. */
  public commit(...args: Parameters<History['draft']>) {
    return stderrOf(() => this.draft(...args).synth());
  }
}

export const releaseOf = (app: GitOpsApp, name: string) => app.node.findChild(name) as Release;
export const warningsOf = (app: GitOpsApp) => app.preview().synthesis.warnings;
