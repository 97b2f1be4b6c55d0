import { describe, type Identity, identityOf, type KubeObject } from '../../manifest/object';
import type { Entry } from '../../output/read/snapshot';
import type { Cause, Health, Unread } from './model';

/** A cause, with how bad it is and the object of the output that it is about. */
export interface Finding extends Cause {
  readonly health: Exclude<Health, 'ready'>;
  readonly entry?: Entry;
}

type Details = Pick<Cause, 'message' | 'fix' | 'waitsFor'> & { readonly evidence?: readonly (string | undefined)[] };

export function stuck(id: string, subject: Identity | KubeObject, details: Details): Finding {
  return findingOf('stuck', id, subject, details);
}

export function progressing(id: string, subject: Identity | KubeObject, details: Details): Finding {
  return findingOf('progressing', id, subject, details);
}

export function unknown(id: string, subject: Identity | KubeObject, details: Details): Finding {
  return findingOf('unknown', id, subject, details);
}

export function cannotRead(subject: Identity | KubeObject, { reason, message }: Unread): Finding {
  const isForbidden = reason === 'forbidden';
  return unknown('cannot-read', subject, {
    message: `${isForbidden ? 'this account may not' : 'kubectl could not'} read ${describe(subject)}`,
    evidence: [message],
    fix: isForbidden ? 'use an account that may get it' : 'try again, with a longer --request-timeout if need be',
  });
}

function findingOf(health: Finding['health'], id: string, subject: Identity | KubeObject, details: Details): Finding {
  const object = 'metadata' in subject ? identityOf(subject) : subject;
  const evidence = (details.evidence ?? []).filter((line): line is string => !!line);
  return { ...details, id, health, object, evidence };
}
