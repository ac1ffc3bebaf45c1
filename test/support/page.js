// Drives the built page in real Chromium. A console error or a breach of the content policy fails the test.
import { afterAll, afterEach, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.js';
import { newUser } from './cli.js';

const PATIENCE_MS = 60_000;

let launching;
const contexts = [];
const faults = [];

// This runs before the test's servers stop, which a page would report as an error.
afterEach(async () => {
  for (const context of contexts.splice(0)) await context.close();
  expect(faults.splice(0)).toEqual([]);
});
afterAll(async () => (await launching)?.close());

/** `expected` matches the console errors that a test provokes on purpose. */
export async function newPage({ expected, ...options } = {}) {
  launching ??= launchChromium();
  const context = await (await launching).newContext({ viewport: { width: 1280, height: 720 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  contexts.push(context);
  context.on('weberror', (error) => faults.push(error.error().stack));
  context.on('console', (message) => {
    if (message.type() === 'error' && !expected?.test(message.text())) faults.push(message.text());
  });
  await context.addInitScript(() => {
    addEventListener('securitypolicyviolation', (event) => console.error(`Policy: ${event.violatedDirective}`));
  });
  return context.newPage();
}

/** Runs `cutpoint serve` until `stop` or the end of the test. */
export async function serve(user, ...options) {
  const { child, ended, firstLine } = user.start('serve', '--json', ...options);
  const stop = () => (child.kill(), ended);
  onTestFinished(stop);
  const line = await firstLine;
  if (!line) throw new Error(`cutpoint serve ended: ${(await ended).stderr}`);
  return { url: JSON.parse(line).url, stop };
}

/** A user, their server and a page on it at `route`. */
export async function openPage({ user = newUser(), route = '', ...options } = {}) {
  const server = await serve(user);
  const page = await newPage(options);
  await page.goto(server.url + route);
  return { user, server, page };
}

/** Waits for a value, as in `await eventually(() => field.inputValue()).toBe('x')`. */
export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });

/** The text on screen in a part of the page. Monaco draws spaces as no-break spaces. */
export const textIn = (locator) => eventually(async () => (await locator.innerText()).replaceAll('\u00a0', ' '));

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const region = (scope, name) => scope.getByRole('region', { name, exact: true });
export const field = (scope, name) => scope.getByLabel(name, { exact: true });
export const tab = (page, name) => page.getByRole('tab', { name });

export const cutAt = (page) => eventually(() => page.getByRole('slider').getAttribute('aria-valuenow').then(Number));
export const saved = (page) => textIn(field(page, 'Save state')).toBe('Saved');

export async function openFile(page, file) {
  await field(page, 'Find a file').fill(file);
  await page
    .getByRole('treeitem')
    .and(page.getByTitle(file, { exact: true }))
    .click();
  await field(page, 'Find a file').fill('');
  await field(page, 'Find a file').blur();
}

export async function chooseFromMenu(page, menu, item) {
  // A plain button with a like name can appear beside the menu's once a list has loaded.
  await page.getByRole('button', { name: menu }).and(page.locator('[aria-haspopup="menu"]')).click();
  await page.getByRole('menuitem', { name: item }).click();
}

/** Replaces the text of the Monaco editor in `scope`. Pasting keeps Monaco from indenting it. */
export async function replaceCode(scope, text) {
  await scope.locator('.monaco-editor .view-lines').click();
  await scope.page().keyboard.press('ControlOrMeta+a');
  await scope.page().evaluate((pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', pasted);
    document.activeElement.dispatchEvent(
      new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }),
    );
  }, text);
}
