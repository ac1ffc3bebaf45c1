// npm runs this before it packs Cutpoint, which it also does to install it from a git URL.
import fs from 'node:fs';
import { build, installPackages } from './lib/install.js';
import { inRoot, main, npm, SetupError } from './lib/run.js';

await main(() => {
  // In the midst of an `npm install`, what that has put in place is left alone.
  if (!fs.existsSync(inRoot('node_modules/electron-vite'))) installPackages();
  build();
  if (!npm(['run', '--silent', 'build:types']))
    throw new SetupError('The types were not written. The reason is above.');
  return 0;
});
