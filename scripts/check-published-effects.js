// `node scripts/check-published-effects.js FOLDER` runs `effects baseline` on every record of the surfaces in a folder.
import fs from 'node:fs';
import path from 'node:path';
import { cutpoint, inScratch } from '../bench/measure.js';

const TOLERANCE = 1e-9;
const INPUTS = ['method', 'budget', 'trial', 'replayOnly', 'submitted'];

/** Each published figure with Cutpoint's. */
function pairsOf(published, found, place) {
  if (typeof published !== 'object') return [{ place, published, found }];
  const parts = Object.entries(published).flatMap(([key, part]) => pairsOf(part, found?.[key], `${place}.${key}`));
  return Array.isArray(published)
    ? [...parts, { place: `${place}.length`, published: published.length, found: found?.length }]
    : parts;
}

function errorOf({ published, found }) {
  if (typeof published === 'number' && typeof found === 'number') return Math.abs(published - found);
  return published === found ? 0 : Infinity;
}

function check(file, record, env) {
  const { method, budget, bought, replayOnly, submitted } = record;
  const given = [...(replayOnly ? ['--bought', bought.join()] : []), ...(submitted ? ['--submitted', submitted] : [])];
  const { value } = cutpoint(['effects', 'baseline', file, '--method', method, '--budget', budget, ...given], env);
  const pairs = Object.entries(record).flatMap(([key, published]) => {
    // Nothing is chosen in a replay, so it has no gains.
    const isInput = INPUTS.includes(key) || (replayOnly && key === 'gains');
    return isInput ? [] : pairsOf(published, value[key], key);
  });
  const wrong = pairs.filter((pair) => errorOf(pair) > TOLERANCE);
  const error = Math.max(...pairs.map(errorOf));
  const name = [path.basename(file), method, `B=${budget}`, replayOnly ? 'replayed' : 'chosen'];
  console.log(`${wrong.length > 0 ? 'DIFFERS' : 'matches'}  ${name.join(' ').padEnd(56)} ${error.toExponential(1)}`);
  for (const { place, published, found } of wrong) console.log(`  ${place}: published ${published}, found ${found}`);
  return error;
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: node scripts/check-published-effects.js FOLDER');
  process.exit(2);
}
const files = fs.readdirSync(folder).flatMap((name) => (name.endsWith('.json') ? path.resolve(folder, name) : []));
const errors = await inScratch((_, env) =>
  files.flatMap((file) =>
    (JSON.parse(fs.readFileSync(file, 'utf8')).records ?? []).map((record) => check(file, record, env)),
  ),
);
const matching = errors.filter((error) => error <= TOLERANCE).length;
console.log(
  `${matching} of ${errors.length} records match. The largest error is ${Math.max(0, ...errors).toExponential(1)}.`,
);
if (errors.length === 0 || matching < errors.length) process.exitCode = 1;
