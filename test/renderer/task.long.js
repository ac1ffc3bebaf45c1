import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles } from '../support/files.js';
import { button, chooseFromMenu, eventually, field, openPage, region, saved, tab, textIn } from '../support/page.js';
import { openTask } from './project.js';

async function saveFolder(page) {
  const out = path.join(folderWith(), 'task');
  await button(page, 'Save folder…').click();
  await field(page, 'New or empty folder').fill(out);
  await button(page, 'Save').click();
  await button(page, 'Done').click();
  return out;
}

it('rewords the request, shows how it was asked, and restores that', async () => {
  const { page } = await openTask();
  const asked = await field(page, 'Request').inputValue();
  expect(await region(page, 'As it was asked').count()).toBe(0);
  await field(page, 'Request').fill('Write a third draft of the notes.');
  await saved(page);
  await page.reload();
  await textIn(region(page, 'As it was asked')).toContain(asked);
  expect(await field(page, 'Request').inputValue()).toBe('Write a third draft of the notes.');
  await button(page, 'Restore').click();
  await region(page, 'As it was asked').waitFor({ state: 'detached' });
  expect(await field(page, 'Request').inputValue()).toBe(asked);
});

it('edits the instruction, and the agent’s view is the file that the agent gets', async () => {
  const { page } = await openTask();
  expect(await field(page, 'In reply to').inputValue()).toContain('I propose a third draft');
  const rule = await field(page, 'Text of statement 1').inputValue();
  expect(rule).toContain('seed');

  await button(page, 'Drop statement 1').click();
  await button(page, 'Undo').click();
  expect(await field(page, 'Text of statement 1').inputValue()).toBe(rule);
  await button(page, 'Add a statement').click();
  await page.keyboard.type('Keep it short.');
  await page.getByRole('button', { name: 'Edit the citations' }).last().click();
  await field(page, 'Requests').pressSequentially('1, 2');
  await page.keyboard.press('Escape');
  await field(page, 'Environment').fill('Python 3');

  await tab(page, 'Files').click();
  await button(region(page, 'Background'), 'request 2').last().click();
  await textIn(region(page, 'Transcript and files').locator('[aria-current]')).toContain('Make it better');

  await button(page, 'Add or remove').click();
  await button(page, 'Add an attachment').click();
  await field(page, 'Name').fill('brief.txt');
  await field(page.getByRole('dialog'), 'File').fill(path.join(folderWith({ 'a.txt': 'the brief' }), 'a.txt'));
  await button(page, 'Supply').click();
  await button(region(page, 'Attachments'), 'brief.txt').waitFor();

  await tab(page, 'Details').click();
  await field(page, 'Title').fill('Third draft');
  await button(page, 'code').click();
  await field(page, 'Time limit in minutes').fill('15');
  await tab(page, 'Agent’s view').click();
  const shown = await region(page, 'instruction.md').locator('pre').textContent();
  expect(shown).toContain('- Keep it short. (requests 1, 2)');

  const files = readFiles(await saveFolder(page));
  expect(files).toMatchObject({ 'instruction.md': shown, 'attachments/brief.txt': 'the brief' });
  expect(files['task.yaml']).toMatch(/Third draft[^]*code[^]*minutes: 15/);
});

it('keeps what was typed just before leaving the screen', async () => {
  const { page } = await openTask();
  await field(page, 'Requirements').fill('Typed in a hurry');
  await page.getByRole('link', { name: 'Results' }).click();
  await page.goBack();
  expect(await field(page, 'Requirements').inputValue()).toBe('Typed in a hurry');
  await saved(page);
  await page.reload();
  expect(await field(page, 'Requirements').inputValue()).toBe('Typed in a hurry');
});

it('shows a failed save on every screen, and keeps the edit until it is saved', async () => {
  const { page } = await openTask({ expected: /ERR_FAILED/ });
  await page.route('**/rpc/tasks/edit', (route) => route.abort());
  await field(page, 'Requirements').fill('Not to be lost');
  await textIn(field(page, 'Save state')).toBe('Not saved');
  await page.getByRole('link', { name: 'Results' }).click();
  await textIn(page.getByRole('main').getByRole('alert')).toContain(
    'Your latest edits are not saved. Cutpoint’s server does not answer.',
  );

  await page.unrouteAll();
  await button(page, 'Save again').click();
  await page.getByRole('main').getByRole('alert').waitFor({ state: 'detached' });
  await page.goBack();
  await page.reload();
  expect(await field(page, 'Requirements').inputValue()).toBe('Not to be lost');
});

it('checks a large task only while its Check tab is shown', async () => {
  const user = newUser();
  const folder = folderWith({
    'task.yaml': 'title: Large\n',
    'instruction.md': '## Request\n\nSum the data.\n',
    'private/rubric.yaml': 'items: []\n',
    'workspace/data.bin': '',
  });
  fs.truncateSync(path.join(folder, 'workspace/data.bin'), 51 * 1024 * 1024);
  const { id } = await user.json('task', 'import', folder);
  const { page } = await openPage({ user });
  const checks = [];
  // Nothing answers, so that the test does not pay for the check.
  await page.route('**/rpc/check/problems', (route) => checks.push(route));
  await page.goto(`${page.url().split('#')[0]}#/tasks/${id}`);
  await field(page, 'Requirements').fill('Be exact.');
  await saved(page);
  expect(checks).toEqual([]);
  await tab(page, 'Check').click();
  await eventually(() => checks.length).toBeGreaterThan(0);
});

it('says so when the server has gone', async () => {
  const { page, server } = await openTask({ expected: /net::ERR_/ });
  await saved(page);
  await server.stop();
  await textIn(page.getByRole('main').getByRole('alert').first()).toContain('Check that cutpoint serve');
});

it('keeps versions as they were, and reads a folder that was edited by hand back as the next', async () => {
  const { page } = await openTask();
  await field(page, 'Requirements').fill('From the window');
  await chooseFromMenu(page, 'Edited since version 1', 'Make the draft a version');
  await chooseFromMenu(page, 'Version 2', 'Version 1');
  await page.getByText('This is version 1.').waitFor();
  expect([await field(page, 'Requirements').inputValue(), await field(page, 'Requirements').isEditable()]).toEqual([
    '',
    false,
  ]);
  await button(page, 'Back to the draft').click();

  const instruction = path.join(await saveFolder(page), 'instruction.md');
  fs.writeFileSync(instruction, fs.readFileSync(instruction, 'utf8').replace('From the window', 'By hand'));
  await chooseFromMenu(page, 'More actions', 'Read an edited task folder back');
  await field(page, 'Task folder').fill(path.dirname(instruction));
  await button(page, 'Replace the draft').click();
  await page.getByText('The folder is now version 3.').waitFor();
  await eventually(() => field(page, 'Requirements').inputValue()).toBe('By hand');
});

it('keeps every part of the task within reach in a narrow window', async () => {
  const { page } = await openTask({ viewport: { width: 1000, height: 700 } });
  await tab(page, 'Files').click();
  const parts = field(page, 'Part of the task');
  const last = await button(parts, 'Reference').boundingBox();
  const bar = await parts.locator('..').boundingBox();
  expect(last.x + last.width).toBeLessThanOrEqual(bar.x + bar.width);
  expect(last.y + last.height).toBeLessThanOrEqual(bar.y + bar.height);
});
