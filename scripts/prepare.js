// npm runs this before it packs Cutpoint, which it also does to install it from a git URL.
import fs from 'node:fs';
import { build, installPackages } from './lib/install.js';
import { inRoot, main, npm, SetupError } from './lib/run.js';

/** npm would link its temporary clone into the global folder, delete the clone, and report success. */
function refuseBrokenGlobalInstall(env) {
  const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
  if (isGlobal && env._PACOTE_NO_PREPARE_ && env.npm_config_install_links !== 'true') {
    throw new SetupError('To install Cutpoint globally from a git URL, run `npm install -g --install-links URL`.');
  }
}

await main(() => {
  refuseBrokenGlobalInstall(process.env);
  // In the midst of an `npm install`, what that has put in place is left alone.
  if (!fs.existsSync(inRoot('node_modules/electron-vite'))) installPackages();
  build();
  if (!npm(['run', '--silent', 'build:types']))
    throw new SetupError('The types were not written. The reason is above.');
  return 0;
});
