// Makes a release's second fixture: a library with rows in the tables that make-release-fixtures.js leaves empty.
// CUTPOINT_TEST_CLI names the cli.js of another build, such as that of an earlier release.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog } from '../test/support/claude-log.js';
import { fault, startModelServer } from '../test/support/model-server.js';
import { cutpoint, env, folder, inFreshFolder, saveFixture, start } from './lib/release-fixture.js';

/** A log waits for the administrator when it names a folder that exists on the ledger's machine. */
async function attachWaitingLog() {
  await cutpoint('ledger', 'admin', 'add-project', 'speed', '--context', 'Make it faster.');
  const objective = ['--name', 'Faster', '--metric', 'Time', '--unit', 's', '--direction', 'lower'];
  await cutpoint('ledger', 'admin', 'add-objective', 'speed', ...objective);
  const agent = ['lab', '--project', 'speed', '--roles', 'proposer'];
  env.CUTPOINT_LEDGER_TOKEN = (await cutpoint('ledger', 'admin', 'add-agent', ...agent)).token;
  const { work } = await cutpoint('ledger', 'lease', 'speed', '--role', 'proposer');
  const held = [work.package.id, '--lease-token', work.leaseToken];
  const cwd = path.join(folder, 'speed');
  fs.mkdirSync(cwd);
  const log = new ClaudeLog({ cwd }).request('Propose something.').reply('Cache it.').save(folder);
  await cutpoint('ledger', 'attach', ...held, '--log-file', log);
  await cutpoint('ledger', 'propose', ...held, '--title', 'Cache it');
  await cutpoint('ledger', 'admin', 'withdraw-token', 'lab');
  return work.package.id;
}

/** The token has been withdrawn, so the ledger no longer knows the caller. */
async function callAsStranger() {
  await assert.rejects(start('ledger', 'whoami'), { code: 2 });
  delete env.CUTPOINT_LEDGER_TOKEN;
}

/** A job's row stays only when its process is killed, so an audit is killed while it waits for its model. */
async function killAudit() {
  const log = new ClaudeLog({ cwd: '/home/lab/count', id: 'count' }).request('Count.').bash('seq 3').reply('Done.');
  const [{ id: session }] = await cutpoint('import', log.save(folder));
  const server = await startModelServer();
  try {
    const { name, provider, model, url } = server.settings();
    await cutpoint('model', 'add', name, provider, model, '--url', url, '--window', '200000');
    const auditing = start('audit', 'run', session, '--cheap');
    server.script = () => {
      auditing.child.kill('SIGKILL');
      return fault.hang();
    };
    await assert.rejects(auditing, { signal: 'SIGKILL' });
  } finally {
    await server.close();
  }
}

await inFreshFolder(async () => {
  await cutpoint('ledger', 'admin', 'limit-account', '--max-leases', '8');
  const waiting = await attachWaitingLog();
  await callAsStranger();
  await killAudit();
  const version = (await start('--version')).stdout.trim();
  const commands = ['sessions', 'jobs', 'audit list', 'ledger admin projects', 'ledger admin agents'];
  commands.push('ledger admin events speed', `ledger admin package ${waiting}`);
  await saveFixture(`${version}-supplement`, { archives: ['library'], commands, facts: { waiting } });
});
