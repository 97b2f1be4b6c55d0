import { setTimeout as sleep } from 'node:timers/promises';
import { HooklessError } from '../../base/problems';
import { printable } from '../../base/text';
import type { Io } from '../shared/io';
import { type Look, type Question, takeLook } from './look';
import { buildReport } from './report/build';
import { progressOf } from './report/text';
import { SourceApp } from './source-app';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10_000;
/** Some CI systems end a step that prints nothing for long. */
const LONGEST_SILENCE_MS = 60_000;

/**
 * Looks until all is live or the time is up, with a line on stderr for each change. A stuck wave does not end the wait,
 * since a retry or a late Secret may cure it. Nor does a cluster that stops answering, once it has answered.
 */
export async function waitUntilLive(question: Question, timeoutSeconds: number, io: Io): Promise<Look> {
  const start = Date.now();
  const deadline = start + timeoutSeconds * 1000;
  let printed = { text: '', at: start };
  const show = (text: string): void => {
    const now = Date.now();
    if (text === printed.text && now - printed.at < LONGEST_SILENCE_MS) return;
    printed = { text, at: now };
    io.stderr(`[${Math.round((now - start) / 1000)}s] ${text}\n`);
  };

  let latest: Look | HooklessError = await takeLook(question);
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    if (HooklessError.is(latest)) {
      show(printable(latest.problems[0].message));
    } else {
      const report = buildReport(latest, question.output, SourceApp.NOT_RUN);
      show(progressOf(report));
      if (report.live) return latest;
    }
    if (Date.now() >= deadline) break;
    await sleep(Math.min(pause, deadline - Date.now()));
    latest = await takeLook(question).catch(asResult);
  }
  io.stderr(`Not live after ${timeoutSeconds}s.\n`);
  if (HooklessError.is(latest)) throw latest;
  return latest;
}

function asResult(error: unknown): HooklessError {
  if (HooklessError.is(error)) return error;
  throw error;
}
