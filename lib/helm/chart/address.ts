import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { HelmOptions } from './options';

/** Whether Helm takes the chart for a path. */
export function isLocalChart({ chart, repo }: Pick<HelmOptions, 'chart' | 'repo'>, cwd: string): boolean {
  return repo === undefined && (existsSync(resolve(cwd, chart)) || isAbsolute(chart) || chart.startsWith('.'));
}

/** A remote chart's name in the lock. It holds no login and no signed query. */
export function sourceOf(chart: string, repo: string | undefined): string {
  const publicPart = (address: string): string => address.replace(/\/\/[^/]*@/, '//').replace(/\/*(\?.*)?$/, '');
  return repo === undefined ? publicPart(chart) : `${publicPart(repo)}/${publicPart(chart)}`;
}
