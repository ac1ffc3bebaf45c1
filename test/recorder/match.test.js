import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';
import { LOOK_MS, Recording, runningOut } from './recording.js';

const T = Date.now() + 3_600_000;
const state = (text) => ({ f: text });

describe.each(['claude-code', 'codex', 'gemini-cli'])('%s', (agent) => {
  const start = () => new Recording({ agent, files: state('1') });

  test('the same words twice get a snapshot each', () => {
    const one = start().ask('yes').write(state('2')).ask('yes').write(state('3'));
    expect(one.states()).toEqual({ 1: state('1'), 2: state('2') });
  });

  test('a request is matched by what the hook saw, which an editor may have wrapped', () => {
    const wrapped = '<ide_selection>x</ide_selection>Fix this';
    const one = start().ask(wrapped);
    expect(one.cuts(one.session({}, [{ ...one.requests[0], text: 'Fix this', wrapped }]))).toHaveLength(1);
  });

  test('a request whose hook did not run borrows from neither neighbour', () => {
    const one = start().ask('yes');
    one.requests.push({ text: 'yes', time: (one.time += 1000) });
    expect(one.write(state('3')).ask('yes').states()).toEqual({ 1: state('1'), 3: state('3') });
  });

  test('a hook that timed out costs its own cut and no other', () => {
    const one = start().ask('yes', { start: T, now: runningOut(T, 0) });
    expect(
      one
        .write(state('2'))
        .ask('yes', { start: T + 2000 })
        .states(),
    ).toEqual({ 2: state('2') });
  });

  test('a blocked prompt with the same words, before or after, is passed over', () => {
    const one = start()
      .hook('yes', T)
      .write(state('2'))
      .ask('yes', { start: T + 1000 });
    expect(
      one
        .write(state('3'))
        .hook('yes', T + 2000)
        .states(),
    ).toEqual({ 1: state('2') });
  });

  test('a blocked prompt does not stand in for a hook that failed', () => {
    const one = start().hook('yes', T).write(state('2'));
    one.ask('yes', { start: T + 1000, now: runningOut(T + 1000, 0) });
    expect(
      one
        .write(state('3'))
        .hook('yes', T + 2000)
        .states(),
    ).toEqual({});
  });

  test('a blocked prompt does not stand in for a damaged mark', () => {
    const one = start()
      .hook('yes', T)
      .ask('yes', { start: T + 1000 })
      .hook('yes', T + 2000);
    const sessions = path.join(one.library, 'recorder/sessions');
    const own = fs.readdirSync(sessions, { recursive: true }).find((name) => name.includes(`${T + 1000}-`));
    fs.writeFileSync(path.join(sessions, own), '');
    expect(one.states()).toEqual({});
  });

  test.each([
    ['other words', {}, (request) => ({ ...request, text: 'no' })],
    ['another session', { nativeId: 'two' }],
    ['another folder', { root: '/somewhere/else' }],
    ['an agent with no hook', { format: 'pi' }],
    ['a log whose times jump', { timesReliable: false }],
    ['a request long before', {}, (request) => ({ ...request, time: request.time - 9000 })],
    ['a request long after', {}, (request) => ({ ...request, time: request.time + 9000 })],
  ])('nothing is recorded for %s', (_, fields, change = (request) => request) => {
    const one = start().ask('yes');
    expect(one.cuts()).toHaveLength(1);
    expect(one.cuts(one.session(fields, one.requests.map(change)))).toEqual([]);
  });

  test.each([
    ['a reply', { entries: [{ kind: 'reply', time: T + 20 }] }],
    ['a write', { events: [{ kind: 'write', start: T + 20, end: T + 21 }] }],
  ])('a snapshot that the agent did not wait for, by %s, does not count', (_, fields) => {
    const one = start().ask('yes', { start: T });
    expect(one.cuts(one.session(fields))).toEqual([]);
  });

  test('a job left running bars only a request typed in mid-turn', () => {
    const one = start().ask('yes', { start: T });
    const events = [{ kind: 'command', start: T - 5000, end: Infinity }];
    const midTurn = [{ ...one.requests[0], midTurn: true }];
    expect(one.cuts(one.session({ events }))).toHaveLength(1);
    expect(one.cuts(one.session({ events }, midTurn))).toEqual([]);
    expect(one.cuts(one.session({}, midTurn))).toHaveLength(1);
    expect(one.cuts(one.session({}, [{ ...midTurn[0], earliest: T - 60_000 }]))).toEqual([]);
  });

  test('the whole project is recorded after the agent has moved into a folder of it', () => {
    const one = start().write({ 'sub/g': 'g' }).ask();
    expect(one.ask('Again.', { cwd: one.at('sub') }).latest()).toEqual({ f: '1', 'sub/g': 'g' });
  });

  test("a snapshot of a folder inside the session's is not the project", () => {
    const one = start().write({ 'sub/g': 'g' });
    expect(one.ask('Go.', { cwd: one.at('sub') }).cuts()).toEqual([]);
  });

  test("a snapshot of a folder above the session's gives its part", () => {
    const one = start().write({ 'sub/g': 'g' }).ask();
    expect(one.states(one.session({ root: one.at('sub') }))).toEqual({ 1: { g: 'g' } });
  });

  test("a sub-agent's prompt is not recorded", () => {
    const one = start().ask('yes', { agent_id: 'helper' });
    expect([one.cuts(), one.faults()]).toEqual([[], []]);
  });
});

test('a request that Codex logged while the hook was still looking is not recorded', () => {
  const one = new Recording({ agent: 'codex', files: state('1') }).hook('yes', T);
  expect(one.cuts(one.session({}, [{ text: 'yes', time: T + LOOK_MS / 2 }]))).toEqual([]);
});

test("Claude Code's own word for the project folder counts, and only for Claude Code", () => {
  const [claude, codex] = ['claude-code', 'codex'].map(
    (agent) => new Recording({ agent, files: { f: '1', 'sub/g': 'g' } }),
  );
  claude.ask('Go.', { cwd: claude.at('sub'), env: { CLAUDE_PROJECT_DIR: claude.root } });
  codex.ask('Go.', { env: { CLAUDE_PROJECT_DIR: folderWith() } });
  for (const one of [claude, codex]) expect(one.latest()).toEqual({ f: '1', 'sub/g': 'g' });
});

test.each([
  ['/deploy  staging\n', { text: '/deploy staging' }],
  ['Deploy to staging', { text: '/deploy staging', expansion: 'Deploy to staging' }],
  ['<ide_opened_file>a.py</ide_opened_file>\nFix it', { text: 'Fix it' }],
  ['See @a.py\n--- Content from referenced files ---\nprint(1)\n--- End of content ---', { text: 'See @a.py' }],
  ['one\r\ntwo', { text: 'one\ntwo' }],
  ['', { text: '' }],
])('the prompt %j is recognised in the log', (prompt, logged) => {
  const one = new Recording({ files: state('1') }).hook(prompt, T);
  expect(one.states(one.session({}, [{ ...logged, time: T - 10 }]))).toEqual({ 1: state('1') });
});

test('a slash command, which Claude Code logs after the hook, gets its own snapshot each time', async () => {
  const one = new Recording({ files: state('1') });
  const log = new ClaudeLog({ cwd: one.root, id: one.id });
  const command = '<command-message>go</command-message>\n<command-name>/go</command-name>';
  for (const at of [T, T + 2000]) {
    one.hook('/go', at - 100).write(state(`after ${at - T}`));
    log.user(command, { at }).user('Go on.', { at, isMeta: true }).reply('Done.');
  }
  expect(one.states(await readLog(log.save()))).toEqual({ 1: state('1'), 2: state('after 0') });
});

test("a notification's snapshot is not a request's, in a log as Claude Code writes it", async () => {
  const one = new Recording({ files: state('1') });
  const log = new ClaudeLog({ cwd: one.root, id: one.id });
  log
    .request('yes', { at: T })
    .reply('Started.', { at: T + 500 })
    .notification('job', { at: T + 1000 });
  log.request('yes', { at: T + 2000 }).reply('Done.');
  one
    .hook('yes', T + 10)
    .write(state('2'))
    .hook('<task-notification>', T + 1010);
  one.write(state('3')).hook('yes', T + 2010);
  expect(one.states(await readLog(log.save()))).toEqual({ 1: state('1'), 2: state('3') });
});

describe('a fork', () => {
  const forkOf = (parent, own) =>
    own.session({}, [...parent.requests.map((request) => ({ ...request, inherited: true })), ...own.requests]);
  const branch = ({ root, library, agent }) => new Recording({ root, library, agent, id: 'fork' });

  test("of Claude Code finds its parent's snapshots", () => {
    const parent = new Recording({ files: state('1') }).ask('yes', { start: T });
    const own = branch(parent)
      .write(state('2'))
      .ask('yes', { start: T + 1000 });
    expect(own.states(forkOf(parent, own))).toEqual({ 1: state('1'), 2: state('2') });
  });

  test("takes no other session's snapshot in which anything had changed since the request", () => {
    const other = new Recording({ files: state('1') });
    const changed = Math.floor(fs.statSync(other.at('f')).ctimeMs);
    other.hook('yes', changed + 1000);
    const own = branch(other);
    const askedAt = (time) => own.cuts(own.session({}, [{ text: 'yes', time, inherited: true }]));
    expect([askedAt(changed - 1000).length, askedAt(changed + 990).length]).toEqual([0, 1]);
  });

  test('of Codex, whose hook comes before the log, has only its own', () => {
    const parent = new Recording({ agent: 'codex', files: state('1') }).ask('yes', { start: T });
    const own = branch(parent)
      .write(state('2'))
      .ask('yes', { start: T + 1000 });
    expect(own.states(forkOf(parent, own))).toEqual({ 2: state('2') });
  });
});

test('looking into a library that does not exist makes nothing', () => {
  const one = new Recording();
  expect(one.cuts(one.session({}, [{ text: 'yes', time: T, inherited: true }]))).toEqual([]);
  expect(fs.existsSync(one.library)).toBe(false);
});
