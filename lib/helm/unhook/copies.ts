import { HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { canonicalJson } from '../../manifest/hash';
import { compareStages, isTest, runsAt } from '../../manifest/hooks';
import { isCrd, isJob } from '../../manifest/kinds';
import { describe, withField } from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import { type Context, type Item, warn } from './model';

/** To get round Helm's order, charts render an object as a hook and again as an ordinary one, or once an event. */
export function mergeCopies(all: readonly Item[], context: Context): readonly Item[] {
  if (all.length === 1) return all;
  const withoutTests = all.filter(({ object }) => !isTest(object));
  const copies = withoutTests.length > 0 ? withoutTests : all;
  const ordinary = copies.filter(({ hook }) => !hook);
  // Helm passes over a CRD that it has installed. The rule on duplicates reports two of anything else.
  if (ordinary.length > 1 && !isCrd(copies[0].object)) return copies;

  const kept = ordinary.at(0) ?? copies.find(({ hook }) => !hook?.upgradeOnly) ?? copies[0];
  const upgradeCopy = upgradeCopyOf(kept, copies);
  const wanted = contentOf(kept);
  for (const other of copies.filter((copy) => copy !== upgradeCopy && contentOf(copy) !== wanted)) {
    const message = `${describe(other.object)} differs from the object of that name at ${kept.place}, and is left out`;
    warn(context, other, message, 'see that the chart works with the other one');
  }
  if (upgradeCopy) return forInstallAndUpgrade(kept, upgradeCopy);
  if (podSpecsOf(kept.object).length > 0) return [kept];

  const [earliest] = copies.map(({ stage }) => stage).sort(compareStages);
  const isNeededThroughout = copies.some(({ hook }) => hook?.upgradeOnly !== kept.hook?.upgradeOnly);
  if (!kept.hook || !isNeededThroughout) return [{ ...kept, stage: earliest }];
  const events = copies.flatMap(({ hook }) => hook?.events ?? []);
  return [{ ...kept, stage: earliest, hook: { ...kept.hook, events } }];
}

function contentOf({ object }: Item): string {
  return canonicalJson({ ...object, metadata: undefined });
}

function upgradeCopyOf(kept: Item, copies: readonly Item[]): Item | undefined {
  if (!isJob(kept.object) || runsAt(kept.object) !== 'install') return undefined;
  return copies.find(({ object }) => runsAt(object)?.endsWith('upgrade'));
}

/** One Job for the install and one for upgrades, under one name. If they differ, each needs a name of its own. */
function forInstallAndUpgrade(install: Item, upgrade: Item): Item[] {
  if (contentOf(install) === contentOf(upgrade)) {
    return [{ ...install, object: withAnnotations(install.object, { [HOOKLESS.runsAt]: 'install,upgrade' }) }];
  }
  const name = `${upgrade.object.metadata.name}-upgrade`;
  return [install, { ...upgrade, object: withField(upgrade.object, ['metadata', 'name'], name) }];
}
