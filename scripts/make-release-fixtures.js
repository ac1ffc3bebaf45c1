// Makes this release's fixtures with the built command: a library with every feature's rows, and a task folder.
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog } from '../test/support/claude-log.js';
import { startModelServer } from '../test/support/model-server.js';
import { anyQuote, pass, scriptedJudge } from '../test/support/scripted-judge.js';
import { cutpoint, env, folder, inFreshFolder, saveFixture } from './lib/release-fixture.js';
import { inRoot } from './lib/run.js';

/** What these print, later releases have to print too. */
const VIEWS = [
  ...['sessions', 'tasks', 'results', 'agreement', 'suite list', 'setup list', 'audit list', 'effects list'],
  ...['ledger admin projects', 'trash list'],
];

async function playEpisode() {
  fs.writeFileSync(path.join(folder, 'surface.csv'), 'A,B,value\n0,0,0.1\n0,1,0.2\n1,0,0.4\n1,1,0.3\n');
  await cutpoint('effects', 'create', 'surface.csv', '--name', 'surface');
  const agent = 'cutpoint-study measure 10 01 && cutpoint-study submit ridge_main';
  await cutpoint('effects', 'play', 'surface', '--budget', '2', '--command', agent);
}

async function attachLog() {
  await cutpoint('ledger', 'admin', 'add-project', 'speed', '--context', 'Make it faster.');
  const objective = ['--name', 'Faster', '--metric', 'Time', '--unit', 's', '--direction', 'lower'];
  await cutpoint('ledger', 'admin', 'add-objective', 'speed', ...objective);
  const agent = ['lab', '--project', 'speed', '--roles', 'proposer'];
  env.CUTPOINT_LEDGER_TOKEN = (await cutpoint('ledger', 'admin', 'add-agent', ...agent)).token;
  const { work } = await cutpoint('ledger', 'lease', 'speed', '--role', 'proposer');
  const held = [work.package.id, '--lease-token', work.leaseToken];
  const log = new ClaudeLog({ cwd: '/home/lab/speed' }).request('Propose something.').reply('Cache it.').save(folder);
  await cutpoint('ledger', 'attach', ...held, '--log-file', log);
  // A lease that was left would expire, and change what the views print.
  await cutpoint('ledger', 'release', ...held, '--reason', 'Nothing to propose.');
}

/** A session with a file that only running its command again can make. */
async function cutSmallTask() {
  const log = new ClaudeLog({ cwd: '/home/lab/count', id: 'count' })
    .request('Write a script that counts. Never change count.sh after that.')
    .write('count.sh', 'seq 3\n')
    .bash('sh count.sh > counted.txt')
    .request('Say what it does in notes.md.')
    .write('notes.md', 'It counts to three.\n')
    .reply('Done.')
    .save(folder);
  const [{ id: session }] = await cutpoint('import', log);
  await cutpoint('workspace', 'rerun', session, '--at', '2');
  const { id } = await cutpoint('cut', session, '--at', '2');
  const item = { id: 'clear', text: 'The notes are clear.', source: 'contract', dimension: 'correctness' };
  fs.writeFileSync(
    path.join(folder, 'rubric.yaml'),
    JSON.stringify({ items: [{ ...item, check: { kind: 'judge' } }] }),
  );
  await cutpoint('task', 'edit', id, '--rubric', 'rubric.yaml');
  await cutpoint('propose', id, '--no-model');
  await cutpoint('task', 'save', id, '--out', 'small-task');
  return { id, log };
}

async function judge({ id, log }) {
  const server = await startModelServer(scriptedJudge(({ input }) => pass(anyQuote(input))));
  const { name, provider, model, url } = server.settings();
  try {
    await cutpoint('model', 'add', name, provider, model, '--url', url, '--window', '200000');
    await cutpoint('grade', id, 'small-task/private/original', '--log', log);
  } finally {
    await server.close();
  }
  const [result] = await cutpoint('results', id);
  await cutpoint('review', 'decide', result.id, 'clear', 'pass');
}

async function measureCommand({ id }) {
  const options = ['--option', 'a=flag:a', '--option', 'b=flag:bb'];
  await cutpoint('suite', 'create', 'From a folder', 'small-task');
  await cutpoint(
    'effects',
    'create',
    '--task',
    id,
    '--command',
    'echo {flags} | wc -c',
    ...options,
    '--name',
    'length',
  );
  await cutpoint('effects', 'run', 'length');
}

await inFreshFolder(async () => {
  const { session, task, audit } = await cutpoint('sample');
  // The sample leaves out what only a person's own work adds.
  const [decided, removed] = await cutpoint('results');
  const [item] = (await cutpoint('result', 'show', decided.id)).items;
  await cutpoint('result', 'decide', decided.id, item.id, 'fail', '--reason', 'A decision, for the fixture.');
  await cutpoint('result', 'remove', removed.id);
  fs.writeFileSync(path.join(folder, 'notes.md'), 'A supplied file.\n');
  await cutpoint('workspace', 'supply', session, 'notes.md', 'notes.md', '--at', '2');
  await cutpoint('audit', 'correct', audit, 'S71', 'evidence=shown', '--reason', 'A correction, for the fixture.');
  await playEpisode();
  await attachLog();
  await cutpoint('suggest');
  const small = await cutSmallTask();
  await judge(small);
  await measureCommand(small);
  await cutpoint('environment', 'allow', 'packages.example.org');
  await cutpoint('task', 'save', task, '--out', 'task');
  await cutpoint('task', 'edit', task, '--title', 'A draft that is in no version');
  await cutpoint('library', 'reclaim');

  const { version } = JSON.parse(fs.readFileSync(inRoot('package.json'), 'utf8'));
  await saveFixture(version, { archives: ['library', 'task'], commands: VIEWS, facts: { task } });
});
