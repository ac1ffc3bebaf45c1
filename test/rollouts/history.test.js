import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changeTask } from '../../src-main/features/tasks/store';
import { newApi, rubricOf } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, writeFiles } from '../support/files.js';
import { newTrialFolder, resultOf } from './harbor/containers.js';
import { exported } from './harbor/support.js';
import { runCommand, taskFolder } from './support.js';

const TOKEN = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6'}`;
const REQUEST = '## Request\n\nCreate an empty file named done.txt.\n';
const newPath = (name = 'out') => path.join(folderWith(), name);
const readInstruction = ({ folder }) => fs.readFileSync(path.join(folder, 'instruction.md'), 'utf8');

/** A task that is cut at the second of two requests. `reply` is what the agent said in between. */
async function cutTask(api, { reply = 'Noted.', files = {}, at = 2 } = {}) {
  const project = folderWith({ 'README.md': '# Study\n', ...files });
  const writer = new ClaudeLog({ cwd: project });
  for (const name of ['README.md', ...Object.keys(files), '.']) fs.utimesSync(path.join(project, name), 1e9, 1e9);
  writer.request('Never change the seed.').reply(reply).request('Create an empty file named done.txt.').reply('Made.');
  const background = [{ text: 'The seed stays.', requests: [1] }];
  const { id } = await api.tasks.cut({ session: writer.save(), at, background });
  await api.tasks.edit({ id, fields: { rubric: rubricOf({ done: { kind: 'exists', path: 'done.txt' } }) } });
  return id;
}

/** A task folder with a dialogue of one message, as someone may write by hand. */
const folderSaying = (text) =>
  taskFolder({
    files: { 'private/provenance.json': JSON.stringify({ dialogue: [{ request: 1, role: 'agent', text }] }) },
  });

test('each arm has its instruction, the same in a version, a folder, a pack and a Harbor export', async () => {
  const { api } = await newApi();
  const id = await cutTask(api);
  const rollouts = await runCommand(api, id, 'cat', { background: 'all', suite: 'arms' });
  const told = rollouts[2].output;
  expect(rollouts).toMatchObject([
    { withheld: false, history: false, output: `## Background\n\n- The seed stays. (request 1)\n\n${REQUEST}` },
    { withheld: true, history: false, output: REQUEST },
    { withheld: false, history: true },
  ]);
  expect(told).toMatch(/^## Conversation so far\n/);
  expect(told).toContain(`### User (request 1)\n\n> Never change the seed.\n\n### Agent\n\n> Noted.\n\n${REQUEST}`);
  expect(readInstruction(await exported(api, id, { background: 'history' }))).toBe(told);

  const { folder } = await api.tasks.saveFolder({ id, out: newPath() });
  const { out } = await api.suites.pack({ suite: 'arms', out: newPath('arms.cutpack') });
  const { api: other } = await newApi();
  await other.suites.open({ path: out });
  const { setups, grid } = await other.reports.get();
  expect(setups.map(({ name }) => name)).toEqual(['agent', 'agent (no Background)', 'agent (history)']);
  for (const task of [grid[0].id, folder])
    expect(await runCommand(other, task, 'cat', { background: 'history' })).toMatchObject([{ output: told }]);
});

test('a task with no dialogue is refused with the cause, before anything is made', async () => {
  const { api } = await newApi();
  const earlier = taskFolder({ files: { 'private/provenance.json': '{ "cut": { "request": 4, "time": "" } }' } });
  for (const [task, cause] of [
    [taskFolder(), /not cut from a session/],
    [earlier, /cut before tasks kept theirs/],
    [await cutTask(api, { at: 1 }), /request 1 opens its conversation/],
  ]) {
    for (const background of ['history', 'all'])
      await expect(runCommand(api, task, 'cat', { background })).rejects.toThrow(cause);
    await expect(exported(api, task, { background: 'history' })).rejects.toThrow(cause);
  }
  expect(await api.suites.list()).toEqual([]);
});

test('secrets in the dialogue become placeholders, raise no problem, and `redact` reaches the rest', async () => {
  const { api } = await newApi();
  const value = 'q7Lw2Zr9Xk4Tn8Bv5Hs3';
  const reply = `I used ${TOKEN} and ${value}, and wrote to ada@lovelace.org.`;
  const id = await cutTask(api, { reply, files: { '.env': `SERVICE_KEY=${value}\n` } });
  expect((await api.check.problems({ task: id })).problems).toEqual([]);
  expect((await exported(api, id)).warnings.join()).not.toContain('ada@');
  await api.check.redact({ id });
  const { folder } = await api.tasks.saveFolder({ id, out: newPath() });
  const placeholder = /=(\S+)/.exec(fs.readFileSync(path.join(folder, 'workspace/.env'), 'utf8'))[1];
  expect(readInstruction(await exported(api, folder, { background: 'history' }))).toContain(
    `I used REDACTED-IN-DIALOGUE-1 and ${placeholder}, and wrote to person-1@redacted.invalid.`,
  );
});

test('an earlier task gets the dialogue that a new one has, even once its credential file is gone', async () => {
  const { api, engine } = await newApi();
  const value = 'q7Lw2Zr9Xk4Tn8Bv5Hs3';
  const id = await cutTask(api, {
    reply: `I used ${value} and ${TOKEN}.`,
    files: { '.env': `SERVICE_KEY=${value}\n` },
  });
  const told = readInstruction(await exported(api, id, { background: 'history' }));
  await changeTask(engine.library, id, ({ provenance }) => {
    delete provenance.dialogue;
    fs.rmSync(provenance.project, { recursive: true });
  });
  await expect(exported(api, id, { background: 'history' })).rejects.toThrow(`cutpoint task dialogue ${id}`);
  expect(await api.tasks.addDialogue({ id })).toMatchObject({ messages: 2 });
  expect(readInstruction(await exported(api, id, { background: 'history' }))).toBe(told);
});

test('a secret that is put into a dialogue later stops only the exports that would hold it', async () => {
  const { api } = await newApi();
  const folder = folderSaying(`Use ${TOKEN}.`);
  await expect(exported(api, folder, { background: 'history' })).rejects.toThrow(/GitHub token.*the dialogue/);
  expect(readInstruction(await exported(api, folder))).not.toContain(TOKEN);
});

test('a run says when the dialogue holds an answer, or is not whole', async () => {
  const { api } = await newApi();
  const dialogue = [{ omitted: 3 }, { request: 2, role: 'agent', text: 'The best seed is 73519.' }];
  const check = { kind: 'value', path: 'config.json', at: 'seed', equals: 73_519 };
  const files = {
    'private/provenance.json': JSON.stringify({ dialogue }),
    'private/rubric.yaml': rubricOf({ best: check }).replace('constraint', 'correctness'),
  };
  const order = { tasks: [{ task: taskFolder({ files }) }], setups: ['nothing'], rounds: 1 };
  const warned = async (background) => (await api.rollouts.run({ ...order, background })).warnings.join();
  expect(await warned('history')).toMatch(/lacks 3 of 4 messages.*answer to item best stands in its dialogue/);
  expect(await warned('both')).not.toContain('dialogue');
});

test('Harbor’s trials come back in their arm, for the version whose dialogue they had', async () => {
  const { api } = await newApi();
  const { id } = await api.tasks.importFolder({ folder: folderSaying('One.') });
  await api.tasks.importFolder({ folder: folderSaying('Another.') });
  const { name } = await exported(api, id, { background: 'history' });
  const job = newPath('job');
  writeFiles(newTrialFolder(job, name), { 'result.json': JSON.stringify(resultOf(`cutpoint/${name}`)) });
  const { trials } = await api.harbor.import({ job });
  expect(trials).toMatchObject([{ rollout: { task: id, history: true, withheld: false } }]);
});

test('a suite does not move to another dialogue than its agents had', async () => {
  const { api } = await newApi();
  const folder = folderSaying('One.');
  await runCommand(api, folder, 'true', { background: 'history', suite: 'kept' });
  fs.cpSync(folderSaying('Another.'), folder, { recursive: true });
  await runCommand(api, folder, 'true');
  await expect(api.rollouts.regrade({ target: 'kept', latest: true })).rejects.toThrow('changes the dialogue');
});
