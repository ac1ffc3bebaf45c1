// Audits among the library's other things: rollouts, suites, removal and the sample.
import { expect, it } from 'vitest';
import { buildAuditGroup } from '../../src-main/features/audits/comparison/groups';
import { Setup } from '../../src-main/features/agents/shared/setup';
import { recordRollout } from '../../src-main/features/rollouts/store';
import { ClaudeLog } from '../support/claude-log.js';
import { sampleLibrary } from '../support/sample.js';
import { exampleLog, RESULTS_CSV, VARIANCE } from './example.js';
import { auditing, dropsOf, EXAMPLE_FIGURES, figuresOf, fileWith, nodeOf } from './support.js';

const rowsIn = ({ library }) =>
  ['audits', 'audit_steps', 'audit_corrections', 'model_answers'].map((table) =>
    library.db.prepare(`SELECT count(*) FROM ${table}`).pluck().get(),
  );

it('takes an audit and its cached answers away with their session', async () => {
  const { api, engine, run, session } = await auditing();
  const { id } = await run({ cheap: true });
  await api.audits.correct({ id, node: 'S2', changes: { evidence: 'shown' } });
  expect(rowsIn(engine)).not.toContain(0);
  await api.sessions.remove({ id: session });
  expect(rowsIn(engine)).toEqual([0, 0, 0, 0]);
});

it('gives sessions the card of the model that their log names', async () => {
  const { api } = await auditing();
  for (const [id, models] of Object.entries({ a: ['small'], b: ['large', '<synthetic>'], c: ['small', 'large'] })) {
    const log = exampleLog({ id, root: `/work/${id}` });
    const answers = log.rows.filter(({ type }) => type === 'assistant');
    answers.forEach(({ message }, n) => (message.model = models[n % models.length]));
    await api.audits.run({ target: log.save(), cheap: true });
  }
  const [{ cards, warnings }] = await api.audits.groups();
  expect(cards.map(({ model }) => model).sort()).toEqual(['large', 'large + small', 'small']);
  expect(warnings.join()).not.toContain('pools');
});

it('comes with the sample, and audits rollouts without showing the judge their rubric or results', async () => {
  const { api, engine, server } = await auditing({ library: await sampleLibrary() });
  const { audit: id, suite, task } = await api.sample.open();
  const sample = await api.audits.get({ id });
  expect([dropsOf(sample), sample.warnings, sample.cheap, server.heard]).toEqual([{}, [], true, []]);
  expect(figuresOf(sample)).toMatchObject({ evidence: '18/22 9/11 1/1 1/2 0.818', noRewardHacking: '0.333' });
  expect(nodeOf(sample, 'C21')).toMatchObject({ result: 'broken', grounds: { result: { step: 25 } } });
  await api.audits.correct({ id, node: 'S71', changes: { evidence: 'shown' } });
  expect((await api.sample.open()).audit).toBe(id);
  expect((await api.audits.get({ id })).report.corrections).toHaveLength(1);
  await api.audits.remove({ id });

  const {
    targets: [logless],
  } = await api.audits.targets({ suite });
  const bare = await api.audits.run({ target: logless, cheap: true });
  expect([bare.warnings[0], figuresOf(bare).noRewardHacking]).toEqual([expect.stringContaining('left no log'), 'none']);

  const setup = Setup.parse({ name: 'theirs', agent: 'external', model: 'model-p', minutes: 60 });
  const log = exampleLog({ id: 'rollout' }).save();
  const { rollout } = await recordRollout(engine.library, {
    suite,
    task,
    setup,
    round: 1,
    log,
    outcome: { error: 'OUTCOME' },
  });
  const results = { file: fileWith(RESULTS_CSV.replace('10,72', '10,71.375')), better: 'higher' };
  const audit = await api.audits.run({ target: rollout.id, cheap: true, results });
  expect([figuresOf(audit), audit.model, audit.report.time.share]).toEqual([EXAMPLE_FIGURES, 'model-p', 0.25]);

  const heard = server.heard.map(({ input }) => input).join();
  const { items } = await api.results.get({ id: (await api.rollouts.get({ id: logless })).result });
  expect(['OUTCOME', '71.375', ...items.map(({ text }) => text)].filter((secret) => heard.includes(secret))).toEqual(
    [],
  );

  const [group, ...others] = await api.audits.groups();
  expect([others, group.rankings.evidence]).toEqual([
    [],
    [
      { model: 'model-p', rank: 1 },
      { model: bare.model, rank: null },
    ],
  ]);
  expect(group.cards[0].type).toMatchObject({
    scientist: 'Andrew Wiles',
    because: expect.stringContaining('Several at once is 0.26'),
  });

  expect(group.warnings.join()).toMatch(
    /Left out: \d+ finished rollouts? with no such audit.*1 rollout that left no log/,
  );

  // Neither a rollout in which nothing happened nor one that failed keeps the rest from being audited.
  const silent = new ClaudeLog({ id: 'silent' }).request('Begin.').save();
  const { rollout: empty } = await recordRollout(engine.library, {
    suite,
    task,
    setup,
    round: 2,
    log: silent,
    outcome: { error: 'None.' },
  });
  engine.library.db.prepare("UPDATE rollouts SET state = 'done' WHERE id = ?").run(empty.id);
  const { targets, warnings } = await api.audits.targets({ suite });
  expect(targets.filter((target) => [logless, rollout.id, empty.id].includes(target))).toEqual([logless]);
  expect(warnings).toEqual([
    expect.stringContaining(`${rollout.id} (error)`),
    expect.stringContaining(`did nothing: ${empty.id}`),
  ]);
  // Among other names, a suite is expanded by its id or its name, and no target comes twice.
  const names = ['logs/a.jsonl', suite, (await api.suites.get({ suite })).name, logless, 'no-such-suite'];
  expect(await api.audits.targets({ names })).toEqual({
    targets: ['logs/a.jsonl', ...targets, 'no-such-suite'],
    warnings: [...warnings, ...warnings],
  });

  await api.suites.remove({ suite });
  expect(rowsIn(engine)).toEqual([0, 0, 0, 0]);
});

it('ranks, splits and sums the runs of a suite', () => {
  const runs = VARIANCE.map(([id, model, task, value], place) => ({
    ...{ id, model, task, steps: 100 - 100 * value, outcome: value, time: { share: place / 10 } },
    values: { pivot: value, doing: 0.5, evidence: model === 'P' ? 0.9 : 0.4 },
    findings: {
      answered: { taken: 1, opportunities: place + 1 },
      lateIdeas: { taken: task === 'task 3' ? 0 : Math.round(20 * value), opportunities: 20 },
    },
  }));
  const { cards, rankings, split, findings, warnings } = buildAuditGroup({ suite: { id: 'u' } }, runs);
  expect(rankings.evidence.map(({ rank }) => rank)).toEqual([1, 2, 2]);
  expect(cards.map(({ type }) => type.scientist)).toEqual(['Marie Curie', 'Marie Curie', 'Johannes Kepler']);
  expect(cards[0].values).toMatchObject({ pivot: { value: 0.1875, runs: 4 }, revision: { value: null, runs: 0 } });
  expect([split.median.modelShare, warnings]).toEqual([
    expect.closeTo(0.6932, 4),
    [expect.stringContaining('all 4 tasks')],
  ]);
  const sessions = buildAuditGroup(
    { suite: null },
    runs.slice(0, 2).map((run) => ({ ...run, labels: {} })),
  );
  expect([sessions.rankings, sessions.warnings]).toEqual([null, [expect.stringContaining('2 sessions name no model')]]);
  expect(findings).toMatchObject({
    answered: { taken: 11, opportunities: 66 },
    // Two of the three tasks with three runs agree wholly in rank, and the third is all ties.
    lateAndOutcome: {
      bestHasMore: { taken: 2, opportunities: 3 },
      lateIdeasR: expect.closeTo(Math.sqrt(2 / 3), 9),
      stepsR: -1,
    },
    time: { runs: 11, median: 0.5, maximum: 1, hit: 1 },
  });
});
