import { Command } from 'commander';
import { COMMANDS } from '../../../lib/cli/commands';

const mockRefuse = (name: string) => {
  throw new Error(`${name} was loaded`);
};
jest.mock('yaml', () => mockRefuse('yaml'));
jest.mock('diff', () => mockRefuse('diff'));
jest.mock('cdk8s', () => mockRefuse('cdk8s'));

test.each(['plan', 'revisions', 'graph'])('%s loads what it works with only when it runs', (name) => {
  const program = new Command();
  COMMANDS[name]().register(program, undefined as never);
  expect(program.commands.map((command) => command.name())).toEqual([name]);
});
