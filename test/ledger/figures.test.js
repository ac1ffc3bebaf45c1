// What the ledger says of a queue, a score and an outcome.
import { expect, it } from 'vitest';
import { newProject, OBJECTIVE } from './support.js';

it('blames a hold only where work for the role waits behind it', async () => {
  const { admin, project, objective, agent } = await newProject();
  const { id: held } = await admin.addObjective({ project, ...OBJECTIVE, name: 'Smaller' });
  const lab = await agent('lab');
  const why = async () => (await admin.why({ agent: lab.id, project, role: 'experimenter' })).noWork;
  await admin.hold({ id: held, reason: 'Not now.' });
  expect((await why()).code).toBe('nothing-queued');
  await admin.propose({ objective, title: 'Cache it' });
  expect(await why()).toMatchObject({
    code: 'gate-waiting',
    reason: 'The hypothesis gate has 1 waiting for a review.',
  });

  await admin.editProject({ project, hypothesisGate: 'off' });
  await admin.propose({ objective: held, title: 'Pack it' });
  expect((await why()).reason).toBe('The hypothesis gate has 1 waiting for a review. Smaller is on hold: Not now.');
  await admin.hold({ id: objective, reason: 'Nor this.' });
  expect((await why()).code).toBe('on-hold');
});

it('names a paused objective that has work, and both a held idea and a waiting review', async () => {
  const { admin, project, objective, agent } = await newProject({ hypothesisGate: 'off' });
  const { id: other } = await admin.addObjective({ project, ...OBJECTIVE, name: 'Smaller' });
  const lab = await agent('lab');
  const why = async (role = 'experimenter') => (await admin.why({ agent: lab.id, project, role })).noWork.reason;
  const approved = await admin.propose({ objective: other, title: 'Pack it' });
  await admin.editObjective({ objective: other, state: 'paused' });
  expect(await why()).toBe('Smaller is paused.');

  await admin.editProject({ project, hypothesisGate: 'required' });
  const own = await lab.complete('proposer', 'propose', { title: 'Cache it' });
  expect(own.objective).toBe(objective);
  await admin.editObjective({ objective: other, state: 'active' });
  await admin.hold({ id: approved.id, reason: 'Not now.' });
  expect(await why()).toMatch(/on hold \(1 task\)\. The hypothesis gate has 1 waiting for a review\.$/);
  await admin.hold({ id: own.id, reason: 'Nor this.' });
  expect(await why()).toContain('1 waiting for a review, 1 of them on hold.');
  expect(await why('reviewer')).toBe('Only the agent’s own work waits for a review.');
});

it('takes only fractions as the scores of a suite', async () => {
  const { api, admin, project, agent } = await newProject({ hypothesisGate: 'off' });
  const { id: suite } = await api.suites.create({ name: 'nightly' });
  await expect(admin.addObjective({ project, name: 'Score', suite, unit: '%' })).rejects.toThrow('fraction');
  const { id: objective } = await admin.addObjective({ project, name: 'Score', suite });
  await expect(admin.setBaseline({ objective, value: 41.2 })).rejects.toThrow('For 41.2%, give 0.412.');
  await admin.setBaseline({ objective, value: 0.412 });

  await admin.propose({ objective, title: 'Be careful' });
  const lab = await agent('lab');
  const lease = await lab.lease('experimenter');
  const submit = (trial) => lab.call('submit', { ...lease, summary: 'Better.', trials: [trial] });
  await expect(submit({ candidate: 98 })).rejects.toThrow('fraction');
  await expect(submit({ candidate: 0.98, baseline: -1 })).rejects.toThrow('fraction');
  expect((await submit({ candidate: 0.98, baseline: 0 })).value).toBe(0.98);
});

it('keeps the current outcome when an older report is corrected', async () => {
  const { admin, project, objective, agent } = await newProject({ hypothesisGate: 'off', resultGate: 'off' });
  await admin.propose({ objective, title: 'Cache it' });
  const lab = await agent('lab');
  const result = await lab.complete('experimenter', 'submit', { summary: 'Faster.', trials: [{ candidate: 1 }] });
  const { id: changeSet } = await lab.complete('integrator', 'integrate', { results: [result.id], reference: 'pr' });
  const report = async (outcome, corrects) =>
    (await admin.report({ changeSet, outcome, reason: 'Seen.', corrects })).id;
  const current = async () => (await admin.integrations({ project })).rows[0].outcome;

  const first = await report('unknown');
  const adopted = await report('adopted');
  const correction = await report('submitted', first);
  expect(await current()).toBe('adopted');
  await report('withdrawn', correction);
  expect(await current()).toBe('adopted');
  await report('partially-adopted', adopted);
  expect(await current()).toBe('partially-adopted');
});
