import * as sideBySide from '../../lib/workspace/side-by-side';
import { hookless } from '../support/cli';
import { tempDir } from '../support/files';
import { deployment } from '../support/manifests';
import { standInHelm } from '../support/stand-in-helm';

jest.mock('../../lib/workspace/side-by-side', () => {
  const actual = jest.requireActual('../../lib/workspace/side-by-side');
  return { ...actual, prepareAside: jest.fn(actual.prepareAside) };
});

test('a render that is cached starts no thread', async () => {
  const { helm, folder, renders } = standInHelm([deployment('web')]);
  const env = { XDG_CACHE_HOME: tempDir({}), HOOKLESS_NO_CACHE: '' };
  const template = () => hookless(['template', 'shop', folder, '--helm', helm], { env });
  await template();
  expect(sideBySide.prepareAside).toHaveBeenCalledTimes(1);
  await template();
  expect(renders()).toBe(2);
  expect(sideBySide.prepareAside).toHaveBeenCalledTimes(1);
});
