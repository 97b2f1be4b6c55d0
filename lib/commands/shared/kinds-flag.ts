/* eslint-disable @typescript-eslint/no-require-imports -- help needs no reader */
import { Option } from 'commander';
import type { KindFacts } from '../../manifest/projects/model';
import type { Io } from './io';

/** `--kinds`, which adds entries to the table of other projects' kinds. */
export function kindsOption(): Option {
  return new Option('--kinds <file>', "a YAML list of what other operators' kinds refer to and make");
}

/** The entries in the file that `--kinds` names. */
export function kindsOf({ kinds }: { readonly kinds?: string }, io: Io): readonly KindFacts[] | undefined {
  if (kinds === undefined) return undefined;
  const { readKinds } = require('../../workspace/kinds-file') as typeof import('../../workspace/kinds-file');
  return readKinds(kinds, io);
}
