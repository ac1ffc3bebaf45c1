// Scores the library's judge on fixtures/judge. Arguments go on to `cutpoint model eval`, as `--judge NAME` does.
import fs from 'node:fs';
import { build, install } from './lib/install.js';
import { handOver, inRoot, main } from './lib/run.js';

await main(async () => {
  install();
  build();
  // It needs packages that have only now been installed.
  const { writeCases } = await import('./lib/near-misses.js');
  const small = fs.readdirSync(inRoot('fixtures/judge')).filter((name) => name.endsWith('.yaml'));
  const cases = [
    ...small.map((name) => `fixtures/judge/${name}`),
    ...writeCases(inRoot('node_modules/.cache/near-misses')),
  ];
  const args = ['model', 'eval', ...cases, ...process.argv.slice(2)];
  return (await handOver(process.execPath, [inRoot('out/main/cli.js'), ...args])).status;
});
