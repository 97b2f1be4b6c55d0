#!/usr/bin/env node
import { join } from 'node:path';
import { runCached } from './code-cache';
import { optimizeLater } from './optimizer';

const command = process.argv[2] ?? '';
// Scripts call `template` in loops, where reading the other commands' code would be a tenth of its time.
const bundle = command === 'template' ? 'start-template.js' : 'start.js';

optimizeLater();
runCached(join(__dirname, bundle), command);
