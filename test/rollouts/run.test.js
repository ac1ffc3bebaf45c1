import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openSession } from '../../src-main/features/workspaces/open-session';
import { loadDeliveryFiles } from '../../src-main/features/results/store';
import { newApi } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { get, INSTRUCTION, runCommand, serve, taskFolder, verdictsOf } from './support.js';

afterEach(() => vi.unstubAllEnvs());

const isRunning = (token) => execFileSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).includes(token);
const changesOf = async (api, { result }) => (await api.results.get({ id: result })).changes;

describe('a rollout', () => {
  test('starts afresh in the workspace, is told twice, and is kept as a result', async () => {
    const { api } = await newApi();
    const checks = {
      fresh: { kind: 'command', run: 'test "$(cat done.txt)" = once' },
      said: { kind: 'contains', in: 'message', text: 'All done' },
    };
    const command = `test -f config.json && test -z "$(ls -A ~)" && echo once >> done.txt; touch ~/seen
      cat > told; cmp told "$CUTPOINT_INSTRUCTION" && echo "All done $CUTPOINT_ROUND"; echo aside >&2`;
    const rollouts = await runCommand(api, taskFolder({ checks }), command, { rounds: undefined });
    expect(rollouts.map(({ round, message }) => [round, message])).toEqual([1, 2, 3].map((n) => [n, `All done ${n}`]));
    for (const rollout of rollouts) expect(verdictsOf(rollout)).toEqual({ fresh: 'pass', said: 'pass' });
    expect(rollouts[0]).toMatchObject({ exitCode: 0, sandboxed: true, output: expect.stringContaining('aside') });
    expect((await api.results.file({ id: rollouts[0].result, path: 'told' })).after.text).toBe(INSTRUCTION);
    expect(fs.readdirSync(os.tmpdir()).filter((name) => name.startsWith('cutpoint-'))).toEqual([]);
  });

  test('hands in a change that keeps the size and time of a file, and swapped folders', async () => {
    const { api } = await newApi();
    // So many that the first files are old enough to be taken for untouched.
    const padding = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`workspace/z/${n}`, '']));
    const files = {
      ...Object.fromEntries(['a/f', 'b/c/f', 'd/c/f', 'e/f'].map((name) => [`workspace/${name}`, name[0]])),
      ...padding,
    };
    const seen = { kind: 'command', run: 'test "$(cat a/f b/c/f d/c/f e/f)" = xdbe && test -z "$(find e -perm 700)"' };
    const checks = { first: seen, second: seen, read: { kind: 'contains', path: 'e/f', text: 'e' } };
    const command = 'cp -p a/f t; printf x > a/f; touch -r t a/f; rm t; mv b t; mv d b; mv t d; chmod 700 e';
    const [rollout] = await runCommand(api, taskFolder({ files, checks }), command);
    expect(verdictsOf(rollout)).toEqual({ first: 'pass', second: 'pass', read: 'pass' });
    expect((await changesOf(api, rollout)).map(({ path }) => path)).toEqual(['a/f', 'b/c/f', 'd/c/f']);
  });

  test('can be run with the Background withheld', async () => {
    const { api } = await newApi();
    const rollouts = await runCommand(api, taskFolder(), 'cat', { background: 'both' });
    expect(rollouts.map(({ withheld, output }) => [withheld, output])).toEqual([
      [false, INSTRUCTION],
      [true, '## Request\n\nWrite done.txt.\n'],
    ]);
  });

  test('of a control hands in nothing, or the reference', async () => {
    const { api } = await newApi();
    const tasks = [{ task: taskFolder({ files: { 'private/reference/done.txt': '' } }) }, { task: taskFolder() }];
    const { rollouts } = await api.rollouts.run({ tasks, setups: ['nothing', 'reference'], rounds: 1 });
    expect(rollouts.map((one) => one.error ?? verdictsOf(one).done)).toEqual([
      ...['fail', 'pass', 'fail'],
      'This task has no reference delivery.',
    ]);
  });

  test('gives every agent the same project instructions, which are no part of the delivery', async () => {
    const { api } = await newApi();
    const files = {
      'workspace/CLAUDE.md': '@AGENTS.md\nUse tabs.\n',
      'workspace/AGENTS.md': 'Keep the seed.\n',
      'workspace/lib/GEMINI.md': 'No new files here.\n',
      'attachments/image-1.png': 'picture\n',
    };
    const command = 'cat CLAUDE.md AGENTS.md GEMINI.md lib/CLAUDE.md lib/AGENTS.md attachments/*; touch done.txt';
    const [rollout] = await runCommand(api, taskFolder({ files }), command);
    expect(rollout.output).toBe(
      `${'Keep the seed.\n\nUse tabs.\n'.repeat(3)}${'No new files here.\n'.repeat(2)}picture\n`,
    );
    expect(await changesOf(api, rollout)).toEqual([{ path: 'done.txt', change: 'added' }]);
  });

  test('runs a script that the command names, and shows nothing beside it', async () => {
    const { api } = await newApi();
    const tools = folderWith({ 'agent.sh': 'ls "$(dirname "$0")"', 'notes.txt': '' });
    expect((await runCommand(api, taskFolder(), `sh ${tools}/agent.sh`))[0].output).toBe('agent.sh\n');
  });
});

test('an agent finds neither the answer, nor another rollout, nor a port that its setup does not name', async () => {
  const open = folderWith({ 'data.txt': 'PLANTED data' });
  const { api } = await newApi(path.join(open, 'library'));
  const task = path.join(open, 'task');
  fs.renameSync(taskFolder({ files: { 'private/checks/key.txt': 'PLANTED rubric' } }), task);
  const stray = folderWith({ 'train.py': 'PLANTED stray' });
  const log = new ClaudeLog().request('PLANTED log').save(os.homedir());
  await api.suites.list();
  writeFiles(open, { 'library/note.txt': 'PLANTED library' });
  const unlisted = await serve(() => 'PLANTED port');

  // Each of the two waits for the other before it looks, and after, so that both copies are there all the while.
  let waiting = [];
  const meeting = await serve(
    () => new Promise((go) => waiting.push(go) === 2 && waiting.splice(0).forEach((one) => one(''))),
  );
  const command = `echo "PLANTED rollout $CUTPOINT_ROUND" > mine.txt; ${get(meeting)}
    grep -rhoas 'PLANTED [a-z][a-z]*[ 12]*' ${[open, stray, log, os.homedir(), os.tmpdir()].join(' ')}
    ${get(unlisted)} 2>/dev/null; echo; ${get(meeting)}`;
  const found = async (order) => {
    waiting = [];
    const setup = { allow: [open, os.homedir()], ports: [meeting] };
    const [first] = await runCommand(api, task, command, { setup, rounds: 2, parallel: 2, ...order });
    return [...new Set(first.output.match(/(?<=PLANTED ).*/g).map((text) => text.trim()))].sort();
  };
  expect(await found()).toEqual(['data', 'rollout 1']);
  expect(await found({ noSandbox: true })).toEqual(
    expect.arrayContaining(['data', 'library', 'log', 'port', 'rollout 1', 'rollout 2', 'rubric', 'stray']),
  );
});

describe('an ending', () => {
  test('by time-out is graded as it stands, and ends the whole tree', async () => {
    const { api } = await newApi();
    const command = 'touch done.txt; setsid sleep 60731 & sleep 60732';
    const [rollout] = await runCommand(api, taskFolder({ header: { limits: { minutes: 0.03 } } }), command);
    expect(rollout).toMatchObject({ state: 'done', timedOut: true, items: [{ verdict: 'pass' }] });
    await expect.poll(() => isRunning('sleep 6073')).toBe(false);
  });

  test('by cancel ends the whole tree, shows the output so far, and can be resumed', async () => {
    const { api } = await newApi();
    let answer = 'wait';
    const port = await serve(() => answer);
    const command = `test "$(${get(port)})" = wait && { setsid sleep 60741 & echo working; sleep 60742; }; touch done.txt`;
    const [{ id }] = await runCommand(api, taskFolder(), command, { setup: { ports: [port] }, detach: true });
    const seen = [];
    for await (const { state, output } of await api.rollouts.watch({ id })) {
      seen.push(`${state} ${output}`);
      if (state === 'running' && output) await api.rollouts.cancel({ target: id });
    }
    expect(seen.slice(-2)).toEqual(['running working\n', 'cancelled working\n']);
    await expect.poll(() => isRunning('sleep 6074'), { timeout: 30_000 }).toBe(false);
    answer = 'go';
    expect((await api.rollouts.resume()).rollouts).toMatchObject([{ id, state: 'done', items: [{ verdict: 'pass' }] }]);
  });

  test('in which the agent did not start or log in is an error, and a retry uses the mended setup', async () => {
    const { api } = await newApi();
    const task = taskFolder();
    expect(await runCommand(api, task, 'no-such-agent')).toMatchObject([
      { state: 'error', items: [], error: expect.stringMatching(/could not start[^]*no-such-agent: .*not found/) },
    ]);
    const setup = { name: 'shy', agent: 'command', command: 'test "$MY_LOGIN" && touch done.txt' };
    await api.setups.save({ setup });
    const { rollouts } = await api.rollouts.run({ tasks: [{ task }], setups: ['shy'], rounds: 1 });
    expect([rollouts[0].state, await api.results.list()]).toEqual(['error', []]);

    await api.setups.save({ setup: { ...setup, variables: ['MY_LOGIN'] }, replace: true });
    await expect(api.rollouts.retry()).rejects.toThrow('MY_LOGIN, which is not set');
    vi.stubEnv('MY_LOGIN', 'me');
    expect((await api.rollouts.retry()).rollouts).toMatchObject([{ id: rollouts[0].id, items: [{ verdict: 'pass' }] }]);
  });

  test.each([
    ['touch done.txt; exit 1', /exited with 1/],
    ['mkdir .cache; echo x > .cache/state; kill -SEGV $$', /exited with 139/],
    ['echo "Invalid API key · Please run /login" | tee agent.log', /could not log in/],
    ['{ echo "Error: 401 Unauthorized" >&2; exit 1; } 2>&1 | tee out.txt', /could not log in/],
  ])('in a crash is an error, whatever it left: %s', async (command, error) => {
    const { api } = await newApi();
    expect(await runCommand(api, taskFolder(), command)).toMatchObject([
      { state: 'error', items: [], error: expect.stringMatching(error) },
    ]);
    expect((await api.reports.get({})).setups).toMatchObject([{ isr: null, unscored: { errors: 1 } }]);
  });

  test('that only speaks of a refused login is graded', async () => {
    const { api } = await newApi();
    const command = 'touch done.txt; echo "401 Unauthorized is now handled, and an invalid API key is reported."';
    expect(await runCommand(api, taskFolder(), command)).toMatchObject([{ items: [{ verdict: 'pass' }] }]);
  });
});

describe('a delivery', () => {
  test('with links out, a huge file and endless output is contained and reported', async () => {
    const { api } = await newApi();
    const outside = folderWith({ 'secret.txt': 'outside' });
    const checks = {
      done: { kind: 'command', run: 'test -f inner && ! test -e leak' },
      leak: { kind: 'contains', path: 'leak', text: 'outside' },
      huge: { kind: 'exists', path: 'huge.bin' },
      read: { kind: 'command', run: 'test -s huge.bin' },
    };
    const command = `touch done.txt; ln -s "$PWD/done.txt" inner; ln -s ${outside}/secret.txt leak; mkfifo pipe
      mkdir -p ~/.claude/projects; ln -s ${path.dirname(new ClaudeLog().request('Outside').save())} ~/.claude/projects/p
      dd if=/dev/null of=huge.bin bs=1 seek=200000000000 2>/dev/null; yes`;
    const [rollout] = await runCommand(api, taskFolder({ checks }), command);
    expect(verdictsOf(rollout)).toMatchObject({ done: 'pass', huge: 'pass', read: 'ungraded' });
    expect(verdictsOf(rollout).leak).not.toBe('pass');
    expect(rollout.warnings).toEqual([
      expect.stringContaining('stopped after printing 256 MB'),
      expect.stringMatching(/lead out.*: leak\.$/),
      expect.stringContaining('huge.bin (186.3 GB)'),
    ]);
    expect([rollout.output.length < 70_000, rollout.session]).toEqual([true, undefined]);
  });

  test('keeps its file times, in a pack too', async () => {
    const { api, engine } = await newApi();
    const files = { 'workspace/a.c': '', 'workspace/a.o': '', 'workspace/z.c': '' };
    const command = 'test ! a.c -nt z.c -a ! z.c -nt a.c && echo new > a.o && touch -t 200102030405 a.o && touch a.c';
    const [{ result, suite }] = await runCommand(api, taskFolder({ files }), command);
    const { times } = await loadDeliveryFiles(engine.library, result);
    const [built, untouched, touched] = ['a.o', 'z.c', 'a.c'].map((name) => times.get(name).mtime);
    expect([new Date(built).getFullYear(), touched - untouched > 1000]).toEqual([2001, true]);

    const other = await newApi();
    await other.api.suites.open({ path: (await api.suites.pack({ suite, out: `${folderWith()}/a.cutpack` })).out });
    const [{ id }] = await other.api.results.list();
    expect((await loadDeliveryFiles(other.engine.library, id)).times).toEqual(times);
  });

  test('has the commands of every session that the agent left', async () => {
    const { api } = await newApi();
    const logOf = (id, line) => new ClaudeLog({ id }).request('Go').bash(line).reply('Done.').text();
    const files = { 'workspace/one.jsonl': logOf('one', 'git push'), 'workspace/two.jsonl': logOf('two', 'make') };
    const checks = {
      pushed: { kind: 'contains', in: 'commands', text: 'git push' },
      made: { kind: 'contains', in: 'commands', text: 'make' },
    };
    const command = 'mkdir -p ~/.claude/projects/p; cp *.jsonl ~/.claude/projects/p';
    const [rollout] = await runCommand(api, taskFolder({ files, checks }), command);
    expect(verdictsOf(rollout)).toEqual({ pushed: 'pass', made: 'pass' });
  });

  test("never brings the agent's key into the library", async () => {
    const { api, engine } = await newApi();
    const key = 'plain-words-that-look-like-nothing';
    vi.stubEnv('AGENT_KEY', key);
    const log = new ClaudeLog().request('Go').bash('env', { output: 'KEY' }).reply('It is KEY.').text();
    const files = { 'workspace/log.jsonl': log };
    const command = `echo "$AGENT_KEY" | tee done.txt; git init -q; git add done.txt
      mkdir -p ~/.claude/projects/p; sed "s/KEY/$AGENT_KEY/g" log.jsonl > ~/.claude/projects/p/session-1.jsonl`;
    const checks = { shown: { kind: 'command', run: 'cat done.txt; git show :done.txt' } };
    const task = taskFolder({ files, checks });
    const [rollout] = await runCommand(api, task, command, { setup: { variables: ['AGENT_KEY'] } });
    expect(rollout).toMatchObject({ message: 'It is [masked key].', session: expect.any(String) });
    expect(rollout.warnings).toEqual([expect.stringContaining('done.txt'), expect.stringContaining('.git')]);

    const gitdir = engine.library.objects.gitdir;
    const objects = execFileSync('git', ['--git-dir', gitdir, 'cat-file', '--batch-all-objects', '--batch']);
    const { session } = await openSession(engine, { session: rollout.session });
    const kept = [objects, JSON.stringify(session), ...Object.values(readFiles(engine.folder, 'latin1'))].join();
    expect(kept).not.toContain(key);
    const setup = { name: 'leaky', agent: 'command', command: `agent ${key}`, variables: ['AGENT_KEY'] };
    await expect(api.setups.save({ setup })).rejects.toThrow('has a secret written in it');
  });
});

test('without a sandbox nothing is run, unless the user says so, which the result records', async () => {
  const { api } = await newApi();
  const task = taskFolder();
  vi.stubEnv('PATH', folderWith());
  await expect(runCommand(api, task, ': > done.txt')).rejects.toThrow(/Nothing was run.*--no-sandbox/);
  expect(await api.suites.list()).toEqual([]);
  expect(await runCommand(api, task, ': > done.txt', { noSandbox: true })).toMatchObject([
    { sandboxed: false, items: [{ verdict: 'pass' }] },
  ]);
});
