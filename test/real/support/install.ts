// Installs every tool ahead of the tests. Else one worker may run a program whose package the other is still
// installing, or spend a test's time waiting for the other's install.
import { tool, type ToolName, TOOLS } from './tools';

for (const name of Object.keys(TOOLS)) tool(name as ToolName);
