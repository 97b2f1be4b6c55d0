import type { Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import { ignoresRule } from '../../manifest/annotations';
import { isCrd } from '../../manifest/kinds';
import { describe, formatPath } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import { UNSTABLE_RENDER } from './differences';
import type { Source, Spelling } from './model';
import { isRenderTime, type RenderClock } from './timestamps';

/** The render's time in a field that has to stay. Comparing two renders finds it only if a second passes between. */
export function leftoverTimes(items: readonly Source[], clock: RenderClock, spelling: Spelling): Problem[] {
  const fix = `set the chart's value that fixes it; to accept a change at each render, use ${spelling.ignore(UNSTABLE_RENDER)}`;
  return items.flatMap(({ object, place }) => {
    if (isCrd(object) || ignoresRule(object, UNSTABLE_RENDER)) return [];
    const paths = findScalars(object, (value, isKey) => !isKey && isRenderTime(String(value), clock));
    if (paths.length === 0) return [];
    const message = `${describe(object)} has the time of the render at ${listSome(paths.map(formatPath))}`;
    return [{ place, message, fix, rule: UNSTABLE_RENDER }];
  });
}
