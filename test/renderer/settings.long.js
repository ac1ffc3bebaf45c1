import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { fault, startModelServer } from '../support/model-server.js';
import { button, chooseFromMenu, eventually, field, openPage, region, textIn } from '../support/page.js';

it('adds a model, tests its connection and gives it roles', async () => {
  const model = await startModelServer(() => ({ ready: true }));
  onTestFinished(model.close);
  const { page, user } = await openPage({ user: newUser({ env: model.env }), route: '#/settings' });
  const dialog = page.getByRole('dialog');
  const settings = model.settings('openai');
  await button(page, 'Add a model…').click();
  await field(dialog, 'Name').fill('mine');
  await field(dialog, 'Provider').selectOption('openai');
  await field(dialog, 'Model').fill(settings.model);
  await field(dialog, 'Address').fill(settings.url);
  await field(dialog, 'Variable').fill('sk-pasted-by-mistake');
  await button(dialog, 'Save').click();
  await textIn(dialog).toContain('not the key itself');
  await field(dialog, 'Variable').fill(settings.keyVariable);
  model.next.push(fault.wrongKey());
  await button(dialog, 'Test connection').click();
  await textIn(dialog.getByRole('alert')).toContain(settings.keyVariable);
  await button(dialog, 'Save').click();

  await button(region(page, 'Models'), 'Test connection').click();
  await textIn(region(page, 'Models')).toMatch(/So far: [^]*answered in/);
  await field(page, 'Votes from each judge').selectOption('3');
  await field(page, 'Draft').selectOption('');
  await eventually(async () => (await user.json('models')).roles).toEqual({ audit: 'mine', judge: ['mine'], votes: 3 });
  await chooseFromMenu(page, 'More actions for mine', 'Remove…');
  await button(dialog, 'Remove').click();
  await page.getByText('No model is set up').waitFor();
  await button(page, 'Undo').click();
  await button(page, 'More actions for mine').waitFor();
  expect((await user.json('models')).roles).toEqual({ audit: 'mine', judge: ['mine'], votes: 3 });
});

it('shows the change to an agent’s settings before it installs or uninstalls the hook', async () => {
  const user = newUser();
  const file = path.join(user.home, '.claude/settings.json');
  const before = '{\n  "theme": "dark"\n}\n';
  fs.mkdirSync(path.dirname(file));
  fs.writeFileSync(file, before);
  const { page } = await openPage({ user, route: '#/settings?tab=recorder' });
  const dialog = page.getByRole('dialog');
  const hook = field(page, 'Claude Code');

  await button(hook, 'Install…').click();
  await textIn(field(dialog, 'The change')).toMatch(/^\+.*UserPromptSubmit/m);
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
  await button(dialog, 'Install').click();
  await button(dialog, 'Done').click();
  const { command } = JSON.parse(fs.readFileSync(file, 'utf8')).hooks.UserPromptSubmit[0].hooks[0];

  const cwd = folderWith({ 'notes.txt': 'Before the request' });
  const input = JSON.stringify({ session_id: 'one', cwd, hook_event_name: 'UserPromptSubmit', prompt: 'Go on' });
  execFileSync('sh', ['-c', command], { input, cwd, env: { PATH: process.env.PATH, HOME: user.home } });
  await button(hook, 'Uninstall…').click();
  await textIn(field(dialog, 'The change')).toMatch(/^-.*UserPromptSubmit/m);
  await button(dialog, 'Uninstall').click();
  await button(dialog, 'Done').click();
  expect(fs.readFileSync(file, 'utf8')).toBe(before);

  await textIn(region(page, 'Space')).toContain('1 snapshot,');
  await button(page, 'Prune…').click();
  await field(dialog, 'Sessions').selectOption('all');
  await textIn(dialog).toContain('This removes 1 snapshot of 1 session');
  await button(dialog, 'Prune').click();
  await button(dialog, 'Done').click();
  await textIn(region(page, 'Space')).toContain('No snapshots yet');
});
