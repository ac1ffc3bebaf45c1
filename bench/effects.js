// Whole commands, from the start of the process to its end.
import fs from 'node:fs';
import path from 'node:path';
import { cutpoint, inScratch, median } from './measure.js';
import { absolute } from './rows.js';

/** A table of `measured` configurations, spread over the grid, with main effects, an interaction and some roughness. */
function surfaceTable(d, measured) {
  const cells = [2 ** d - 1, ...Array.from({ length: 2 ** d }, (_, step) => (step * 37) % 2 ** d)];
  const rows = [...new Set(cells)].slice(0, measured).map((cell) => {
    const bits = [...cell.toString(2).padStart(d, '0')].map(Number);
    const effects = bits.reduce((total, bit, option) => total + bit * 0.04 * Math.cos(option), 0);
    return [...bits, 0.5 + effects + 0.08 * bits[0] * bits[1] + 0.01 * Math.sin(cell)].join();
  });
  return [[...'ABCDEFGH'.slice(0, d), 'value'].join(), ...rows].join('\n');
}

function timed(args, env, isSound) {
  const runs = Array.from({ length: 5 }, () => cutpoint(['effects', ...args], env));
  if (!runs.every(({ value }) => isSound(value))) throw new Error(`effects ${args.join(' ')} did not do its work.`);
  return median(runs.map(({ time }) => time));
}

export function rows() {
  return inScratch((folder, env) => {
    const six = path.join(folder, 'six.csv');
    const eight = path.join(folder, 'eight.csv');
    fs.writeFileSync(six, surfaceTable(6, 64));
    fs.writeFileSync(eight, surfaceTable(8, 64));
    const { study } = cutpoint(['effects', 'create', eight], env).value;
    const episode = timed(
      ['baseline', six, '--method', 'gp_effect', '--budget', 32],
      env,
      ({ bought }) => bought.length === 32,
    );
    const choice = timed(['show', study.id], env, ({ measured, next }) => measured === 64 && next !== null);
    return [
      absolute('A six-option GP episode with 32 purchases', episode, 1000, 'ms'),
      absolute('The next run for eight options and 64 observations', choice, 1000, 'ms'),
    ];
  });
}
