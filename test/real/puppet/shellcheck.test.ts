import { join } from 'node:path';
import { readFiles, ROOT } from '../../support/files';
import { attempt } from '../support/processes';
import { tool } from '../support/tools';

beforeAll(() => void tool('shellcheck'));

test.each(['lib/charts/puppet/scripts', 'test/real/puppet/images'])(
  'the scripts in %s pass shellcheck',
  async (folder) => {
    const cwd = join(ROOT, folder);
    const scripts = Object.keys(readFiles(cwd)).filter((name) => name.endsWith('.sh'));
    expect(scripts).not.toEqual([]);
    expect(
      await attempt(tool('shellcheck'), ['--external-sources', '--source-path=SCRIPTDIR', ...scripts], { cwd }),
    ).toEqual({ code: 0, stdout: '', stderr: '' });
  },
);
