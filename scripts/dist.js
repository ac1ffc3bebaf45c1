// Packages the desktop app. Arguments go to electron-builder.
import { build, installPackages } from './lib/install.js';
import { handOver, inRoot, main } from './lib/run.js';

await main(async () => {
  installPackages();
  build();
  const args = [inRoot('node_modules/electron-builder/cli.js'), '--publish', 'never', ...process.argv.slice(2)];
  return (await handOver(process.execPath, args)).status;
});
