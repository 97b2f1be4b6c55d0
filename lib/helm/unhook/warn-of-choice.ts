import { type Context, type Item, warn } from './model';

/**
 * Says what was decided for a hook, unless the user has named it in the phases. The way to silence that is `auto`,
 * which changes nothing: `skip` or a phase would also reach any other object of the same name.
 */
export function warnOfChoice(
  context: Context,
  item: Pick<Item, 'object' | 'place' | 'quiet'>,
  message: string,
  advice?: string,
): void {
  if (item.quiet) return;
  const silence = `${context.spelling.phase(item.object.metadata.name, 'auto')} silences this`;
  warn(context, item, message, advice ? `${advice}; ${silence}` : silence);
}
