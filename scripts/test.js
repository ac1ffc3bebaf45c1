import { installHarbor } from './lib/harbor.js';
import { build, install } from './lib/install.js';
import { installLocalModel } from './lib/local-model.js';
import { requirePrograms } from './lib/programs.js';
import { handOver, inRoot, main } from './lib/run.js';
import { installRunners } from './lib/runners.js';

function runsLongTest(file) {
  const [, config, ...words] = process.argv.slice(2);
  const filters = words.filter((word) => !word.startsWith('-'));
  return config === 'vitest.long.config.ts' && (filters.length === 0 || filters.some((word) => file.includes(word)));
}

await main(async () => {
  // First, so that a missing program is reported before the long steps, and python3 is there to build SQLite.
  const env = { ...process.env, CUTPOINT_TEST_CHROMIUM: requirePrograms() };
  install();
  build();
  if (runsLongTest('test/long/local-model.long.js')) Object.assign(env, installLocalModel());
  if (runsLongTest('test/long/runners.long.js')) Object.assign(env, installRunners());
  if (['journey-harbor', 'harbor-toolchains'].some((name) => runsLongTest(`test/long/${name}.long.js`)))
    Object.assign(env, installHarbor());
  const args = [inRoot('node_modules/vitest/vitest.mjs'), 'run', ...process.argv.slice(2)];
  return (await handOver(process.execPath, args, { env })).status;
});
