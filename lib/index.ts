export { HooklessError, type Problem } from './problems';
