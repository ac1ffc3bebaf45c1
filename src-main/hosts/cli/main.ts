#!/usr/bin/env node
import { version } from '../../../package.json';

// Loading the commands takes twice as long as starting Node, and the version needs none of them.
if (/^(--version|-V)$/.test(process.argv.slice(2).join(' '))) console.log(version);
else void import('./start');
