import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles } from '../support/files.js';
import { fault, KEY, startModelServer } from '../support/model-server.js';
import { fail, look, pass, quote, scriptedJudge } from '../support/scripted-judge.js';
import { AT_CUT, newApi, rubricOf, smallStudy } from '../support/api.js';

const JUDGED = { kind: 'judge' };
const CHECKS = { a: JUDGED, b: JUDGED, c: JUDGED, d: JUDGED, code: { kind: 'exists', path: 'train.py' } };
const [PASS, FAIL] = [pass, fail].map((verdict) => verdict(quote('train.py', 'print(2)')));

/** Passes the items with these ids, and fails the others. */
const passing = (ids) => scriptedJudge(({ item }) => (ids.includes(/Item (\w+)/.exec(item)[1]) ? PASS : FAIL));
const verdictsOf = ({ items }) => items.map(({ verdict }) => verdict).join(' ');

async function setUp(script, checks = CHECKS) {
  const [{ api, library }, server] = await Promise.all([newApi(), startModelServer(script)]);
  onTestFinished(server.close);
  await server.addTo(api, 'anthropic');
  const { log, project } = smallStudy();
  const { id: task } = await api.tasks.cut({ session: log, project, at: 2 });
  await api.tasks.edit({ id: task, fields: { rubric: rubricOf(checks) } });
  const folder = folderWith({ ...AT_CUT, 'train.py': 'print(2)\n' });
  const order = { task, delivery: { folder, message: 'Done.' } };
  return { api, server, library, task, folder, order, grade: (more) => api.results.grade({ ...order, ...more }) };
}

test('finished work is kept, a second run does only the rest, and the key is stored nowhere', async () => {
  const { api, server, library, grade } = await setUp(
    scriptedJudge(({ item }) => (/[cd]\./.test(item) ? fault.rateLimit() : PASS)),
  );
  const first = await grade();
  expect(verdictsOf(first)).toBe('pass pass ungraded ungraded pass');
  expect(first.items[2].evidence).toContain('is rate-limited');

  Object.assign(server, { script: passing('c'), heard: [] });
  const second = await grade();
  expect(verdictsOf(second)).toBe('pass pass pass fail pass');
  expect([server.heard.length, second.usage]).toMatchObject([2, { calls: 2, cached: 2 }]);

  const mended = await api.results.regrade({ id: first.id, scope: 'ungraded' });
  expect([mended.id, verdictsOf(mended), mended.usage.calls]).toEqual([first.id, verdictsOf(second), 0]);
  expect((await api.models.list()).models).toMatchObject([{ answers: 4, usage: { calls: 4, cached: 4 } }]);
  expect(Object.values(readFiles(library, 'latin1')).filter((bytes) => bytes.includes(KEY))).toEqual([]);
});

test('a verdict that was not accepted does not stay in the way of a second run', async () => {
  const { server, grade } = await setUp(
    scriptedJudge(() => pass('nothing')),
    { a: JUDGED },
  );
  expect(verdictsOf(await grade())).toBe('ungraded');
  server.script = passing('a');
  expect(verdictsOf(await grade())).toBe('pass');
});

test('the estimate asks no model, and no model is asked unless it is wanted', async () => {
  const { api, server, task, order, grade } = await setUp(passing(''));
  const estimate = await api.results.estimate({ ...order, votes: 2 });
  expect(verdictsOf(await grade({ judges: [] }))).toBe('ungraded ungraded ungraded ungraded pass');
  await api.tasks.tryItem({
    id: task,
    item: { id: 'a', text: 'A.', source: 'norm', dimension: 'constraint', check: JUDGED },
  });
  await expect(grade({ judges: ['other'] })).rejects.toThrow(
    'There is no model called other. The library has scripted.',
  );
  expect(server.heard).toEqual([]);

  const { usage } = await grade({ votes: 2 });
  expect([estimate.items, estimate.calls, usage.calls]).toEqual([4, 8, 8]);
  expect(Math.abs(estimate.inputTokens / usage.inputTokens - 1)).toBeLessThan(0.25);
});

describe('regrading', () => {
  test('needs neither the folder nor the log, and tells the judge nothing of the setup', async () => {
    const reading = scriptedJudge(({ looks }) =>
      looks.length > 0 ? pass(quote('', 'accuracy 0.93', 'log')) : look({ tool: 'read', in: 'log' }),
    );
    const { api, server, folder, grade } = await setUp(reading, { a: JUDGED });
    const writer = new ClaudeLog({ cwd: folder }).request('Go.').edit('train.py', '1', '2', { before: 'print(1)\n' });
    const log = writer.bash(`python ${folder}/train.py`, { output: 'accuracy 0.93' }).reply('Done.').save();
    const { id } = await grade({ delivery: { folder, log }, judges: [] });
    for (const gone of [folder, log]) fs.rmSync(gone, { recursive: true });

    expect(verdictsOf(await api.results.regrade({ id }))).toBe('pass');
    const { input } = server.heard.at(-1);
    expect(input).toContain('$ python train.py\naccuracy 0.93\n\nagent> Done.');
    expect(input).not.toMatch(new RegExp(`claude|\\bEdit\\b|${folder}`, 'i'));
  });

  test("keeps a verdict that the new judge cannot replace, and a person's decision on top", async () => {
    const { api, server, grade } = await setUp(passing('abcd'));
    const { id } = await grade();
    await api.results.decide({ id, item: 'a', verdict: 'pass', reason: 'Seen.' });
    await server.addTo(api, 'google', { name: 'other' });
    server.script = scriptedJudge(({ item }) => (item === 'Item b.' ? fault.refusal() : FAIL));

    const again = await api.results.regrade({ id, judges: ['other'] });
    expect(verdictsOf(again)).toBe('pass pass fail fail pass');
    expect(again.items[0].grader.verdict).toBe('fail');
    expect(again.warnings).toEqual([expect.stringMatching(/^b got no new verdict: The model other refused/)]);
    expect(verdictsOf(await api.results.get({ id }))).toBe(verdictsOf(again));
  });

  test('on the task as it is now makes a new result', async () => {
    const { api, task, grade } = await setUp(passing('a'), { a: JUDGED });
    const first = await grade();
    await api.tasks.edit({ id: task, fields: { rubric: rubricOf({ a: JUDGED, b: JUDGED }) } });
    expect(await api.results.estimate({ id: first.id, scope: 'latest' })).toMatchObject({ items: 2 });
    const second = await api.results.regrade({ id: first.id, scope: 'latest' });
    expect([second.version, verdictsOf(second), second.usage.calls]).toEqual([first.version + 1, 'pass fail', 1]);
    expect((await api.results.list()).map(({ id }) => id)).toEqual([second.id, first.id]);
  });
});

describe('review', () => {
  test('is blind, and its decisions count', async () => {
    const { api, folder, grade } = await setUp(passing('a'), {
      a: JUDGED,
      mine: { kind: 'person' },
      code: CHECKS.code,
    });
    const { id: result } = await grade();
    const queue = await api.review.queue();
    const entry = await api.review.get({ result, item: 'a' });
    expect(queue).toMatchObject({ entries: [{ result, item: 'a' }, { item: 'mine' }], total: 2, decided: 0 });
    expect(entry).toMatchObject({ message: 'Done.', changes: [{ path: 'train.py' }], item: { text: 'Item a.' } });
    expect(JSON.stringify([queue, entry])).not.toMatch(new RegExp(`verdict|scripted|"pass"|${folder}`, 'i'));

    await api.review.decide({ result, item: 'a', verdict: 'fail' });
    expect(await api.review.queue()).toMatchObject({ entries: [{ item: 'mine' }], decided: 1 });
    expect(verdictsOf(await api.results.get({ id: result }))).toBe('fail ungraded pass');
    await expect(api.review.decide({ result, item: 'code', verdict: 'fail' })).rejects.toThrow('Code decided code');
    await expect(api.review.get({ result, item: 'z' })).rejects.toThrow('has no item z');
  });

  test('compares each judge with the person and with the other, and leaves overrides out', async () => {
    const { api, server, grade } = await setUp(passing('ab'), { ...CHECKS, e: JUDGED, f: JUDGED });
    const { id } = await grade();
    await server.addTo(api, 'openai', { name: 'second' });
    server.script = passing('abc');
    const opinion = await api.results.regrade({ id, scope: 'opinion', judges: ['second'] });
    expect(verdictsOf(opinion)).toBe('pass pass fail fail pass fail fail');

    const decisions = [
      ['a', 'fail'],
      ['a', 'pass'],
      ['b', 'fail'],
      ['c', 'fail'],
      ['d', 'fail'],
      ['e', 'not-applicable'],
    ];
    for (const [item, verdict] of decisions) await api.review.decide({ result: id, item, verdict });
    for (const item of ['b', 'f'])
      await api.results.decide({ id, item, verdict: 'pass', reason: 'On second thought.' });

    const first = 'scripted (anthropic/claude-sonnet-4-5)';
    const second = 'second (openai/gpt-5)';
    const all = { items: 4, bothPass: 1, bothFail: 2, onlyFirst: 1, onlySecond: 0, agreement: 0.75, kappa: 0.5 };
    expect(await api.review.agreement()).toMatchObject([
      {
        ...{
          first,
          second: null,
          all,
          notApplicable: 1,
          disagreements: [{ result: id, item: 'b', firstPasses: true }],
        },
        source: { norm: all, latent: { items: 0, kappa: null } },
        dimension: { constraint: all },
      },
      { first: second, second: null, all: { items: 4, agreement: 0.5, kappa: 0.2 } },
      { first, second, all: { items: 6, bothPass: 2, bothFail: 3, onlySecond: 1, kappa: 2 / 3 } },
    ]);
    expect((await api.review.agreement({ withOverrides: true }))[0].all).toMatchObject({ items: 5, onlySecond: 1 });
    await api.results.remove({ id });
    expect(await api.review.agreement()).toEqual([]);
  });
});
