import { type KubeObject, listAt, stringAt } from '../../../manifest/object';

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
}

export function conditionsOf(object: KubeObject): Condition[] {
  return listAt(object, 'status', 'conditions').map((condition) => ({
    type: stringAt(condition, 'type') ?? '',
    status: stringAt(condition, 'status') ?? '',
    reason: stringAt(condition, 'reason') ?? '',
    message: stringAt(condition, 'message') ?? '',
  }));
}

export function conditionOf(object: KubeObject, type: string): Condition | undefined {
  return conditionsOf(object).find((condition) => condition.type === type);
}

export function isTrue(object: KubeObject, type: string): boolean {
  return conditionOf(object, type)?.status === 'True';
}

/** A line of evidence for each condition that is there. */
export function showConditions(...conditions: (Condition | undefined)[]): string[] {
  return conditions
    .filter((condition) => condition !== undefined)
    .map(({ type, status, reason, message }) =>
      [`condition ${type}=${status}`, reason, message].filter(Boolean).join(': '),
    );
}
