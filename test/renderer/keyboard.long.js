// The main job with no mouse, and the addresses that it leaves behind. test/long/screens.long.js runs axe everywhere.
import { expect, it } from 'vitest';
import { seriousProblems } from '../support/axe.js';
import { newUser } from '../support/cli.js';
import { button, cutAt, eventually, field, openPage, region, saved, tab, textIn } from '../support/page.js';
import { smallSession } from './project.js';
import { atRest } from './walk.js';

const MAX_TABS = 8;

const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

async function tabTo(locator) {
  for (let presses = 0; presses < MAX_TABS && !(await hasFocus(locator)); presses++)
    await locator.page().keyboard.press('Tab');
  expect(await hasFocus(locator)).toBe(true);
}

it('does the main job by keyboard, on screens that pass axe, and each step has an address', async () => {
  const user = newUser();
  await user.json('import', smallSession().log.save());
  const { page } = await openPage({ user });
  const { keyboard } = page;
  const title = () => textIn(page.getByRole('heading', { level: 1 }));
  async function passesAxe() {
    await atRest(page);
    expect(await seriousProblems(page)).toEqual([]);
  }
  async function addItem(text, kind, path) {
    await keyboard.press('n');
    await eventually(() => field(page, 'Text').inputValue()).toBe('');
    await keyboard.insertText(text);
    await tabTo(field(page, 'Kind'));
    await keyboard.type(kind);
    await tabTo(field(page, 'Path'));
    await keyboard.insertText(path);
    await keyboard.press('Escape');
  }

  // Enter opens the row, though a link of the navigation had the focus.
  await page.getByRole('link', { name: /Write main\.py/ }).waitFor();
  await keyboard.press('Tab');
  await keyboard.press('j');
  await keyboard.press('Enter');
  await cutAt(page).toBe(4);
  await keyboard.press('ArrowLeft');
  await cutAt(page).toBe(3);
  await passesAxe();

  await keyboard.press('c');
  await eventually(() => button(page.getByRole('dialog'), 'Cut task').isEnabled()).toBe(true);
  await keyboard.insertText('By keys');
  await keyboard.press('Enter');
  await title().toBe('By keys');
  await keyboard.press('r');
  await button(page, 'Add an item').waitFor();
  await addItem('It changes main.py.', 'changed', 'main.py');
  await addItem('It adds a test.', 'exists', 'test_main.py');
  await saved(page);
  await passesAxe();

  // The YAML editor takes Tab, so Escape has to lead out of it.
  await keyboard.press('y');
  await textIn(region(page, 'Editor')).toContain('path: test_main.py');
  await tabTo(page.getByRole('textbox', { name: 'rubric.yaml' }));
  await keyboard.press('Escape');
  await keyboard.press('g');
  await tabTo(page.getByRole('radio', { name: /^Recorded agent/ }));
  await keyboard.press('ControlOrMeta+Enter');
  await textIn(region(page, 'Score')).toContain('1 of 2 passed');
  const verdict = page.getByRole('list', { name: 'Verdicts' }).getByRole('button', { expanded: true });
  await textIn(verdict).toContain('It adds a test.');
  await keyboard.press('k');
  await textIn(region(page, 'File')).toContain('third draft');
  await passesAxe();

  const steps = [
    () => cutAt(page).toBe(3),
    () => eventually(() => tab(page, 'Grade').getAttribute('aria-selected')).toBe('true'),
    () => textIn(verdict).toContain('It changes main.py.'),
  ];
  await page.goBack();
  await steps[1]();
  await page.goBack();
  for (const [index, isShown] of steps.entries()) {
    if (index > 0) await page.goForward();
    await isShown();
    await page.reload();
    await isShown();
  }
});
