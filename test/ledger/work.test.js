// `ledger work`, with shell commands as setups, in the real sandbox.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { saveProfile } from '../../src-main/api/ledger/profiles';
import { ClaudeLog } from '../support/claude-log.js';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles } from '../support/files.js';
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
