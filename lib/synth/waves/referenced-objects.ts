import { type Catalog, FEW_MAKERS, type Provider } from '../../manifest/catalog';
import { isClaim } from '../../manifest/kinds';
import { isOutputField } from '../../manifest/likely-makers';
import { keyOf } from '../../manifest/object';
import { startsPods } from '../../manifest/pods';
import { type Reference, referencesOf } from '../../manifest/references';
import type { Resource } from '../model';
import { type Need, YIELDS } from './edge';

type Firmness = Pick<Need, 'yields' | 'guess' | 'mayLeaveRelease'>;

/** Finds what objects need for the fields that are known to be references, or are shaped like one. */
export class ReferencedObjects {
  /** By the key of a target that nothing is known to provide, where the answer is the same for every reader. */
  private readonly guessed = new Map<string, readonly Need[]>();

  public constructor(private readonly catalog: Catalog<Resource>) {}

  public *of(resource: Resource): Iterable<Need> {
    for (const reference of referencesOf(resource.object)) {
      if (reference.need !== 'named' && reference.need !== 'driver') yield* this.needsFor(reference, resource);
    }
  }

  private needsFor(reference: Reference, { object, release }: Resource): readonly Need[] {
    const { catalog } = this;
    const isUnknown = !catalog.resolve(reference) && catalog.mergersOf(reference).length === 0;
    const id = isUnknown ? `${keyOf(reference)} ${isOutputField(reference)}` : undefined;
    const shared = id === undefined ? undefined : this.guessed.get(id);
    if (shared) return shared;

    const providers = catalog.providersFor(reference, object);
    if (id !== undefined && (providers.length === 0 || providers.length > FEW_MAKERS)) {
      const targets = providers.map(({ subject }) => subject);
      const why = `uses the ${reference.kind} ${reference.name}, which may come from`;
      const needs: Need[] = [{ targets, needs: 'exist', why, yields: YIELDS.mentioned, guess: true }];
      this.guessed.set(id, needs);
      return needs;
    }

    // A PersistentVolumeClaim may bind only once a pod mounts it, so nothing else may move it to an earlier wave.
    const mayMove = ({ subject }: Provider<Resource>): boolean =>
      subject.release !== release || !isClaim(subject.object) || startsPods(object);
    return providers.filter(mayMove).map((provider) => ({
      targets: [provider.subject],
      needs: provider.needs,
      why: whyOf(reference, provider),
      ...firmnessOf(reference, provider),
    }));
  }
}

function whyOf({ kind, name }: Reference, { subject, guess }: Provider<Resource>): string {
  if (subject.object.kind === kind) return 'refers to';
  return guess ? `uses the ${kind} ${name}, which seems to come from` : `uses the ${kind} of`;
}

function firmnessOf({ need }: Reference, { needs, guess }: Provider<Resource>): Firmness {
  if (guess) return { yields: needs === 'ready' ? YIELDS.ready : YIELDS.likely, guess, mayLeaveRelease: true };
  if (need === 'guessed') return { yields: YIELDS.named, guess: true, mayLeaveRelease: true };
  if (need === 'expected') return { yields: YIELDS.named, mayLeaveRelease: true };
  return { yields: need === 'subject' ? YIELDS.named : YIELDS.never };
}
