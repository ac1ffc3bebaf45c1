// `cutpoint report` on 100,000 verdicts, from the start of the process to its end.
import fs from 'node:fs';
import path from 'node:path';
import { cutpoint, inScratch, median } from './measure.js';

const SETUPS = 5;
const TASKS = 250;
const ROUNDS = 5;
const ITEMS = 16;
const SOURCES = ['contract', 'norm', 'inherited', 'anchored', 'latent'];
const DIMENSIONS = ['completeness', 'correctness', 'constraint'];

function verdictTable() {
  let state = 1;
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const rows = ['setup,task,round,item,source,dimension,verdict'];
  for (let run = 0; run < SETUPS * TASKS * ROUNDS; run++) {
    const setup = run % SETUPS;
    const task = Math.floor(run / SETUPS) % TASKS;
    const round = Math.floor(run / SETUPS / TASKS) + 1;
    for (let item = 0; item < ITEMS; item++) {
      const chance = random();
      const below = { ungraded: 0.005, 'not-applicable': 0.03, fail: 0.08 + setup / 100, pass: 1 };
      const verdict = Object.keys(below).find((name) => chance < below[name]);
      rows.push(
        [
          `setup-${setup}`,
          `task-${task}`,
          round,
          `item-${item}`,
          SOURCES[item % 5],
          DIMENSIONS[item % 3],
          verdict,
        ].join(),
      );
    }
  }
  return `${rows.join('\n')}\n`;
}

/** The median of five runs, in milliseconds. */
export function measureReport() {
  return inScratch((folder, env) => {
    const table = path.join(folder, 'verdicts.csv');
    fs.writeFileSync(table, verdictTable());
    const runs = Array.from({ length: 5 }, () => cutpoint(['report', '--verdicts', table], env));
    const scored = runs[0].value.verdicts;
    if (scored !== 100_000) throw new Error(`The report covers ${scored} verdicts, not 100,000.`);
    return median(runs.map(({ time }) => time));
  });
}
