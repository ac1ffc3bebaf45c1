import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { seriousProblems } from '../support/axe.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { button, chooseFromMenu, eventually, field, openPage, region, saved, textIn } from '../support/page.js';
import { smallLibrary } from '../maintenance/support.js';

async function openLibraryAt(route, options) {
  const made = await smallLibrary();
  return { ...made, ...(await openPage({ user: newUser({ library: made.library }), route: route(made), ...options })) };
}

it('loses nothing when the window and a command edit one task at once', async () => {
  const { page, user, api, task: id } = await openLibraryAt(({ task }) => `#/tasks/${task}`, { expected: /400/ });
  const environment = field(page, 'Environment');
  const stored = async () => (await api.tasks.get({ id })).text.environment;
  await environment.fill('one\ntwo');
  await saved(page);
  /** The command runs while the window's save is on its way. */
  const race = async (typed, given) => {
    const save = async (route) => (await user.json('task', 'edit', id, '--environment', given), route.continue());
    await page.route('**/rpc/tasks/edit', save, { times: 1 });
    await environment.fill(typed);
  };

  await race('ONE\ntwo', 'one\nTWO');
  await eventually(stored).toBe('ONE\nTWO');
  await eventually(() => environment.inputValue()).toBe('ONE\nTWO');

  await race('mine\nTWO', 'theirs\nTWO');
  await textIn(page.getByRole('alert')).toContain('has just changed the same part of the environment');
  expect([await environment.inputValue(), await stored()]).toEqual(['mine\nTWO', 'theirs\nTWO']);
  await button(page, 'Keep theirs').click();
  await eventually(() => environment.inputValue()).toBe('theirs\nTWO');

  await race('mine', 'theirs');
  await button(page, 'Keep mine').click();
  await eventually(stored).toBe('mine');
  // Typing that outruns its own saves is no conflict.
  await environment.press('End');
  await environment.pressSequentially(', typed on and on and on', { delay: 40 });
  await eventually(stored).toBe('mine, typed on and on and on');
  expect(await page.getByRole('alert').count()).toBe(0);
});

it('undoes a removal, and erases one', async () => {
  // A replay that is under way when its session goes is refused, unseen.
  const { page, api, task, session } = await openLibraryAt((made) => `#/tasks/${made.task}`, {
    expected: /status of 400/,
  });
  await chooseFromMenu(page, 'More actions', 'Remove this task');
  await button(page, 'Remove').click();
  await page.getByRole('heading', { name: 'No tasks yet' }).waitFor();
  await page.keyboard.press('z');
  await field(page, 'Environment').waitFor();
  expect([page.url().includes(task), await api.results.list()]).toMatchObject([true, { length: 1 }]);

  await page.evaluate((id) => (location.hash = `#/sessions/${id}`), session);
  await page.getByRole('slider').waitFor();
  await chooseFromMenu(page, 'More actions', 'Remove this session');
  await button(page, 'Remove').click();
  await button(page, 'Erase for good…').click();
  await button(page, 'Erase').click();
  await textIn(page.getByRole('dialog')).toMatch(
    new RegExp(`Erased ${session} for good[^]*Not erased: 1 task.*${task}`),
  );
  await button(page, 'Done').click();
  expect([await button(page, 'Undo').count(), await api.trash.list()]).toEqual([0, []]);
});

it('keeps the trash, and backs up, restores, verifies and reclaims, in Settings', async () => {
  const { page, api, result, suite } = await openLibraryAt(() => '#/settings?tab=library');
  const trash = region(page, 'Trash');
  await textIn(trash).toContain('The trash is empty');
  await api.results.remove({ id: result });
  await api.suites.remove({ suite });
  await textIn(trash).toContain('nightly');
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await eventually(() => seriousProblems(page)).toEqual([]);
  }
  await button(trash, `Restore ${result}`).click();
  await eventually(() => api.results.list()).toHaveLength(1);

  const work = async (action, fields, verb, report) => {
    await button(page, action).click();
    for (const [name, value] of Object.entries(fields)) await field(page, name).fill(value);
    await button(page, verb).click();
    await textIn(page.getByRole('dialog')).toContain(report);
    await button(page, 'Done').click();
  };
  const folder = folderWith();
  await work('Back up…', { Folder: folder }, 'Back up', 'The backup is');
  const file = path.join(folder, fs.readdirSync(folder)[0]);
  await work(
    'Restore a backup…',
    { Backup: file, 'New folder': folderWith() },
    'Restore',
    'Restored 1 session, 1 task',
  );
  await work('Verify…', {}, 'Verify', 'are sound');
  await work('Reclaim space…', {}, 'Reclaim', 'The trash still holds 1 item.');
  await work('Empty the trash…', {}, 'Erase', `Erased ${suite} for good`);
  await textIn(trash).toContain('The trash is empty');
});
