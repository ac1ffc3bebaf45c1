import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, it, onTestFinished } from 'vitest';
import { agentRouter } from '../../src-main/features/ledger/agent-api/router';
import { profilesFolder, saveProfile } from '../../src-main/features/ledger/client/profiles';
import { CLI, newUser } from '../support/cli.js';
import { writeFiles } from '../support/files.js';
import { ALL_ROLES, heldBy, newProject, serving } from './support.js';

it('takes one idea to adopted, and another to declined and then corrected', { timeout: 300_000 }, async () => {
  const { admin, engine, objective, agent } = await newProject();
  const { origin } = await serving(engine);
  // The agents have a machine of their own, with no library.
  const user = newUser({ home: process.env.HOME });
  for (const role of ALL_ROLES.slice(1)) saveProfile(role, { token: (await agent(role, [role])).token, url: origin });
  const boss = newUser({ library: engine.folder });
  const added = await boss.run(...'ledger admin add-agent proposer --project speed --roles proposer'.split(' '));
  writeFiles(user.cwd, { 'token.txt': added.stdout });
  await user.json('ledger', 'profile', 'add', 'proposer', '--url', origin, '--token-file', 'token.txt');
  expect(fs.statSync(path.join(profilesFolder(), 'proposer.json')).mode & 0o777).toBe(0o600);

  const as = (role, ...args) => user.json('ledger', ...args, '--profile', role);
  async function complete(role, flagsFor) {
    const { work } = await as(role, 'lease', 'speed', '--role', role);
    const flags = flagsFor(work.snapshot.tasks[0].subject);
    return as(role, work.snapshot.completeWith, work.package.id, '--lease-token', work.leaseToken, ...flags);
  }
  const approve = () => complete('reviewer', (id) => ['--subject', id, '--decision', 'approve', '--reason', 'Sound.']);
  async function integrated(title, ...result) {
    await complete('proposer', () => ['--title', title]);
    await approve();
    await complete('experimenter', () => result);
    await approve();
    const { id, outcome } = await complete('integrator', (one) => ['--results', one, '--reference', `pull/${title}`]);
    expect(outcome).toBeNull();
    return id;
  }
  const report = (id, outcome, ...more) =>
    as('integrator', 'report', id, '--outcome', outcome, '--reason', 'Seen.', ...more);

  await report(await integrated('cache', '--summary', 'Faster.', '--trials', '[{"candidate": 90}]'), 'adopted');
  writeFiles(user.cwd, {
    'result.yaml': '\ufeffsummary: 快一点\r\ntrials:\r\n  - candidate: 94\r\n  - candidate: 96\r\n',
  });
  const second = await integrated('batch', '--input', 'result.yaml');
  await report(second, 'superseded', '--corrects', (await report(second, 'declined')).id);

  expect((await admin.thread({ id: second })).results).toMatchObject([{ summary: '快一点', state: 'accepted' }]);
  expect((await boss.json('ledger', 'admin', 'integrations', 'speed')).rows).toMatchObject([
    {
      reference: 'pull/batch',
      outcome: 'superseded',
      reports: [{ id: 'out-2', outcome: 'declined' }, { corrects: 'out-2' }],
    },
    { reference: 'pull/cache', outcome: 'adopted' },
  ]);
  const { stdout } = await boss.run('ledger', 'admin', 'progress', objective);
  expect(stdout).toMatch(/baseline: missing\nlatest:\n.*\n +value: 95\nbest:\n.*\n +value: 90\ntrials: 3\n/);
  expect(stdout).toMatch(/res-1 +90 +accepted +adopted +cache/);

  const idle = await user.run('ledger', 'lease', 'speed', '--role', 'reviewer', '--profile', 'reviewer');
  expect([idle.status, idle.stdout]).toEqual([0, 'No work. No earlier work has reached the stage of the reviewer.\n']);
  const why = await boss.run(...'ledger admin why reviewer --project speed --role proposer'.split(' '));
  expect(why.stdout).toMatch(/^No work. The agent does not have the role proposer.\n1 +passes .*\n2 +fails /);
  const refused = await user.run(...'ledger report cs-1 --outcome declined --reason No --profile reviewer'.split(' '));
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringMatching(/Only the integrator.* Ask that/)]);
  expect(fs.existsSync(user.library)).toBe(false);
});

it('lets an MCP client lease and submit', async () => {
  const { admin, engine, project, objective, agent } = await newProject({ hypothesisGate: 'off' });
  await admin.propose({ objective, title: 'Cache it' });
  const { token } = await agent('lab');
  const env = { HOME: newUser().home, CUTPOINT_LIBRARY: engine.folder, CUTPOINT_LEDGER_TOKEN: token };
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'ledger', 'mcp'], env }));
  onTestFinished(() => client.close());
  const call = (name, input) => client.callTool({ name, arguments: input });

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(Object.keys(agentRouter));
  const leased = await call('lease', { project, role: 'experimenter' });
  const result = { ...heldBy(JSON.parse(leased.content[0].text)), summary: 'Faster.' };
  expect(await call('submit', { ...result, trials: [{ candidate: NaN }] })).toMatchObject({
    isError: true,
    structuredContent: { code: 'non-finite', remedy: expect.stringContaining('failure') },
  });
  expect(await call('submit', { ...result, trials: [{ candidate: 90 }] })).toMatchObject({ isError: false });
  expect((await admin.progress({ objective })).rows).toMatchObject([{ value: 90, state: 'submitted' }]);
  expect(await call('lease', { project, role: 'experimenter' })).toMatchObject({
    isError: false,
    structuredContent: { work: null, noWork: { code: 'nothing-queued' } },
  });
});
