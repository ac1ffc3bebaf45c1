// Opens a packaged app on an empty library, and has it cut and grade the sample. Arguments: the program and its own.
// The fuses shut Node's inspector, by which Playwright would launch it, so this attaches to Chromium's port instead.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { inRoot, main, say, SetupError } from './lib/run.js';

const PATIENCE_MS = 120_000;
const SAMPLE_TASK = 'Fix the training script after the failed run';
/** How the Dock starts an app. */
const AS_FROM_DOCK = { cwd: '/', PATH: '/usr/bin:/bin:/usr/sbin:/sbin' };

function debuggingAddress(app) {
  return new Promise((resolve, reject) => {
    let printed = '';
    app.stderr.setEncoding('utf8').on('data', (text) => {
      process.stderr.write(text);
      const [, address] = /DevTools listening on (ws:\S+)\s/.exec((printed += text)) ?? [];
      if (address) resolve(address);
    });
    const fail = (why) => reject(new SetupError(`The app did not come up: ${why}.`));
    app
      .on('error', (error) => fail(error.message))
      .on('exit', (code, signal) => fail(`it ended with ${code ?? signal}`));
    setTimeout(() => fail('it opened no debugging port'), PATIENCE_MS).unref();
  });
}

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const goTo = (page, hash) => page.evaluate((to) => (globalThis.location.hash = to), hash);

async function gradeReference(page) {
  await goTo(page, '#/tasks');
  await page.getByRole('link', { name: SAMPLE_TASK }).click();
  await page.getByRole('tab', { name: 'Grade' }).click();
  await page.getByRole('radio', { name: /^Reference/ }).check();
  await button(page, 'Grade delivery').click();
  const score = await page.getByRole('region', { name: 'Score', exact: true }).innerText();
  if (!/All pass[^]*\(100%\)/.test(score)) throw new SetupError(`The sample's reference does not pass:\n${score}`);
  say("The sample's reference passes.");
}

async function useSample(page) {
  await button(page, 'Open the sample').click();
  await page.getByRole('slider').waitFor();
  const session = new URL(page.url()).hash;
  await goTo(page, '#/settings?tab=doctor');
  await page.getByLabel('library', { exact: true }).getByText('opens').waitFor();
  say(await page.getByLabel('sandbox', { exact: true }).innerText());
  // Before the cut, which makes a second task with the same title.
  if (process.platform !== 'win32') await gradeReference(page);

  await goTo(page, session);
  await button(page, 'Cut task').click();
  await button(page.getByRole('dialog'), 'Cut task').click();
  await page.getByLabel('Text of statement 1', { exact: true }).waitFor();
}

await main(async () => {
  const [program, ...args] = process.argv.slice(2);
  if (!program)
    throw new SetupError('Name the packaged program: npm run smoke -- dist/linux-unpacked/cutpoint-desktop');
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-smoke-')));
  const { cwd, ...bare } = process.platform === 'win32' ? {} : AS_FROM_DOCK;
  const app = spawn(path.resolve(program), [...args, '--remote-debugging-port=0'], {
    cwd,
    env: { ...process.env, ...bare, HOME: home, CUTPOINT_LIBRARY: path.join(home, 'library') },
    stdio: ['ignore', 'inherit', 'pipe'],
  });
  try {
    const browser = await chromium.connectOverCDP(await debuggingAddress(app));
    const [context] = browser.contexts();
    context.setDefaultTimeout(PATIENCE_MS);
    const page = context.pages()[0] ?? (await context.waitForEvent('page'));
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    await useSample(page).finally(() => page.screenshot({ path: inRoot('test-results/window.png') }));
    if (faults.length > 0) throw new SetupError(`The page threw: ${faults.join('\n')}`);
    say(`The window at ${page.url().split(/[?#]/)[0]} opened the sample and cut a task.`);
    return 0;
  } finally {
    if (app.kill()) await once(app, 'exit');
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }
});
