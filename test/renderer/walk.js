// Leads a page through every screen of the sample: each tab, and each dialog that the palette offers there.
import { expect } from 'vitest';
import { eventually } from '../support/page.js';

/** The address of each screen. `result` is the id of one of the sample's results. */
export const screensOf = ({ session, task, suite, audit, study, project }, result) => ({
  sessions: '#/sessions',
  search: '#/sessions?q=seed',
  suggestions: '#/sessions?view=suggestions',
  workbench: `#/sessions/${session}?at=23&file=train.py`,
  tasks: '#/tasks',
  task: `#/tasks/${task}`,
  results: '#/results',
  result: `#/results/${result}`,
  suite: `#/suites/${suite}`,
  'make a suite': '#/mining/new',
  review: '#/review',
  audits: '#/audits',
  audit: `#/audits/${audit}`,
  studies: '#/studies',
  study: `#/studies/${study}`,
  ledger: '#/ledger',
  project: `#/ledger/${project}`,
  settings: '#/settings',
});

/** Waits until nothing loads or fades. A rubric's trials and other jobs may go on. */
export async function atRest(page) {
  const busy = () =>
    page.evaluate(async () => {
      const isBusy = () =>
        !document.querySelector('main h1, main h2') ||
        !!document.querySelector('.loading, .push-button .spin, [aria-busy=true]') ||
        document
          .getAnimations()
          .some(({ playState, animationName }) => playState === 'running' && !/spin|sweep/.test(animationName));
      const before = isBusy();
      await new Promise((resolve) => setTimeout(resolve, 150));
      return before || isBusy();
    });
  await eventually(busy).toBe(false);
}

async function openPalette(page) {
  await page.getByRole('navigation', { name: 'Screens' }).getByRole('button', { name: 'Commands' }).click();
  return page.getByRole('group', { name: 'This screen' }).getByRole('option');
}

async function closeDialog(page) {
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** Calls `look(name)` at the screen, at each of its tabs and at each of its dialogs. */
export async function walk(page, address, look, { dialogs = true } = {}) {
  const stop = async (name) => {
    await atRest(page);
    await look(name);
  };
  await page.goto(page.url().split('#')[0] + address);
  await stop('');
  const tabs = page.getByRole('tab', { selected: false });
  for (const id of await tabs.evaluateAll((all) => all.map((one) => one.id))) {
    const tab = page.locator(`[id="${id}"]`);
    await tab.click();
    await stop(await tab.evaluate((one) => one.innerText.split('\n')[0]));
  }
  if (!dialogs) return;

  await page.goto(page.url().split('#')[0] + address);
  await atRest(page);
  const commands = await openPalette(page);
  await page.getByRole('option').first().waitFor();
  const titles = await commands.locator('.truncate').allInnerTexts();
  await closeDialog(page);
  for (const title of titles.filter((one) => one.endsWith('…'))) {
    await (await openPalette(page)).filter({ has: page.getByText(title, { exact: true }) }).click();
    await eventually(() => page.locator('.dialog:not(.palette)').count()).toBe(1);
    await stop(title);
    await closeDialog(page);
  }
  expect(await page.getByText('This screen could not be shown').count()).toBe(0);
}
