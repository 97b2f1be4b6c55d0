import { genSaltSync, hashSync } from 'bcryptjs';

const COST = 10;

/** With the prefix `$2a$`, which Helm writes and every reader knows. */
export function bcrypt(text: string): string {
  return hashSync(
    text,
    genSaltSync(COST).replace('$2b$', () => '$2a$'),
  );
}
