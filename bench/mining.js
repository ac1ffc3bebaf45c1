// Ranking a library's work, and how much of a mining run is Cutpoint's own time.
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog } from '../test/support/claude-log.js';
import { writeFiles } from '../test/support/files.js';
import { writeSessions } from './big-library.js';
import { Texts } from './big-log.js';
import { cutpoint, inScratch, inTurns } from './measure.js';
import { absolute, share } from './rows.js';

const SESSIONS = 160;
const FILES = 500;
const ROUNDS = 3;
/** A small project's. The longer they are, the smaller is Cutpoint's share. */
const SECONDS = { install: 10, tests: 2 };

function measureRanking(folder, env) {
  writeSessions(folder, env.HOME, SESSIONS);
  cutpoint(['import', path.join(env.HOME, '.claude/projects')], env);
  const library = (round) => path.join(folder, `copy-${round}`);
  const suggest = (round) => {
    const { value, time } = cutpoint(['suggest', '--no-model', '--library', library(round)], env);
    if (value.length === 0) throw new Error('Nothing was suggested.');
    return time;
  };
  return inTurns(ROUNDS, {
    first(round) {
      fs.cpSync(env.CUTPOINT_LIBRARY, library(round), { recursive: true });
      return suggest(round);
    },
    second: suggest,
  });
}

const priceFile = (rate) => `export const price = (n) => n * ${rate};\n`;
const testFile = (expected, seconds) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { price } from '../src/price.js';

test('gives the price', async () => {
  await setTimeout(${seconds * 1000});
  assert.equal(price(2), ${expected});
});
`;

/** One work unit, so that no other's tests run while Cutpoint works on it. */
function writeWork(project, home, testSeconds) {
  const texts = new Texts();
  const before = { 'src/price.js': priceFile(2) };
  const after = { 'src/price.js': priceFile(3), 'test/price.test.js': testFile(6, testSeconds) };
  const others = Array.from({ length: FILES }, (_, n) => [`docs/part-${n % 25}/page-${n}.md`, texts.prose(800)]);
  writeFiles(project, { ...Object.fromEntries(others), ...after, 'package.json': '{ "type": "module" }\n' });
  const log = new ClaudeLog({ cwd: project, start: Date.now() + 60_000 }).request('Make price(n) give 3 times n.');
  for (const name of Object.keys(after)) log.write(name, after[name], { before: before[name] });
  return log.reply('Done.').save(home);
}

const timeRun = ({ install, tests }) =>
  inScratch((folder, env) => {
    const project = path.join(folder, 'project');
    const log = writeWork(project, env.HOME, tests);
    cutpoint(['environment', 'defaults', project, '--setup', `sleep ${install}`], env);
    const { value, time } = cutpoint(['mine', log, '--yes'], env);
    if (value.tasks.length !== 1) throw new Error(`The unit gave no task: ${value.rejected[0]?.reason}`);
    return time;
  });

export async function rows() {
  const { first, second } = await inScratch(measureRanking);
  // What is left when the install and the tests take no time is Cutpoint's own, and the start of each test runner.
  const { own, whole } = await inTurns(ROUNDS, {
    own: () => timeRun({ install: 0, tests: 0 }),
    whole: () => timeRun(SECONDS),
  });
  return [
    absolute(`Rank the work of ${SESSIONS} sessions`, first, 5000, 'ms'),
    absolute('The same a second time', second, 1000, 'ms'),
    share(`Our own share of mining, with tests of ${SECONDS.tests} s`, [own, whole], 20),
  ];
}
