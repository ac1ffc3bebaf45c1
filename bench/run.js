// `npm run bench [NAME…]` builds, measures, prints one table, and exits 1 if a figure is over its limit.
import { build, install } from '../scripts/lib/install.js';
import { absolute, ratio } from './rows.js';

const BENCHES = {
  async logs() {
    const { measureShapes, measureLongLog } = await import('./logs.js');
    const shapes = await measureShapes();
    const times = await measureLongLog();
    return [
      ...shapes.map(({ agent, shape, replay, parse }) =>
        ratio(`Replay 200 MB (${agent}, ${shape}), against parsing it`, [replay, parse], 2),
      ),
      ratio('Import a 200 MB log, against parsing it', [times.import, times.parse], 5),
      ratio('Replay a log ten times as long', [times.replay, times.shortReplay], 11),
      ratio('Import a log ten times as long', [times.import, times.shortImport], 11),
    ];
  },
  async memory() {
    const peaks = await (await import('./logs.js')).measureMemory();
    return [absolute('Replay a 1 GB log', peaks.replay, 600, 'MB'), absolute('Import it', peaks.import, 600, 'MB')];
  },
  async window() {
    const { measureMoving, measureMovingInClone } = await import('./window.js');
    const { step, jump } = await measureMoving();
    return [
      absolute('Step the cut, 2,000 requests and 10,000 files', step, 100, 'ms'),
      absolute('Jump to a distant cut', jump, Infinity, 'ms'),
      absolute('Step the cut in a clone of 500 files', await measureMovingInClone(), 50, 'ms'),
    ];
  },
  async workspace() {
    const { write, copy } = await (await import('./workspace.js')).measureWriting();
    return [ratio('Write a stored 10,000-file workspace, against cp -r', [write, copy], 2)];
  },
  async hook() {
    const { work, baseline } = await (await import('./hook.js')).measureHook();
    return [ratio('The hook on 10,000 unchanged files, against a bare node', [work, baseline], 5)];
  },
  async rollout() {
    const time = await (await import('./rollout.js')).measureRollout();
    return [absolute('Our own time in a rollout: 100 files, five command checks', time, 1500, 'ms')];
  },
  async report() {
    const time = await (await import('./report.js')).measureReport();
    return [absolute('A report on 100,000 verdicts', time, 2000, 'ms')];
  },
  history: async () => (await import('./history.js')).rows(),
  mining: async () => (await import('./mining.js')).rows(),
  audit: async () => (await import('./audit.js')).rows(),
  effects: async () => (await import('./effects.js')).rows(),
  ledger: async () => (await import('./ledger.js')).rows(),
  scale: async () => (await import('./scale.js')).rows(),
  files: async () => (await import('./big-workspace.js')).rows(),
  task: async () => (await import('./big-task.js')).rows(),
  start: async () => (await import('./start.js')).rows(),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHES);
const unknown = names.find((name) => !Object.hasOwn(BENCHES, name));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. There are ${Object.keys(BENCHES).join(', ')}.`);
  process.exit(2);
}
if (!process.env.CUTPOINT_TEST_CLI) {
  install();
  build();
}
for (const name of names) {
  for (const { work, figure, limit, unit, basis, isFloor } of await BENCHES[name]()) {
    const shown = `${figure.toFixed(unit === '×' ? 1 : 0)}${unit}`;
    const holds = isFloor ? figure >= limit : figure <= limit;
    const [kept, broken] = isFloor ? ['at least', 'UNDER'] : ['within', 'OVER'];
    const verdict = limit === Infinity ? '' : `${holds ? kept : broken} ${limit}${unit}`;
    console.log(`${work.padEnd(58)} ${shown.padStart(8)}  ${verdict}  ${basis}`.trimEnd());
    if (!holds) process.exitCode = 1;
  }
}
