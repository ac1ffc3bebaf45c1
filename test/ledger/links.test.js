// Where the ledger meets the rest of the library: suites' scores, evidence and sessions.
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { listRollouts } from '../../src-main/features/rollouts/store';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';
import { newProject } from './support.js';

const textOf = (log) => fs.readFileSync(log.save(), 'utf8');

it('takes a suite’s score as an objective, and a rollout, an audit or a study as evidence', async () => {
  const { api, admin, engine, project, agent } = await newProject({ hypothesisGate: 'off' });
  const { suite, audit, study } = await api.sample.open();
  const { setups } = await api.reports.get({ suite });
  const scoreOf = (setup) => setups.find(({ name }) => name === setup).estimates.csr.value;
  const hasty = scoreOf('scripted-hasty');
  const careful = scoreOf('scripted-careful');
  expect(hasty).toBeLessThan(careful);

  const definition = { project, name: 'Score', suite, score: 'csr' };
  await expect(admin.addObjective({ ...definition, suite: 'none' })).rejects.toThrow('no suite none');
  await expect(admin.addObjective({ ...definition, direction: 'lower' })).rejects.toThrow('higher is better');
  const { id: objective } = await admin.addObjective(definition);
  await expect(admin.setBaseline({ objective, setup: 'none' })).rejects.toThrow('no scored run of none');
  await admin.setBaseline({ objective, setup: 'scripted-hasty' });
  expect(await admin.progress({ objective })).toMatchObject({ baseline: hasty, definition: { direction: 'higher' } });

  await admin.propose({ objective, title: 'Be careful' });
  const [{ id: rollout }] = listRollouts(engine.library, suite);
  const evidence = [...Object.entries({ rollout, audit, study }), ['audit', 'none']].map(([kind, value]) => ({
    kind,
    value,
  }));
  const trials = [{ candidate: 0.123, setup: 'scripted-careful' }, { candidate: 1 }];
  const lab = await agent('lab');
  const { id } = await lab.complete('experimenter', 'submit', { summary: 'Better.', trials, evidence });
  const seen = async () => (await admin.thread({ id })).results[0];
  expect(await seen()).toMatchObject({
    trials: [{ candidate: 0.123, suite: { value: careful } }, { suite: { problem: 'The trial names no setup.' } }],
    evidence: [
      { link: { title: expect.stringMatching(/^\w.+: scripted-\w+, round \d/), suite } },
      { link: { title: (await api.audits.get({ id: audit })).title } },
      { link: { title: expect.any(String) } },
      { link: { gone: true } },
    ],
  });
  // The agent is told nothing of what its ids name.
  expect((await lab.call('thread', { id })).results[0].evidence).toEqual(evidence);

  await api.suites.remove({ suite });
  const { trials: after, evidence: left } = await seen();
  expect([after[0].suite, left[0].link.gone]).toEqual([{ problem: 'The objective’s suite is gone.' }, true]);
  expect(await admin.progress({ objective })).toMatchObject({ baseline: hasty, suite: { gone: true } });
});

it('imports an attached session without its tokens, once, and refuses what is no session', async () => {
  const { api, admin, agent } = await newProject();
  const { call, lease, token } = await agent('lab');
  const held = await lease('proposer');
  await expect(call('attach', { ...held, log: 'Dear diary' })).rejects.toMatchObject({ code: 'not-a-session' });
  const log = textOf(new ClaudeLog().request(`Use ${token} and ${held.leaseToken}.`).reply('Done.'));
  await expect(call('attach', { ...held, log, name: '../up.jsonl' })).rejects.toMatchObject({ code: 'bad-input' });
  expect(await api.sessions.list()).toEqual([]);

  for (let twice = 0; twice < 2; twice++) await call('attach', { ...held, log, requestId: 'once' });
  await expect(call('attach', { ...held, log })).rejects.toMatchObject({ code: 'already-attached' });
  const { session } = await admin.package({ package: held.package });
  expect(session.title).toMatch(/^Use masked-token-\S+ and masked-token-/);
  expect(await api.sessions.list()).toMatchObject([{ id: session.id }]);
  await api.sessions.remove({ id: session.id });
  expect((await admin.package({ package: held.package })).session).toEqual({ id: session.id, gone: true });
});

it('keeps a log that names a folder of this machine waiting for the administrator', async () => {
  const { api, admin, agent } = await newProject();
  const { call, lease } = await agent('lab');
  const held = await lease('proposer');
  const cwd = folderWith({ 'private.txt': 'Mine.' });
  const at = { package: held.package };
  expect(
    await call('attach', { ...held, log: textOf(new ClaudeLog({ cwd }).request('Look.').reply('Done.')) }),
  ).toEqual(at);
  expect([(await admin.package(at)).session.waits, await api.sessions.list()]).toEqual([
    expect.stringContaining(cwd),
    [],
  ]);
  const { session } = await admin.importLog(at);
  expect((await admin.package(at)).session).toEqual({ id: session, gone: false, title: 'Look.' });
  await expect(admin.importLog(at)).rejects.toThrow('No log of pkg-1 waits');
});
