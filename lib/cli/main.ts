#!/usr/bin/env node
import { join } from 'node:path';
import { runCached } from './code-cache';
import { optimizeLater } from './optimizer';

optimizeLater();
runCached(join(__dirname, 'start.js'), process.argv[2] ?? '');
