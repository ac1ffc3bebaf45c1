// `ledger work`, with shell commands as setups, in the real sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { saveProfile } from '../../src-main/features/ledger/client/profiles';
import { ClaudeLog } from '../support/claude-log.js';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { newProject, serving } from './support.js';

const ANSWER = `echo '{"summary": "Faster.", "trials": [{"candidate": 90}]}' > "$CUTPOINT_ANSWER"`;
const until = (read) => expect.poll(read, { timeout: 60_000 });

async function started(settings) {
  const made = await newProject({ hypothesisGate: 'off', ...settings });
  const { admin, engine, objective, agent } = made;
  await admin.propose({ objective, title: 'Cache it' });
  const { token } = await agent('lab', ['experimenter']);
  saveProfile('lab', { token, url: (await serving(engine)).origin }, true);
  const user = newUser({ home: process.env.HOME });
  function work(command, ...flags) {
    const run = user.start('ledger', 'work', 'speed', '--role', 'experimenter', '--command', command, ...flags);
    onTestFinished(() => (run.child.kill(), run.ended));
    return run;
  }
  const states = async () => (await admin.packages({ project: 'speed' })).rows.map(({ state }) => state);
  return { ...made, token, user, work, states };
}

it('leases, runs the setup, renews, submits, and attaches a session that can be cut', async () => {
  const { api, admin, token, work } = await started({ leaseMinutes: 0.1 });
  const log = new ClaudeLog()
    .request('Test the hypothesis.')
    .write('cache.py', 'cached = True\n')
    .reply('Done.')
    .save();
  const workspace = folderWith({ 'train.py': 'print(1)\n', 'log.txt': fs.readFileSync(log, 'utf8') });
  const keep = folderWith({ 'pkg-1/mine.txt': 'From another ledger.' });
  const command = `cat > seen.txt; env >> seen.txt; sleep 2.5; echo 'print(2)' > train.py; ${ANSWER}
    mkdir -p ~/.claude/projects/p && mv log.txt ~/.claude/projects/p/session-1.jsonl`;
  const { status, stdout } = await work(command, '--workspace', workspace, '--keep', keep, '--json').ended;
  const kept = path.join(keep, 'pkg-1-2');
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      packages: [{ state: 'completed', produced: 'res-1', attached: true, kept, warnings: [] }],
      stopped: 'no-work',
      noWork: [{ role: 'experimenter', code: 'nothing-queued' }],
    },
  ]);

  const { 'seen.txt': seen, 'train.py': worked } = readFiles(kept);
  expect([readFiles(workspace)['train.py'], worked]).toEqual(['print(1)\n', 'print(2)\n']);
  expect(readFiles(path.join(keep, 'pkg-1'))).toEqual({ 'mine.txt': 'From another ledger.' });
  expect(['Make it faster.', 'Cache it', token, 'cpl_'].map((text) => seen.includes(text))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect((await admin.package({ package: 'pkg-1' })).renewals.length).toBeGreaterThan(0);
  const [{ value, session }] = (await admin.thread({ id: 'res-1' })).results;
  expect([value, session.gone]).toEqual([90, false]);
  expect(await api.tasks.cut({ session: session.id, at: 1 })).toMatchObject({ id: expect.any(String) });
});

it('releases a package whose answer is missing or refused, with the reason, and stops after three', async () => {
  const { admin, project, work } = await started();
  const command = `case $(head -n 1) in
    *pkg-1) echo 'Out of memory'; exit 3;;
    *pkg-2) echo '{"summary": "Odd.", "trials": [{"candidate": 1e999}]}' > ledger-answer.json;;
    *) echo 'Done!' > ledger-answer.json;; esac`;
  const { status, stdout } = await work(command).ended;
  expect([status, stdout]).toEqual([1, 'Completed 0 of 3 packages. Stopped, because the setup keeps failing.\n']);
  expect((await admin.packages({ project, state: 'released' })).rows.map(({ reason }) => reason).reverse()).toEqual([
    'The setup left no ledger-answer.json that could be read. It exited with 3.\nOut of memory',
    'The ledger refused its answer: trials.0.candidate is not a finite number.',
    expect.stringContaining('ledger-answer.json is not JSON'),
  ]);
});

it('lets the setup commit, and names the hosts that the sandbox refused it', async () => {
  const { admin, objective, project, work } = await started();
  await admin.propose({ objective, title: 'Batch it' });
  const command = `git init -q && git commit -q --allow-empty -m Work || exit 9
    curl -s http://blocked.invalid/ > /dev/null
    case $(head -n 1) in *pkg-1) ${ANSWER};; esac`;
  const { stdout } = await work(command, '--host', 'allowed.invalid', '--most', 2, '--json').ended;
  const refusal = 'The sandbox refused the agent blocked.invalid:80.';
  expect(JSON.parse(stdout).packages).toMatchObject([
    { state: 'completed', warnings: [refusal] },
    { state: 'released' },
  ]);
  expect((await admin.packages({ project, state: 'released' })).rows[0].reason).toBe(
    `The setup left no ledger-answer.json that could be read. It exited with 0. ${refusal}`,
  );
});

it('masks the agent’s keys in the copy that it keeps, as in a rollout’s delivery', async () => {
  const { api, project } = await started();
  vi.stubEnv('LAB_API_KEY', 'made-up-key-0123456789');
  onTestFinished(() => vi.unstubAllEnvs());
  const command = `echo "key=$LAB_API_KEY" > notes.txt; git init -q && git add . && git commit -q -m Work && ${ANSWER}`;
  const { packages } = await api.ledger.work({
    project,
    roles: ['experimenter'],
    setup: { command, variables: ['LAB_API_KEY'] },
    workspace: folderWith({ 'train.py': 'print(1)\n' }),
    keep: folderWith(),
  });
  const [{ state, kept, warnings }] = packages;
  expect(state).toBe('completed');
  expect(readFiles(kept)).toMatchObject({ 'notes.txt': 'key=[masked key]\n', 'train.py': 'print(1)\n' });
  expect(fs.readdirSync(kept)).not.toContain('.git');
  expect(warnings).toEqual([
    expect.stringContaining('masked in: notes.txt'),
    expect.stringContaining('.git was not kept'),
  ]);
});

it('reports the error on which a preset stopped', async () => {
  const { api, project } = await started();
  const command = `echo '{"type": "result", "is_error": true, "result": "Credit balance is too low"}'; true`;
  const setup = { agent: 'claude-code', command };
  const { packages } = await api.ledger.work({ project, roles: ['experimenter'], setup, most: 1 });
  expect(packages[0].reason).toContain('The agent stopped on an error: Credit balance is too low');
});

it('says why it waits, takes work once there is some, and gives it back on Ctrl-C', async () => {
  const { admin, project, work, states } = await started({ maxLeases: 0 });
  const { child, ended } = work('sleep 600', '--poll', 1);
  await until(async () => (await admin.events({ project, agent: 'lab' })).rows.length).toBeGreaterThan(0);
  await admin.editProject({ project, maxLeases: null });
  await until(states).toEqual(['leased']);
  await until(() => fs.readdirSync(process.env.TMPDIR, { recursive: true }).join()).toContain('instruction.md');
  child.kill('SIGINT');
  const { status, stderr } = await ended;
  expect([status, await states()]).toEqual([130, ['released']]);
  expect(stderr).toContain('Waiting. No work for the experimenter. The project allows 0 leases at once.');
});

it('records that a setup ran with no sandbox', async () => {
  const { admin, work } = await started();
  await work(ANSWER, '--no-sandbox').ended;
  expect((await admin.thread({ id: 'res-1' })).results[0].evidence).toMatchObject([
    { value: 'The setup ran with no sandbox.' },
  ]);
});

it('stops the setup once its lease is gone', async () => {
  const { admin, work, states } = await started({ leaseMinutes: 0.1 });
  const { ended } = work('sleep 600', '--most', 1);
  await until(states).toEqual(['leased']);
  await admin.revoke({ agent: 'lab' });
  expect(await ended).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('pkg-1: lost. The agent has been revoked.'),
  });
});

it('leaves no copy of a login behind when it is killed', async () => {
  const { work } = await started();
  writeFiles(process.env.HOME, { '.codex/auth.json': '{"tokens":{"access_token":"made-up"}}' });
  const copies = () =>
    fs
      .readdirSync(process.env.TMPDIR)
      .filter((name) => fs.existsSync(path.join(process.env.TMPDIR, name, 'home/.codex/auth.json')));
  const { child } = work('sleep 20; true', '--agent', 'codex');
  await until(copies).toHaveLength(1);
  child.kill('SIGKILL');
  await until(copies).toEqual([]);
});
