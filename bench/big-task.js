// The sample's task, and the same task with 1 GB of data in its workspace: showing, editing and opening each.
import fs from 'node:fs';
import path from 'node:path';
import { launchChromium } from '../test/support/chromium.js';
import { cutpoint, inScratch, inTurns, serving } from './measure.js';
import { ratio } from './rows.js';

const FILES = 100;
const FILE_BYTES = 10 * 1024 * 1024;
const ROUNDS = 5;

function importWithData(task, folder, env) {
  const out = path.join(folder, 'task');
  cutpoint(['task', 'save', task, '--out', out], env);
  for (let n = 0; n < FILES; n++) {
    const file = path.join(out, 'workspace', `data-${n}.csv`);
    fs.writeFileSync(file, Buffer.alloc(FILE_BYTES, `${n},0.25,0.5\n`));
    for (const part of ['original', 'reference'])
      fs.linkSync(file, path.join(out, 'private', part, path.basename(file)));
  }
  return cutpoint(['task', 'import', out], env).value.id;
}

/** From the address until the request can be edited. Each has a new server, which no earlier check keeps busy. */
function timeOpening(browser, id, env) {
  return serving(env, async ({ url }) => {
    const page = await browser.newPage();
    const start = performance.now();
    await page.goto(`${url}#/tasks/${id}`);
    await page.getByLabel('Request', { exact: true }).waitFor({ timeout: 300_000 });
    const time = performance.now() - start;
    await page.close();
    return time;
  });
}

export function rows() {
  return inScratch(async (folder, env) => {
    const { task: small } = cutpoint(['sample'], env).value;
    const big = importWithData(small, folder, env);
    const compare = async (work, measure) => {
      const times = await inTurns(ROUNDS, {
        big: (round) => measure(big, round),
        small: (round) => measure(small, round),
      });
      return ratio(`${work} on 1 GB, against the sample`, [times.big, times.small], 1.5);
    };
    const browser = await launchChromium();
    try {
      return [
        await compare('`task show`', (id) => cutpoint(['task', 'show', id], env).time),
        await compare('`task edit`', (id, round) => cutpoint(['task', 'edit', id, '--title', round], env).time),
        await compare('Opening a task', (id) => timeOpening(browser, id, env)),
      ];
    } finally {
      await browser.close();
    }
  });
}
