import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readLog } from '../../src-main/features/sessions/read';
import { CodexLog, idAt } from '../support/codex-log.js';
import { folderWith } from '../support/files.js';
import { asked, asLines, changesOf, eventsOf, noticed, readSaved, zstdFrame } from '../support/session-views.js';

const read = (log) => readLog(log.save());
const started = (options) => new CodexLog(options).request('One');
const added = (name) => ({ [`/work/project/${name}`]: { type: 'add', content: 'x\n' } });
const PATCH =
  '*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def f():\n-old\n+new\n*** Delete File: c.py\n*** End Patch';

describe('requests', () => {
  test.each([true, false])('each counts once, and injected text never (legacy: %s)', async (legacy) => {
    const log = new CodexLog({ legacy }).toModel('user', '<environment_context>x</environment_context>');
    log.request('Go on').request('And this', { midTurn: true }).reply('Done');
    log.record('compacted', {
      message: 'So far',
      replacement_history: [{ type: 'message', role: 'user', content: 'Go on' }],
    });
    const session = await read(log.request('Go on').reply('Done'));
    expect(session.requests.map(({ text, midTurn }) => [text, midTurn])).toEqual([
      ['Go on', false],
      ['And this', true],
      ['Go on', false],
    ]);
    expect([session.entries.filter(({ kind }) => kind === 'reply').length, session.notices]).toEqual([2, []]);
  });

  test('a log with no request events has them as they went to the model', async () => {
    const log = new CodexLog().toModel('user', '# AGENTS.md instructions for /work').toModel('user', 'One');
    expect(asked(await read(log.toModel('assistant', 'Done').toModel('user', 'Two')))).toEqual(['One', 'Two']);
  });

  test('a log that yields none says so', async () => {
    const session = await read(new CodexLog().event('user_spoke', { words: 'One' }));
    expect(session.notices).toMatchObject([
      { kind: 'not-understood' },
      { message: expect.stringContaining('No request') },
    ]);
  });
});

describe('forks and rewinds', () => {
  function parentAndCopy() {
    const parent = started({ legacy: true })
      .event('patch_apply_end', { changes: added('a'), success: true })
      .reply('Done');
    const fork = new CodexLog({ legacy: true, start: parent.now + 5000, meta: { forked_from_id: parent.id } });
    for (const { type, payload } of parent.rows) fork.record(type, payload);
    return { parent, fork: fork.request('Two').reply('Done') };
  }

  test.each([true, false])('a copied history counts once, as inherited (parent at hand: %s)', async (atHand) => {
    const home = folderWith();
    const { parent, fork } = parentAndCopy();
    if (atHand) parent.save(home);
    const session = await readLog(fork.save(home));
    expect(session.nativeId).toBe(fork.id);
    expect(session.requests).toMatchObject([
      { text: 'One', inherited: true },
      { text: 'Two', inherited: false },
    ]);
    expect(changesOf(session)).toHaveLength(1);
  });

  test('so does one in a file that joins parent and fork', async () => {
    const { parent, fork } = parentAndCopy();
    expect(asked(await readSaved(parent.text() + fork.text()))).toEqual(['One', 'Two']);
  });

  test('a fork that points to its parent gets it up to the fork, packed or not', async () => {
    const home = folderWith();
    const parent = started().reply('Done');
    const history_base = { thread_id: parent.id, end_ordinal_exclusive: parent.ordinal };
    const fork = new CodexLog({
      start: parent.now,
      ordinal: parent.ordinal,
      meta: { forked_from_id: parent.id, history_base },
    });
    const log = fork.request('Two').save(home);
    const orphan = await readLog(log);
    expect([asked(orphan), orphan.notices[0].kind, orphan.events[0].gap]).toEqual([['Two'], 'missing', true]);

    const base = parent.request('Only in the parent').save(home);
    expect(asked(await readLog(log))).toEqual(['One', 'Two']);
    fs.writeFileSync(`${base}.zst`, zstdFrame(parent.text()));
    fs.rmSync(base);
    expect(asked(await readLog(log))).toEqual(['One', 'Two']);
  });

  test('a rewind keeps the changes of what it abandons, from either of its files', async () => {
    const home = folderWith();
    const first = started().reply('Done');
    const history_base = { thread_id: first.id, end_ordinal_exclusive: first.ordinal };
    first.request('Two').changed(added('stays')).reply('Done');
    const second = new CodexLog({ id: first.id, start: first.now, meta: { history_base } }).request('Three');
    for (const log of [first.save(home), second.save(home, idAt(second.start))]) {
      const session = await readLog(log);
      expect(session.requests).toMatchObject([{ abandoned: false }, { abandoned: true }, { parent: 1 }]);
      expect(session.events).toMatchObject([{ kind: 'write' }]);
    }
  });

  test('an older rewind is an event', async () => {
    const log = started({ legacy: true })
      .reply('A')
      .request('Two')
      .reply('B')
      .event('thread_rolled_back', { num_turns: 1 });
    expect((await read(log.request('Three'))).requests.map(({ parent }) => parent)).toEqual([0, 1, 1]);
  });
});

test("a sub-agent's changes come from its own rollout, and are a gap without it", async () => {
  const home = folderWith();
  const parent = started();
  const child = new CodexLog({
    start: parent.now,
    meta: { thread_source: 'subagent', subagent_history_start_ordinal: 2 },
  });
  child.changed(added('inherited')).request('Write it').changed(added('own'));
  const log = parent.item('SubAgentActivity', { agent_thread_id: child.id, kind: 'started' }).save(home);
  expect((await readLog(log)).events).toMatchObject([{ kind: 'barrier', gap: true, end: Infinity }]);
  await expect(readLog(child.save(home))).rejects.toThrow("a sub-agent's log");
  const session = await readLog(log);
  expect([asked(session), session.events]).toMatchObject([['One'], [{ path: '/work/project/own' }]]);
});

describe('patches', () => {
  const script = 'await tools.apply_patch(["*** Begin", "Patch"].join(" "))';

  test('one inside a script is taken from its record', async () => {
    const changes = { 'a.py': { type: 'update', unified_diff: '@@ -2 +2 @@\n-a\r\n+b\r\n' } };
    const { events } = await read(
      started().call('exec', script).changed(changes, { id: 'inner' }).output('Script completed'),
    );
    expect(events).toMatchObject([
      { edit: { form: 'exact-diff', hunks: [{ at: { before: 1, after: 1 }, lines: ['-a\r\n', '+b\r\n'] }] } },
    ]);
  });

  test('with no record it is flagged', async () => {
    const session = await read(started().call('exec', script).output('Script completed'));
    expect(noticed(session)).toEqual({ 'A patch inside a script could not be recovered': 1 });
    expect(session.events).toMatchObject([{ kind: 'barrier', gap: true }]);
  });

  test.each([
    ['as a tool', 'apply_patch', PATCH],
    ['through the shell', 'shell', { command: ['apply_patch', PATCH] }],
    ['as a heredoc', 'shell_command', { command: `apply_patch <<'EOF'\n${PATCH}\nEOF` }],
  ])('an older one is read from its text: %s', async (_, name, input) => {
    const output = JSON.stringify({ output: 'Success. Updated the following files:\n', metadata: { exit_code: 0 } });
    expect((await read(started({ legacy: true }).call(name, input).output(output))).events).toMatchObject([
      { kind: 'edit', edit: { form: 'loose-diff', hunks: [{ below: 'def f():', lines: ['-old\n', '+new\n'] }] } },
      { kind: 'move', to: '/work/project/b.py' },
      { kind: 'delete', path: '/work/project/c.py' },
    ]);
  });

  test('one that did not match changes nothing; one that failed while writing may have', async () => {
    const log = started().call('apply_patch', PATCH).output('apply_patch verification failed: no match');
    log.call('apply_patch', PATCH).changed(added('half'), { status: 'failed' }).output('failed');
    expect((await read(log)).events).toMatchObject([{ kind: 'barrier', paths: ['/work/project/half'] }]);
  });
});

describe('commands', () => {
  test('one that is logged turns later spans them', async () => {
    const log = started().call('exec_command', { cmd: 'train' }).output('Process running with session ID 7\nOutput:\n');
    const session = await read(log.reply('Running').request('Two').ran('train', { exitCode: 2 }));
    const [{ start, end, exitCode }] = session.events;
    expect([start < session.requests[1].time, end > session.requests[1].time, exitCode]).toEqual([true, true, 2]);
  });

  test('older ones are read from their output, and end when a later call sees them exit', async () => {
    const log = started({ legacy: true })
      .call('shell_command', { command: 'ls', workdir: 'src' })
      .output('Exit code: 0\nWall time: 0 seconds\nOutput:\na.py\n')
      .call('exec_command', { cmd: 'forever' })
      .output('Process running with session ID 6\nOutput:\n')
      .call('exec_command', { cmd: 'slow' })
      .output('Process running with session ID 7\nOutput:\n')
      .call('write_stdin', { session_id: 7 })
      .output('Process exited with code 1\nOutput:\n');
    expect((await read(log)).events).toMatchObject([
      { text: 'ls', cwd: '/work/project/src', exitCode: 0, output: 'a.py\n' },
      { text: 'forever', end: Infinity },
      { text: 'slow', end: log.now, exitCode: 1 },
    ]);
  });

  test('a declined one did not run, and cut output is no evidence', async () => {
    const log = started().ran('rm -r .', { status: 'declined' }).ran('cat big', { output: 'a…90 tokens truncated…z' });
    expect((await read(log)).events).toMatchObject([{ text: 'cat big', output: undefined }]);
  });
});

test('a Windows rollout gives its paths in one spelling, and its commit', async () => {
  const log = started({ cwd: 'd:\\my study', meta: { git: { commit_hash: 'abc', branch: 'main' } } });
  log.ran('dir', { cwd: 'file:///D:/my%20study/src' }).changed({ 'D:\\my study\\a.py': { type: 'add', content: '' } });
  const session = await readSaved(asLines(log.rows).replaceAll('\n', '\r\n'));
  expect(session.root).toBe('D:/my study');
  expect(eventsOf(session, 'head', 'command', 'write')).toMatchObject([
    { commit: 'abc', branch: 'main' },
    { cwd: 'D:/my study/src' },
    { path: 'D:/my study/a.py' },
  ]);
});

test.each([
  ['C:\\study', 'Copy-Item old.py a.py', [{ gap: true }]],
  ['C:\\study', ['powershell.exe', '-Command', 'cd src; cp old.py a.py'], [{ gap: true }]],
  ['C:\\study', 'Start-Process python train.py', [{ gap: true, end: Infinity }]],
  ['C:\\study', 'npm start; Get-Content copy.txt', []],
  ['/study', 'cp old.py a.py', []],
])('in %s, %j leaves the gaps %j', async (cwd, command, gaps) => {
  const log = started({ cwd, legacy: true }).call('shell', { command }).output('Exit code: 0\nOutput:\n');
  expect(eventsOf(await read(log), 'barrier')).toMatchObject(gaps);
});
