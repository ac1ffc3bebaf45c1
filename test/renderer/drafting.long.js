import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { findProgram } from '../../src-main/platform/sandbox/toolchains';
import { smallStudy } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { button, eventually, field, openPage, textIn } from '../support/page.js';

/** A user with a task, whose PATH has git and these programs alone. Each only records that it was started. */
async function userWith(...programs) {
  const bin = folderWith();
  const started = path.join(bin, 'started');
  fs.symlinkSync(findProgram('git'), path.join(bin, 'git'));
  for (const name of programs)
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\necho ${name} >> '${started}'\nexit 1\n`, { mode: 0o755 });
  const user = newUser({ env: { PATH: bin } });
  const { id } = await user.json('cut', smallStudy().log, '--at', 2);
  return { user, id, wasStarted: () => fs.existsSync(started) };
}

it('offers an installed CLI on the command line, and starts it only once it was added and asked', async () => {
  const { user, id, wasStarted } = await userWith('codex');
  const offer = /It would send .* To agree, run `cutpoint model add codex codex`\./;
  for (const args of [['models'], ['propose', id], ['background', id], ['estimate', id, 'items']])
    expect((await user.run(...args)).stderr).toMatch(offer);
  expect((await user.run('propose', id, '--no-model')).stderr).not.toMatch(offer);
  await user.json('proposals', id, '--accept', 1);
  const wantingModel = [
    ['grade', id, ':original'],
    ['cut', smallStudy().log, '--at', 2],
    ['calibrate', id],
    ['run', id, '--setup', 'nothing', '--rounds', 1],
  ];
  for (const args of wantingModel) expect((await user.run(...args)).stderr, args[0]).toMatch(offer);
  await user.json('model', 'add', 'codex', 'codex');
  expect((await user.run('models')).stderr).not.toMatch(offer);
  expect(wasStarted()).toBe(false);
  await user.run('propose', id);
  expect(wasStarted()).toBe(true);
});

it('offers an installed CLI in the window, in one step that sends nothing', async () => {
  const { user, id, wasStarted } = await userWith('claude', 'codex');
  const { page } = await openPage({ user, route: `#/tasks/${id}?side=proposals` });
  const dialog = page.getByRole('dialog');
  await button(page, 'Propose items…').click();
  await textIn(dialog).toContain('It would send its provider');
  await button(dialog, 'Use claude').click();
  await textIn(dialog).toContain('This takes 1 call');
  expect(await button(dialog, 'Use codex').count()).toBe(0);
  expect((await user.json('models')).roles.draft).toBe('claude');
  expect(wasStarted()).toBe(false);
});

it('shows advice on the command line and in the window, where it is accepted or dismissed', async () => {
  const { user, id } = await userWith();
  expect((await user.run('models')).stderr).not.toContain('To agree');
  const tests = [{ path: 'tests/test_two.py', text: 'def test_two():\n    assert open("train.py").read()\n' }];
  const server = await startModelServer(() => ({
    items: [],
    tests,
    title: 'Print two',
    concerns: ['It is very easy.'],
  }));
  onTestFinished(server.close);
  await user.json('model', 'add', 'scripted', 'compatible', 'any', '--url', server.settings('compatible').url);
  expect((await user.run('propose', id)).stdout).toMatch(
    /^1\. Concern:\n +It is very easy\.\n2\. Title:\n +Print two\n3\. Hidden/,
  );
  await user.json('proposals', id, '--accept', 3);
  const { page } = await openPage({ user, route: `#/tasks/${id}?side=proposals` });
  const open = field(page, 'Open proposals');
  await button(open, 'Dismiss').click();
  await button(field(open, 'Title'), 'Accept').click();
  await page.getByText('Every proposal is decided').waitFor();
  await eventually(async () => (await user.json('tasks'))[0].title).toBe('Print two');
  expect(await user.json('proposals', id, '--advice')).toEqual([]);
});
