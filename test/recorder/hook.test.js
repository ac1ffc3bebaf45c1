// The built hook, run by the command that `record install` writes.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOOK_AGENTS } from '../../src-main/features/recorder/agents/agents';
import { formatHookCommand, parseHookCommand } from '../../src-main/features/recorder/agents/hook-command';
import { hashBytes } from '../../src-main/features/recorder/store/snapshot-store';
import { newUser } from '../support/cli.js';
import { folderWith, writeFiles } from '../support/files.js';
import { Recording } from './recording.js';

const QUIET = { status: 0, output: '' };
const DOCUMENTED = {
  'claude-code': { hook_event_name: 'UserPromptSubmit', prompt_id: 'p-1', permission_mode: 'default' },
  codex: {
    hook_event_name: 'UserPromptSubmit',
    turn_id: 't-1',
    model: 'm',
    permission_mode: 'default',
    transcript_path: null,
  },
  'gemini-cli': { hook_event_name: 'BeforeAgent', timestamp: '2026-01-05T10:00:00.000Z' },
};

/** With `keepOpen`, standard input is not closed until the hook has ended. */
function run([program, ...args], input, { keepOpen = false, env } = {}) {
  const child = spawn(program, args, { env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  child.stdin.on('error', () => undefined)[keepOpen ? 'write' : 'end'](input);
  return new Promise((resolve) => child.on('close', (status) => resolve({ status, output })));
}

async function installed(agent = 'codex') {
  const user = newUser();
  const [{ file }] = await user.json('record', 'install', '--agent', agent);
  const { event } = HOOK_AGENTS.find(({ id }) => id === agent);
  const { command } = JSON.parse(fs.readFileSync(file, 'utf8')).hooks[event][0].hooks[0];
  const one = new Recording({ agent, library: user.library, files: { f: '1' } });
  const parts = parseHookCommand(command);
  const inputOf = (fields) =>
    JSON.stringify({
      session_id: one.id,
      transcript_path: '/log.jsonl',
      cwd: one.root,
      prompt: 'yes',
      ...DOCUMENTED[agent],
      ...fields,
    });
  return {
    user,
    one,
    parts,
    inputOf,
    guarded: ['sh', '-c', command],
    bare: [parts.node, parts.script, agent, parts.library],
  };
}

/** Logs a request right beside each of the session's snapshots, however long the hook took to start. */
function askedAtEachMark(one) {
  const folder = path.join(one.library, 'recorder/sessions', hashBytes(`${one.agent}\n${one.id}`).slice(0, 32));
  const marks = fs.readdirSync(folder).map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')));
  const timeOf = ({ start, snapshot }) => (one.agent === 'claude-code' ? start : snapshot.end);
  return one.session(
    {},
    marks.map((mark) => ({ text: 'yes', time: timeOf(mark) })),
  );
}

test.each(Object.keys(DOCUMENTED))('the documented input of %s is recorded in silence', async (agent) => {
  const { user, one, inputOf, guarded } = await installed(agent);
  expect(await run(guarded, inputOf())).toEqual(QUIET);
  one.write({ f: '2' });
  expect(await run(guarded, `\ufeff${inputOf()}\r\n`, { env: { NODE_OPTIONS: '--no-such-option' } })).toEqual(QUIET);
  expect(one.states(askedAtEachMark(one))).toEqual({ 1: { f: '1' }, 2: { f: '2' } });
  expect((await user.json('record', 'status')).projects).toMatchObject([
    { root: one.root, snapshots: 2, unrecorded: 0 },
  ]);
  expect(fs.readdirSync(user.library)).toEqual(['recorder']);
});

test('bad input is logged for status to show, and the agent hears nothing of it', async () => {
  const { user, inputOf, bare } = await installed();
  const cases = [
    ['', 'not a JSON object'],
    ['{"session_id": ', 'not a JSON object'],
    ['null', 'not a JSON object'],
    [inputOf({ session_id: 7 }), 'no session_id'],
    [inputOf({ prompt: undefined }), 'no prompt'],
    [inputOf({ cwd: 'relative' }), 'not a full path'],
    [inputOf({ cwd: path.join(folderWith(), 'gone') }), 'does not exist'],
  ];
  for (const [input] of cases) expect(await run(bare, input)).toEqual(QUIET);
  const { faults, snapshots } = await user.json('record', 'status');
  expect(faults.map(({ message }) => message).reverse()).toEqual(
    cases.map(([, text]) => expect.stringContaining(text)),
  );
  expect(snapshots).toBe(0);
  expect((await user.run('record', 'status')).stdout).toMatch(/recent faults[^]*gone does not exist/);
});

test('a library that cannot be written, or a Cutpoint that was removed, does not disturb the agent', async () => {
  const { parts, inputOf, bare } = await installed();
  expect(await run([...bare.slice(0, -1), path.join(folderWith({ file: '' }), 'file')], inputOf())).toEqual(QUIET);
  for (const gone of [{ script: '/no/such/hook.js' }, { node: '/no/such/node' }]) {
    expect(await run(['sh', '-c', formatHookCommand({ ...parts, ...gone })], inputOf())).toEqual(QUIET);
  }
});

describe.concurrent('the hook ends by itself', () => {
  test('on a whole input that is never closed, with a snapshot', async ({ expect }) => {
    const { one, inputOf, bare } = await installed();
    expect(await run(bare, inputOf({ padding: '}'.repeat(1 << 20) }), { keepOpen: true })).toEqual(QUIET);
    expect(one.states(askedAtEachMark(one))).toEqual({ 1: { f: '1' } });
  });

  test('on an input that never comes whole', async ({ expect }) => {
    const { one, bare } = await installed();
    expect(await run(bare, '{"session_id":', { keepOpen: true })).toEqual(QUIET);
    expect(one.faults()).toEqual([expect.stringContaining('did not arrive whole')]);
  });

  test('on a read that hangs, and records nothing when that returns', async ({ expect }) => {
    const { user, one, inputOf, guarded } = await installed();
    // Opening a pipe with no writer blocks inside the system, as a dead disk does.
    const pipe = path.join(user.library, 'recorder/epoch');
    fs.mkdirSync(path.dirname(pipe), { recursive: true });
    execFileSync('mkfifo', [pipe]);
    expect(await run(guarded, inputOf())).toEqual(QUIET);
    await fs.promises.writeFile(pipe, '');
    await expect.poll(one.faults, { timeout: 60_000 }).toEqual([expect.stringContaining('over 10 s')]);
    expect((await user.json('record', 'status')).projects).toMatchObject([{ snapshots: 0, unrecorded: 1 }]);
  });
});

test('hooks of several sessions run beside each other and beside pruning', async () => {
  const { user, one, inputOf, guarded } = await installed();
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`d${n % 7}/f${n}`, `${n}`]));
  writeFiles(one.root, files);
  await run(guarded, inputOf({ session_id: 'pruned' }));
  const sessions = ['a', 'b', 'c'].map((id) => new Recording({ ...one, id }));
  const prompting = sessions.map(async ({ id }) => {
    for (let round = 0; round < 4; round++) await run(guarded, inputOf({ session_id: id }));
  });
  const [pruned] = await Promise.all([user.json('record', 'prune', '--session', 'pruned'), ...prompting]);
  expect(pruned).toMatchObject({ sessions: 1, snapshots: 1 });
  for (const session of sessions) {
    expect(Object.values(session.states(askedAtEachMark(session)))).toEqual(Array(4).fill({ ...files, f: '1' }));
  }
});

test('the commands show their changes, and refuse bad input with status 2', async () => {
  const user = newUser({ home: folderWith({ '.gemini/settings.json': '{' }) });
  const planned = await user.run('record', 'install', '--agent', 'claude', '--dry-run');
  expect(planned.stdout).toMatch(/would put the hook in .*settings\.json[^]*\+ +"UserPromptSubmit"/);
  for (const [args, message] of [
    [['install'], 'settings.json is not valid settings'],
    [['uninstall', '--agent', 'other'], 'must be one of'],
    [['prune', '--older-than', 'soon'], 'whole number'],
  ]) {
    expect(await user.run('record', ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect((await user.run('record', 'status')).stderr).toMatch(/Gemini CLI: .*not valid settings[^]*record install/);
  expect(fs.readdirSync(user.home)).toEqual(['.gemini']);
});
