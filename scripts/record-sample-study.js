// Measures the sample's study with the built command, in a library of its own, and writes down what came out.
import fs from 'node:fs';
import { cutpoint, inScratch } from '../bench/measure.js';
import { inRoot } from './lib/run.js';

/** Every pair that the study's rule joins, so that the hashes verify it. Cutpoint chooses the rest. */
const WITHOUT_AVERAGING = ['0000', '0001', '0010', '0011', '1000', '1001', '1010', '1011'];
const BUDGET = 11;

await inScratch((_, env) => {
  const effects = (...args) => cutpoint(['effects', ...args], env).value;
  const { study } = effects('show', cutpoint(['sample'], env).value.study);
  const { task, command, value, output } = study.source;
  const { id } = effects(
    ...['create', '--task', task, '--command', command, '--value', value, '--output', output],
    ...['--direction', study.direction, '--repeats', study.repeats, '--rule', 'B=0 disables D'],
    ...study.options.flatMap(({ name, flag }) => ['--option', `${name}=flag:${flag}`]),
  ).study;
  effects('run', id, ...WITHOUT_AVERAGING);
  const { measurements, warnings } = effects('run', id, '--budget', BUDGET);
  if (warnings.length > 0) throw new Error(warnings.join('\n'));
  const lines = measurements.map((one) => JSON.stringify({ ...one, conditions: undefined }));
  fs.writeFileSync(inRoot('resources/sample-study/measurements.json'), `{"measurements":[\n${lines.join(',\n')}\n]}\n`);
});
