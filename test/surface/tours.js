// For each area, a tour that runs its commands on a copy of the sample library. json.test.js records what they print.
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { EXAMPLE, exampleLog, RESULTS_CSV, VARIANCE } from '../audits/example.js';
import { auditJudge } from '../audits/judge.js';
import { newTrialFolder, resultOf } from '../rollouts/harbor/containers.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, ROOT, writeFiles } from '../support/files.js';
import { textkitSession } from '../support/mined-project.js';
import { startModelServer } from '../support/model-server.js';
import { anyQuote, pass, scriptedJudge, unsure } from '../support/scripted-judge.js';

const SESSION = 's-66819936fe';
const TASK = 't-5a3b1e0023';
const AUDIT = 'a-66819936fe';
const STUDY = 'y-5a3b1e0023';

const item = (id, check) => ({ id, text: `Item ${id}.`, source: 'norm', dimension: 'correctness', check });
const RUBRIC = JSON.stringify({
  items: [item('written', { kind: 'exists', path: 'notes.md' }), item('clear', { kind: 'judge' })],
});

const countingLog = (cwd = '/home/lab/count') =>
  new ClaudeLog({ cwd, id: 'count' })
    .request('Write a script that counts. Never change count.sh after that.')
    .write('count.sh', '# Kept in /home/lab/count.\nseq 3\n')
    .bash('sh count.sh > counted.txt')
    .request('Say what it does in notes.md.')
    .write('notes.md', 'It counts to three.\n')
    .write('tests/test_count.py', 'def test_counts():\n    assert True\n')
    .reply('Done.')
    .save();

/** A task that is quicker to grade than the sample's, with one item for code and one for an LLM judge. */
async function cutSmallTask(user) {
  const [{ id: session }] = await user.json('import', countingLog());
  const { id } = await user.json('cut', session, '--at', 2, '--drop', 'counted.txt');
  writeFiles(user.cwd, { 'rubric.yaml': RUBRIC, 'delivery/count.sh': 'seq 3\n', 'delivery/notes.md': 'It counts.\n' });
  await user.json('task', 'edit', id, '--rubric', 'rubric.yaml');
  return id;
}

const judge = scriptedJudge(({ input }) => (anyQuote(input) ? pass(anyQuote(input)) : unsure()));

async function addModel(run, script = judge) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  const { name, provider, model, url } = server.settings();
  await run('model add', name, provider, model, '--url', url, '--window', 200_000);
  return server;
}

/** For set-up whose output another tour records. */
const unrecorded =
  (user) =>
  (words, ...values) =>
    user.json(...words.split(' '), ...values);

async function sessions({ run, user }) {
  writeFiles(user.cwd, { 'notes.md': 'Supplied.\n' });
  await run('sessions');
  await run('search', 'seed');
  await run('requests', SESSION);
  await run('session show', SESSION);
  const transcript = await run('session transcript', SESSION, '--at', 23);
  await run('session tool', SESSION, transcript.find(({ tool }) => tool).key);
  await run('session images', SESSION, '--at', 23);
  await run('workspace timeline', SESSION);
  for (const command of ['files', 'changes', 'draft']) await run(`workspace ${command}`, SESSION, '--at', 23);
  await run('workspace file', SESSION, 'train.py', '--at', 23);
  await run('workspace base', SESSION, '--at', 23);
  await run('replay', SESSION, '--at', 23, '--out', 'replayed');
  await run('workspace supply', SESSION, 'notes.md', 'notes.md', '--at', 23);
  await run('workspace undo', SESSION, 'notes.md', '--at', 23);
  await run('workspace pick', SESSION, 'README.md', 1, '--at', 23);
  await run('workspace drop', SESSION, 'README.md', '--at', 23);

  const [{ id }] = await run('import', countingLog());
  await run('workspace rerun --plan', id, '--at', 2);
  await run('workspace rerun', id, '--at', 2);
  await run('pack', id, '--out', 'count.cutpack');
  await run('session project', id, folderWith({ 'count.sh': 'seq 3\n' }));
  await run('session remove', id);
}

async function tasks({ run, user }) {
  writeFiles(user.cwd, { 'notes.md': 'Supplied.\n' });
  await run('tasks');
  await run('task show', TASK);
  await run('task file', TASK, 'train.py');
  await run('task try', TASK, 'script-changed');
  await run('task save', TASK, '--out', 'saved');
  await run('task import', 'saved');
  const { id } = await run('cut', SESSION, '--at', 23);
  await run('task edit', id, '--title', 'Another title');
  await run('task background', id, '--add', 'Keep the seed.', '--cite', 1);
  await run('task supply', id, 'notes.md', 'notes.md');
  await run('task drop', id, 'notes.md');
  await user.json('task', 'supply', id, 'notes.md', 'notes.md', '--part', 'checks');
  const { stderr } = await user.run('task', 'drop', id, 'notes.md', '--part', 'checks');
  await run('task restore', id, 'notes.md', '--part', 'checks', '--object', /--object (\w+)/.exec(stderr)[1]);
  await run('task reference', id, '--at', 25);
  await run('task dialogue', id);
  await run('task seal', id);
  await run('task remove', id);
  await run('task tests', await cutSmallTask(user), '--from', 'original');
}

async function authoring({ run, user }) {
  await run('suggest --no-model', SESSION);
  await run('background --no-model', SESSION, '--at', 23);
  await run('check', TASK, '--share');
  const { id: draft } = await user.json('cut', SESSION, '--at', 23);
  await run('propose --no-model', draft);
  await run('proposals', draft);
  await run('proposals --advice', draft);
  await run('proposals --accept', 1, draft);
  await run('scrub', draft, 'train.py');

  const id = await cutSmallTask(user);
  const { problems, sharing } = await run('check', id, '--share');
  const { key } = [...problems, ...sharing].find(({ kind }) => kind === 'home-path');
  await run('dismiss', id, key, '--reason', 'It is made up.');
  await run('dismiss --undo', id, key);
  await run('redact', id);
  await run('attach', id, '/data/rubric.yaml', '--from', 'rubric.yaml');
  await run('control add', id, 'short', 'delivery');
  await run('control list', id);
  await run('calibrate', id, '--no-judge');
  await run('control remove', id, 'short');
  await run('approve', id);
}

async function grading({ run, user }) {
  const task = await cutSmallTask(user);
  const server = await addModel(run);
  await run('estimate', TASK, 'background');
  await run('model use', 'judge', 'scripted');
  await run('grade --estimate', task, 'delivery');
  await run('grade', task, 'delivery');
  const [{ id }] = await run('results');
  await run('result show', id);
  await run('result file', id, 'notes.md');
  await run('review queue');
  await run('review show', id, 'clear');
  await run('review decide', id, 'clear', 'fail');
  await run('agreement');
  await run('result decide', id, 'written', 'fail', '--reason', 'It is too short.');
  await run('result regrade', id);
  await run('result remove', id);
  await run('model eval', path.join(ROOT, 'fixtures/judge/sweep.yaml'));
  server.next.push({ ready: true });
  await run('model test', 'scripted');
  await run('models');
  await run('model clear-cache');
  await run('model remove', 'scripted');
}

async function rollouts({ run, user }) {
  await run('suite list');
  await run('suite show', 'Sample');
  await run('report', 'Sample');
  await run('report --verdicts', path.join(ROOT, 'fixtures/reports/verdicts.csv'));
  const task = await cutSmallTask(user);
  await run('setup add', 'writer', '--command', 'echo It counts. | tee notes.md');
  await run('setup edit', 'writer', '--minutes', 5);
  await run('setup show', 'writer');
  await run('setup list');
  await run('setup presets');
  await run('environment set', task, 'true');
  await run('environment build', task);
  await run('environment show', task);
  await run('environment allow', 'packages.example.org');
  await run('environment defaults', '.', '--setup', 'true', '--test', 'true', '--host', 'packages.example.org');
  await run('suite create', 'small', task);
  const ran = await run('run', '--suite', 'small', '--setup', 'writer', '--rounds', 1, '--no-judge');
  const [rollout] = /o-[\da-f]{10}/.exec(JSON.stringify(ran));
  for (const command of ['show', 'output', 'cancel']) await run(`rollout ${command}`, rollout);
  for (const command of ['resume', 'retry', 'regrade']) await run(command, 'small', '--no-judge');
  await run('suite cancel', 'small');
  const [{ name }] = (await run('export', task, '--out', 'dataset', '--no-judge')).tasks;
  const trial = resultOf(`cutpoint/${name}`, { exception: 'AgentSetupTimeoutError' });
  writeFiles(newTrialFolder(path.join(user.cwd, 'job'), name), { 'result.json': JSON.stringify(trial) });
  await run('harbor import', 'job');
  await run('suite save', 'small', '--out', 'saved');
  await run('suite pack', 'small', '--out', 'small.cutpoint');
  await run('suite open', 'small.cutpoint', '--name', 'opened');
  await run('suite edit', 'opened', '--name', 'renamed');
  await run('suite remove', 'small');
  await run('setup remove', 'writer');
  await run('environment clear');
}

async function mining({ run }) {
  const { tasks } = await run('mine', textkitSession().save(), '--count', 1, '--yes');
  for (const command of ['show', 'approve', 'reject']) await run(`mined ${command}`, tasks[0].id);
  await run('mined list');
  await run('mined undo', tasks[0].id);
  await run('mined review');
}

async function audits({ run, user }) {
  const runs = ['run,model,task,pivot', ...VARIANCE.map((row) => row.join())].join('\n');
  writeFiles(user.cwd, { 'results.csv': RESULTS_CSV, 'runs.csv': runs });
  for (const command of ['show', 'nodes', 'steps']) await run(`audit ${command}`, AUDIT);
  // A fifth opportunity gives Transfer a value.
  await user.json('audit', 'correct', AUDIT, 'exact-optimum', 'relation=unrelated', '--reason', 'It starts afresh.');
  await addModel(unrecorded(user), auditJudge(EXAMPLE));
  const [{ id: session }] = await user.json('import', exampleLog().save());
  await run('audit estimate', session, '--cheap');
  await run('audit run', session, '--cheap');
  const { id } = (await run('audit list')).find((audit) => audit.session === session);
  await run('audit set', id, '--results', 'results.csv', '--better', 'higher', '--model', 'm', '--task', 't');
  await run('audit show', id);
  await run('audit correct', AUDIT, 'S71', 'evidence=shown', '--reason', 'The log shows it.');
  await run('audit undo', AUDIT, 2);
  await run('audit export', AUDIT, '--out', 'audit.html');
  await run('audit cards');
  await run('audit compare', '--runs', 'runs.csv');
  await run('audit remove', id);
}

async function studies({ run, user }) {
  writeFiles(user.cwd, { 'surface.csv': 'A,B,value\n0,0,0.1\n0,1,0.2\n1,0,0.4\n1,1,0.3\n' });
  await run('effects list');
  await run('effects show', STUDY);
  await run('effects curves', STUDY);
  await run('effects export', STUDY, '--out', 'study.html');
  await run('effects baseline', 'surface.csv', '--method', 'ridge_main', '--budget', 2);
  await run('effects create', 'surface.csv', '--name', 'surface');
  await run('effects reload', 'surface');
  await run('effects edit', 'surface', '--family', 'made up');
  const agent = 'cutpoint-study measure 10 01 && cutpoint-study submit ridge_main';
  const played = await run('effects play', 'surface', '--budget', 2, '--command', agent);
  await run('effects episode', /e-[\da-f]{10}/.exec(JSON.stringify(played))[0]);
  await run('effects summary');
  const options = ['--option', 'a=flag:a', '--option', 'b=flag:bb', '--name', 'length'];
  await run('effects create --task', await cutSmallTask(user), '--command', 'echo {flags} | wc -c', ...options);
  for (const command of ['run', 'resume', 'stop', 'remove']) await run(`effects ${command}`, 'length');
}

async function ledger({ run, user, env }) {
  const admin = (command, ...values) => run(`ledger admin ${command}`, ...values);
  for (const command of ['projects', 'agents', 'verify']) await admin(command);
  for (const command of ['project', 'queue', 'packages', 'contributions', 'integrations', 'events', 'changes'])
    await admin(command, 'prj-1');
  await admin('progress', 'obj-1');
  await admin('thread', 'res-1');
  await admin('export', 'prj-1', '--out', 'history.jsonl');
  await admin('review', 'res-7', '--decision', 'approve', '--reason', 'It holds.');
  await admin('hold', 'res-7', '--reason', 'In doubt.');
  await admin('lift', 'res-7');
  await admin('limit-account', '--max-leases', 8);

  await admin('add-project', 'speed', '--context', 'Make it faster.', '--result-gate', 'off');
  await admin('edit-project', 'speed', '--max-leases', 4);
  const measure = ['--name', 'Faster', '--metric', 'Time', '--unit', 's', '--direction', 'lower'];
  await admin('add-objective', 'speed', ...measure);
  const objective = 'obj-3';
  await admin('edit-objective', objective, '--name', 'Much faster');
  await admin('set-baseline', objective, '--value', 97);
  await admin('add-agent', 'lab');
  await admin('authorize', 'lab', '--project', 'speed', '--roles', 'proposer,experimenter,reviewer,integrator');
  env.CUTPOINT_LEDGER_TOKEN = (await admin('issue-token', 'lab')).token;
  await admin('why', 'lab', '--project', 'speed', '--role', 'experimenter');

  async function lease(role) {
    const { work } = await run('ledger lease', 'speed', '--role', role);
    return [work.package.id, '--lease-token', work.leaseToken];
  }
  await admin('propose', objective, '--title', 'Cache it');
  await admin('edit-project', 'speed', '--hypothesis-gate', 'required');
  const proposing = await lease('proposer');
  await run('ledger whoami');
  await run('ledger renew', ...proposing);
  // A log of a folder on this machine waits for the administrator.
  await run('ledger attach', ...proposing, '--log-file', countingLog(folderWith()));
  await admin('import-log', proposing[0]);
  await run('ledger propose', ...proposing, '--title', 'Skip it');
  await run('ledger package', proposing[0]);
  await admin('package', proposing[0]);
  await run(
    'ledger review',
    ...(await lease('reviewer')),
    '--subject',
    'hyp-8',
    '--decision',
    'approve',
    '--reason',
    'Ok.',
  );
  const trials = '[{"candidate": 90, "baseline": 97}]';
  await run('ledger submit', ...(await lease('experimenter')), '--summary', 'Faster.', '--trials', trials);
  const change = ['--results', 'res-8', '--reference', 'https://example.org/pull/1', '--summary', 'Cached.'];
  await run('ledger integrate', ...(await lease('integrator')), ...change);
  await run('ledger report', 'cs-3', '--outcome', 'adopted', '--reason', 'Merged.');
  await admin('report', 'cs-3', '--outcome', 'declined', '--reason', 'Reverted.', '--corrects', 'out-5');
  await run('ledger release', ...(await lease('proposer')), '--reason', 'Nothing to propose.');
  await run('ledger progress', objective);
  await run('ledger contributions', 'speed');
  await run('ledger thread', 'res-8');
  await run('ledger work', 'speed', '--role', 'proposer', '--most', 1, '--command', 'true');

  writeFiles(user.cwd, { 'token.txt': env.CUTPOINT_LEDGER_TOKEN });
  await run('ledger profile add', 'lab', '--token-file', 'token.txt');
  await run('ledger profile list');
  await run('ledger profile remove', 'lab');
  await admin('revoke', 'lab', '--project', 'speed');
  await admin('withdraw-token', 'lab');
}

async function maintenance({ run, user, env }) {
  for (const command of ['sample', 'jobs', 'library show', 'library verify']) await run(command);
  await run('library backup', '--out', 'backup.tar.gz');
  await run('library restore', 'backup.tar.gz', '--library', 'restored');
  await user.json('audit', 'remove', AUDIT);
  await run('trash list');
  await run('trash restore', AUDIT);
  await user.json('audit', 'remove', AUDIT);
  await run('trash empty');
  await run('library reclaim');
  fs.mkdirSync(path.join(user.home, '.claude'));
  await run('record install', '--agent', 'claude-code');
  await run('record status');
  await run('record prune', '--all');
  await run('record uninstall', '--agent', 'claude-code');
  // With no programs to find, its answer is the same on every machine.
  env.PATH = folderWith();
  await run('doctor');
}

export const TOURS = { sessions, tasks, authoring, grading, rollouts, mining, audits, studies, ledger, maintenance };
