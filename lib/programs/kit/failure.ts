/** Why a pass ended early, as one line of the log. */
export class Failure extends Error {}

/** The request may or may not have been carried out. */
export class NoAnswer extends Failure {}

const secrets = new Map<string, string>();

/** Keeps the latest value of each kind out of whatever `quote` returns. */
export function conceal(kind: string, value: string | undefined): void {
  if (value) secrets.set(kind, value);
}

/** Another program's words, made fit for the log. They may echo what we sent. */
export function quote(text: string): string {
  let safe = text;
  // The longest first, since one may hold another.
  for (const secret of [...secrets.values()].sort((a, b) => b.length - a.length)) {
    for (const form of [secret, JSON.stringify(secret).slice(1, -1), Buffer.from(secret).toString('base64')]) {
      safe = safe.replaceAll(form, '***');
    }
  }
  return safe.replace(/\s+/g, ' ').trim().slice(0, 300);
}
