import type { Shape } from '../base/props/shape';
import { text, where } from '../base/props/shapes';
import { isCronJobSchedule } from './schedule';

/** The schedule of a CronJob. */
export const cronJobSchedule: Shape<string> = where(text, (given) => {
  if (isCronJobSchedule(given)) return undefined;
  return {
    message: `${JSON.stringify(given)} is no schedule`,
    fix: 'give five cron fields, with weekdays from 0 to 6, or a macro such as @daily',
  };
});
