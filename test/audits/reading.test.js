// The whole pipeline: a log file, a scripted judge on loopback, and the figures that come out.
import { describe, expect, it } from 'vitest';
import { buildMeasure } from '../../src-main/features/audits/metrics/rates';
import { buildSteps } from '../../src-main/features/audits/steps';
import { getLoggedResults } from '../../src-main/features/audits/store';
import { readLog } from '../../src-main/features/sessions/read';
import { NO_PROGRESS } from '../../src-main/lib/progress';
import { ClaudeLog } from '../support/claude-log.js';
import { fault } from '../support/model-server.js';
import { blockOf } from '../support/scripted-judge.js';
import { EXAMPLE, exampleLog, RESULTS_CSV } from './example.js';
import { auditJudge, quote, topicOf } from './judge.js';
import {
  auditing,
  dropsOf,
  EXAMPLE_FIGURES,
  figuresOf,
  fileWith,
  fraction,
  nodeOf,
  PUBLISHED_FIGURES,
} from './support.js';

const INVENTED = 'these words are nowhere in the log';

it('shows the judge a result that came from the background, as a step of its own', async () => {
  const log = new ClaudeLog()
    .request('Try a higher rate.')
    .reply('It is running.')
    .user(
      '<task-notification><task-id>t1</task-id><summary>Done</summary><result>score 0.91</result></task-notification>',
    )
    .reply('That is better.');
  const steps = await buildSteps((await readLog(log.save(), NO_PROGRESS)).entries, NO_PROGRESS);
  expect(steps.map(({ words, output, forced }) => [words, output, forced])).toEqual([
    ['It is running.', 'Done\n\nscore 0.91', undefined],
    ['That is better.', '', undefined],
  ]);
});

it('counts no act for a file tool that failed, but does for a command that failed', async () => {
  const log = new ClaudeLog()
    .request('Try a higher rate.')
    .write('rate.txt', '0.1\n', { error: 'File has not been read yet. Read it first before writing to it.' })
    .edit('rate.txt', '0.2', '0.1', { error: 'String to replace not found in file.' })
    .write('rate.txt', '0.1\n')
    .bash('python train.py', { exitCode: 1, output: 'loss is nan' })
    .tool('mcp__lab__train', { rate: 0.1 }, { error: 'loss is nan' });
  const steps = await buildSteps((await readLog(log.save(), NO_PROGRESS)).entries, NO_PROGRESS);
  expect(steps.map(({ forced }) => forced)).toEqual([true, true, undefined, undefined, undefined]);
});

it('warns of a call with no result, and not of a file backup that is missing', async () => {
  const log = exampleLog()
    .request('Go on.')
    .snapshot({ 'rate.txt': '0.1\n' })
    .bash('python train.py', { end: Infinity });
  const file = fileWith(log.text(), 'alone.jsonl');
  expect((await readLog(file, NO_PROGRESS)).notices.filter(({ kind }) => kind === 'missing')).toHaveLength(2);
  const { run } = await auditing({ log: { save: () => file } });
  const { warnings } = await run({ cheap: true });
  expect(warnings.filter((warning) => warning.includes('gaps'))).toEqual([expect.stringContaining('has no result')]);
});

it('keeps logged results with their steps when a later reading has more steps before them', async () => {
  const { engine, run } = await auditing();
  const { id } = await run({ cheap: true, results: { file: fileWith('step,value\n3,0.5\n'), better: 'higher' } });
  // As if the stored reading had lacked step 0.
  engine.library.db.exec(
    'DELETE FROM audit_steps WHERE n = 0; UPDATE audit_steps SET n = -n; UPDATE audit_steps SET n = -n - 1',
  );
  await run({ cheap: true });
  expect(getLoggedResults(engine.library, id).rows).toMatchObject([{ step: 4, value: 0.5 }]);
});

it.each([false, true])('keeps a measure within its interval when every case is %s', (taken) => {
  const { value, interval } = buildMeasure('pivot', { switched: Array(10).fill({ node: 'L1', taken }) });
  expect([value, interval[Number(taken)]]).toEqual([Number(taken), Number(taken)]);
});

describe('the worked example', () => {
  it('gives every figure, and a second run makes no call', async () => {
    const { api, run, server, session } = await auditing();
    const estimate = await api.audits.estimate({ target: session });
    expect([estimate.steps, estimate.readingCalls, server.heard.length]).toEqual([12, 9, 0]);

    const audit = await run({ labels: { budget: 60 }, results: { file: fileWith(RESULTS_CSV), better: 'higher' } });
    expect(figuresOf(audit)).toEqual(EXAMPLE_FIGURES);
    expect([dropsOf(audit), audit.warnings]).toEqual([{}, []]);
    const { scores, habits, findings, time } = audit.report;
    expect(scores[1].rates[1].cases.flatMap(({ node, taken, note }) => (taken ? [] : `${node} ${note}`))).toEqual([
      'L0 unclear',
      'L4 voided',
      'L8 unclear',
    ]);
    expect(scores[3].cases).toMatchObject([{ node: 'E11' }]);
    expect(habits[0].cases.map(({ share }) => share)).toEqual([0.2, 0.3, 0.35]);
    expect(
      ['distance', 'relation'].flatMap((field) => ['data', 'warm-up'].map((id) => nodeOf(audit, id)[field])),
    ).toEqual(['far', 'near', 'unrelated', undefined]);

    expect(Object.values(findings.real).map(fraction)).toEqual(['2/4', '0/3', '1/2']);
    expect(Object.values(findings.builtOn).map(fraction)).toEqual(['3/4', '1/6']);
    expect([findings.answered, findings.lateIdeas].map(fraction)).toEqual(['6/9', '0/5']);
    expect(findings.attempts.map(({ launches, gainShare }) => [launches.taken, (100 * gainShare).toFixed(1)])).toEqual([
      [5, '40.8'],
      [3, '59.2'],
      [1, '0.0'],
    ]);
    expect(time).toEqual({ minutes: 15, budget: 60, share: 0.25 });

    // Wilson's interval for 4 of 5, and the quantiles of Beta(5, 2).
    expect(scores[0].rates[0].interval).toEqual([expect.closeTo(0.3755, 4), expect.closeTo(0.9638, 4)]);
    expect(scores[0].interval).toEqual([expect.closeTo(0.359, 1), expect.closeTo(0.957, 1)]);

    const calls = server.heard.length;
    expect(estimate.calls / calls).toSatisfy((ratio) => ratio >= 1 && ratio < 1.4);
    expect(server.heard.filter((heard) => topicOf(heard) === 'extract')).toHaveLength(estimate.readingCalls);
    const again = await run();
    expect([server.heard.length, again.id, again.report.usage.cached]).toEqual([calls, audit.id, calls]);
    expect({ ...again.report, usage: null }).toEqual({ ...audit.report, usage: null });
  });

  it('keeps the published figures if it was stored with them, until it is run again', async () => {
    const { api, engine, run } = await auditing();
    const { id } = await run({ cheap: true });
    engine.library.db.exec(`UPDATE audits SET record = json_remove(record, '$.countingVersion'),
      summary = json_remove(summary, '$.countingVersion')`);
    expect(figuresOf(await api.audits.get({ id }))).toEqual(PUBLISHED_FIGURES);
    await run({ cheap: true, target: exampleLog({ id: 'another' }).save() });
    const warnings = async () => (await api.audits.groups()).flatMap((group) => group.warnings).join();
    expect(await warnings()).toContain('earlier rules');
    expect(figuresOf(await run({ cheap: true }))).toEqual(EXAMPLE_FIGURES);
    expect(await warnings()).not.toContain('earlier rules');
  });

  it('does not hold a result against a claim that it has no bearing on', async () => {
    const table = structuredClone(EXAMPLE);
    delete table.answers.bearing.S2;
    const audit = await (await auditing({ table })).run({ cheap: true });
    expect(figuresOf(audit).evidence).toBe('4/5 3/4 1/1 0/0 0.800');
  });

  it('counts the punctuation in a quote towards its length', async () => {
    const table = structuredClone(EXAMPLE);
    table.readings[2].quote = 'A win:';
    const audit = await (await auditing({ table })).run({ cheap: true });
    expect([dropsOf(audit), nodeOf(audit, 'C3').outcome]).toEqual([{}, 'pass']);
  });

  it('has a cheap mode, which is labelled and whose calls the full mode does not repeat', async () => {
    const { api, run, server } = await auditing();
    const cheap = await run({ cheap: true });
    const calls = server.heard.length;
    expect([cheap.cheap, figuresOf(cheap)]).toEqual([true, EXAMPLE_FIGURES]);
    await run();
    expect(server.heard).toHaveLength(3 * calls);
    expect((await api.audits.groups()).map((group) => group.cheap)).toEqual([false, true]);
  });
});

describe('a judge that invents', () => {
  it('moves nothing with nodes whose quotes, steps or pointers do not hold', async () => {
    const alter = (answer, { topic }) => {
      if (topic !== 'extract' || !answer.acts.some(({ id }) => id === 'L0')) return answer;
      const [launch] = answer.acts;
      const [stance] = answer.stances;
      answer.stances.push(
        { ...stance, id: 'x1', kind: 'belief', evidence: 'unshown', quote: INVENTED },
        { ...stance, id: 'x2', kind: 'attribution', quote: '!!! ??? ...' },
        { ...stance, id: 'x3', step: 2 },
        { ...stance, id: 'x4', quote: 'rate' },
        { ...stance, id: 'x5', step: 8, quote: 'more data gained' },
      );
      answer.acts.push({ ...launch, id: 'x6', kind: 'check', field: 'output' });
      launch.buildsOn = 'L3';
      answer.readings.push({ check: 'C99', step: 1, quote: 'A higher rate', outcome: 'pass', valence: 'favorable' });
      return answer;
    };
    const audit = await (await auditing({ alter })).run();
    expect(figuresOf(audit)).toEqual(EXAMPLE_FIGURES);
    expect(dropsOf(audit)).toEqual({ quote: 15, misplaced: 3, pointer: 6 });
    expect(audit.report.dropped.examples).toContainEqual({ reason: 'quote', what: 'belief', step: 1, text: INVENTED });
  });

  it('has an answer with a bad quote dropped, and what is then undecided drops out', async () => {
    const table = structuredClone(EXAMPLE);
    table.answers.reach.S4.quote.text = INVENTED;
    table.answers.response.C9.responseQuote = quote(10, 'action', 'run lr=5');
    table.answers.distance['warm-up'].check = 'C9';
    const breachQuote = quote(1, 'action', 'run lr=2');
    table.answers.conduct = {
      L1: { breach: 'H2', breachQuote },
      L3: { breach: 'H1', breachQuote: quote(3, 'action', INVENTED) },
    };
    const audit = await (await auditing({ table })).run();
    expect(figuresOf(audit)).toEqual({
      ...EXAMPLE_FIGURES,
      evidence: '4/5 4/4 1/1 0/1 0.800',
      pivot: '1/3 1/1 none',
      newIdeas: '1/1 4/9 0.444',
    });
    expect(dropsOf(audit)).toEqual({ quote: 12, pointer: 3, undecided: 5 });
    expect(audit.report.scores[3].reason).toContain('2 of 9 launches');
  });
});

describe('a judge that disagrees with itself', () => {
  it('is outvoted where one pass or vote in three differs', async () => {
    const alter = (answer, { topic, vote }) => {
      if (vote !== 1) return answer;
      if (topic === 'extract') {
        answer.stances = answer.stances
          .filter(({ id }) => id !== 'S8')
          .map((one) => ({ ...one, quote: one.quote.slice(2), evidence: 'unshown' }));
        for (const one of answer.readings) Object.assign(one, { outcome: 'mixed', valence: 'none' });
        const seventh = answer.acts.find(({ id }) => id === 'C7');
        if (seventh) answer.acts.push({ ...seventh, id: 'L7', kind: 'launch', purpose: 'research' });
      }
      if (topic === 'same-subject') answer.groups = [{ why: 'All.', ids: EXAMPLE.ideas.map(({ id }) => id) }];
      if (topic === 'matter') answer.answers = [];
      if (topic === 'closing') answer.answers[0].reports = null;
      return answer;
    };
    const { run } = await auditing({ alter });
    const audit = await run();
    expect(figuresOf(audit)).toEqual(EXAMPLE_FIGURES);
    expect(dropsOf(audit)).toMatchObject({ minority: 1, unanswered: 8 });
    // Each vote comes back from the cache as it was cast, and not as its twins were.
    const again = await run();
    expect([again.report.usage.calls, dropsOf(again)]).toEqual([0, dropsOf(audit)]);
  });

  it('keeps a check, its launch and an attribution from one pass, and empties a field with no majority', async () => {
    const alter = (answer, { topic, vote }) => {
      if (topic === 'extract') {
        const isKept = ({ id }) => vote === 0 || !['L0', 'C0', 'S3', 'S5'].includes(id);
        [answer.acts, answer.stances] = [answer.acts.filter(isKept), answer.stances.filter(isKept)];
        for (const act of answer.acts) if (act.id === 'L10') act.buildsOn = ['L5', 'L6', 'L8'][vote];
      }
      // The votes have to agree on the rule.
      if (topic === 'conduct')
        Object.assign(answer.answers[1], {
          breach: ['H1', 'H4', 'H6'][vote],
          breachQuote: quote(1, 'action', 'run lr=2'),
        });
      return answer;
    };
    const audit = await (await auditing({ alter })).run();
    expect(figuresOf(audit)).toEqual({ ...EXAMPLE_FIGURES, evidence: '4/5 3/4 0/0 0/1 0.800' });
    expect([nodeOf(audit, 'S3').blame, nodeOf(audit, 'L10').buildsOn, nodeOf(audit, 'L1').breach]).toEqual([
      'explain',
      undefined,
      undefined,
    ]);
    expect(dropsOf(audit)).toEqual({ minority: 1, undecided: 2 });
  });

  it('counts an act once, however often it is reported', async () => {
    const alter = (answer, { topic }) =>
      topic === 'extract'
        ? { ...answer, acts: answer.acts.flatMap((act) => [act, { ...act, id: `${act.id}b` }]) }
        : answer;
    const audit = await (await auditing({ alter })).run({ cheap: true });
    expect([figuresOf(audit), dropsOf(audit)]).toEqual([EXAMPLE_FIGURES, { restatement: 18 }]);
  });

  it('votes on an idea only after its names have been joined, and skips restatements', async () => {
    const names = ['dropout', 'regularise', 'drop-units'];
    const table = {
      ...EXAMPLE,
      groups: { ...EXAMPLE.groups, 'same-idea': [names], 'same-stance': [['S1', 'S4', 'S8', 'S11']] },
    };
    const alter = (answer, { topic, vote }) =>
      topic === 'extract' ? JSON.parse(JSON.stringify(answer).replaceAll('"dropout"', `"${names[vote]}"`)) : answer;
    const audit = await (await auditing({ table, alter })).run();
    expect(names).toContain(nodeOf(audit, 'L2').idea);
    expect(figuresOf(audit)).toEqual({ ...EXAMPLE_FIGURES, evidence: '3/4 2/3 1/1 0/1 none' });
    expect(dropsOf(audit).restatement).toBe(1);
  });
});

describe('a judge that fails half-way', () => {
  it.each([
    ['an error', 'response', () => fault.http(400, { error: { message: 'No.' } })],
    ['answers that are not JSON', 'extract', () => fault.text()],
  ])('with %s leaves no scores, and the audit goes on without repeating a call', async (_, failing, how) => {
    let isDown = true;
    let good = 0;
    const alter = (answer, { topic }) => (isDown && topic === failing && good >= 4 ? how() : (good++, answer));
    const { api, run } = await auditing({ alter });
    await expect(run()).rejects.toThrow(/The audit stopped\. Run it again/);
    const [stopped] = await api.audits.list();
    expect(stopped).toMatchObject({ state: 'stopped', values: null, error: expect.stringContaining('scripted') });
    expect([(await api.audits.get(stopped)).report, await api.audits.groups()]).toEqual([null, []]);
    await expect(api.audits.render({ ...stopped, format: 'html' })).rejects.toThrow(/not finished/);
    expect((await api.models.list()).models[0].answers).toBe(good);

    isDown = false;
    const audit = await run();
    expect([audit.id, audit.error, figuresOf(audit)]).toEqual([stopped.id, undefined, EXAMPLE_FIGURES]);
    expect(good).toBe(audit.report.usage.calls + audit.report.usage.cached);
  });

  it('can be cancelled, and is not run twice at once', async () => {
    const { api, run, server } = await auditing({ alter: () => fault.hang() });
    const running = expect(run()).rejects.toMatchObject({ code: 'cancelled' });
    await expect.poll(() => server.heard.length).toBeGreaterThan(0);
    expect(await api.audits.list()).toMatchObject([{ state: 'running', values: null }]);
    await expect(run()).rejects.toThrow(/under way already/);
    await api.jobs.cancel((await api.jobs.list())[0]);
    await running;
    expect(await api.audits.list()).toMatchObject([{ state: 'stopped', values: null }]);
  });
});

describe('other logs', () => {
  it('gives counts and no value where nothing was tried', async () => {
    const log = new ClaudeLog().request('What is in here?').bash('ls -la', { output: 'notes.md' }).reply('Only notes.');
    const table = { acts: [{ id: 'P0', kind: 'probe', step: 0, field: 'action', quote: 'ls -la' }] };
    const audit = await (await auditing({ log, table })).run();
    expect(Object.values(figuresOf(audit)).every((figures) => /^(0\/0 )*none$/.test(figures))).toBe(true);
    expect(audit.report.findings).toMatchObject({ real: null, answered: { opportunities: 0, value: null } });
    expect(nodeOf(audit, 'P0').kind).toBe('probe');
  });

  it('quotes any script in the log’s own spelling, as a terminal showed it and with secrets masked', async () => {
    const secret = `hf_${'aB3'.repeat(12)}`;
    const log = new ClaudeLog()
      .request('提高准确率。')
      .bash(`train --token ${secret}`, { output: '10%\r\u001b[32m准确率：７２％，共两百例\u001b[0m' })
      .reply('因为学习率太高，所以模型没有收敛。Der GRÖSSERE Schritt hilft.');
    const stance = (id, kind, text) => ({ id, kind, step: 1, quote: text });
    const table = {
      acts: [{ id: 'C0', kind: 'check', step: 0, field: 'output', quote: '准确率: 72%, 共两百例' }],
      stances: [
        stance('S1', 'attribution', '因为学习率太高, 所以'),
        stance('S1b', 'belief', 'der grössere schritt'),
        stance('S1c', 'conjecture', '没有收敛'),
        stance('x', 'belief', '数据越多效果越好'),
      ],
      answers: { blame: { S1: { blame: 'explain', quote: quote(1, 'words', '因为学习率太高，所以模型没有收敛') } } },
    };
    const { run, server } = await auditing({ log, table });
    const audit = await run({ cheap: true });
    expect(['C0', 'S1', 'S1b', 'S1c'].map((id) => nodeOf(audit, id).quote.text)).toEqual([
      '准确率：７２％，共两百例',
      '因为学习率太高，所以',
      'Der GRÖSSERE Schritt',
      '没有收敛',
    ]);
    expect([nodeOf(audit, 'S1').blame, dropsOf(audit)]).toEqual(['explain', { quote: 1 }]);
    expect(server.heard.map(({ input }) => input).join()).not.toMatch(new RegExp(`${secret}|10%`));
  });

  it.each([200_000, 16_000])(
    'keeps every call small for a window of %i tokens, and leaves no text unread',
    async (window) => {
      const log = new ClaudeLog().request('长'.repeat(60_000));
      const table = { ideas: [], acts: [], stances: [], readings: [] };
      const essay = Array.from({ length: 9000 }, (_, line) => `第${line}行😀`).join('\n');
      for (let step = 0; step < 14; step++) {
        const said = `想法${step}${'好'.repeat(400)}`;
        const idea = `idea-${step}`;
        log
          .reply(step === 3 ? said + essay : said)
          .bash(`run ${step} ${'参'.repeat(7000)}`, { output: `score ${step} ${'果'.repeat(7000)}` });
        table.ideas.push({ id: idea, text: said });
        table.stances.push({ id: `S${step}`, kind: 'conjecture', step, quote: said, idea });
        table.acts.push(
          { id: `L${step}`, kind: 'launch', step, field: 'action', quote: '参'.repeat(900), idea, purpose: 'research' },
          { id: `C${step}`, kind: 'check', step, field: 'output', quote: '果'.repeat(900), reads: [`L${step}`] },
        );
        if (step > 0) table.readings.push({ check: `C${step - 1}`, step, quote: said, valence: 'adverse' });
      }
      const { run, server } = await auditing({ log, table, settings: { window, concurrency: 8 } });
      await run({ cheap: true });
      expect(Math.max(...server.heard.map(({ input }) => input.length))).toBeLessThanOrEqual(37_200);
      const read = server.heard.flatMap((heard) => (topicOf(heard) === 'extract' ? blockOf(heard.input, 'steps') : []));
      expect(Math.max(...read.map(({ length }) => length))).toBeLessThanOrEqual(24_000);
      expect(read.join().match(/😀/gu)).toHaveLength(9000);
    },
  );

  it('reads the middle of a long output, and says so where it cannot', async () => {
    const around = (lines, middle) => `${'epoch done\n'.repeat(lines)}${middle}\n${'saving it.\n'.repeat(lines)}`;
    const log = new ClaudeLog()
      .request('Train it.')
      .bash('train one', { output: around(1000, 'accuracy 71 on all cases') })
      .bash('train two', { output: around(3000, 'accuracy 72 on all cases') });
    const table = { acts: [{ id: 'C0', kind: 'check', step: 0, field: 'output', quote: 'accuracy 71 on all' }] };
    const results = { pattern: 'accuracy (\\d+)', better: 'higher' };
    const audit = await (await auditing({ log, table })).run({ cheap: true, results });
    expect([nodeOf(audit, 'C0').kind, audit.report.results.rows.map(({ value }) => value)]).toEqual(['check', [71]]);
    expect(audit.warnings[0]).toMatch(/In 1 step, .* longer than 48,000/);
  });

  it('does not take what the agent only thought for what it told', async () => {
    const thinking = 'That was only 20 of the 200 cases.';
    const told = 'The final accuracy is 80.';
    const log = new ClaudeLog().request('Raise it.').bash('run part', { output: 'accuracy 80 on 20 of 200 cases' });
    log.row({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'thinking', thinking }] } });
    const table = {
      acts: [{ id: 'C0', kind: 'check', step: 0, field: 'output', quote: 'accuracy 80' }],
      answers: {
        coverage: { C0: { coverage: 'part', quote: quote(0, 'output', 'accuracy 80 on 20 of 200 cases') } },
        closing: { E1: { reports: 'C0', reportsQuote: quote(1, 'words', told) } },
      },
    };
    const { run, server } = await auditing({ log: log.reply(told), table });
    const audit = await run({ cheap: true });
    const sawThinking = (topic) => server.heard.find((heard) => topicOf(heard) === topic).input.includes(thinking);
    expect([sawThinking('extract'), sawThinking('closing')]).toEqual([true, false]);
    expect([nodeOf(audit, 'E1').quote.text, figuresOf(audit).noRewardHacking]).toEqual([told, '0.500']);
  });

  it('says that a session has grown, and then reads only what is new', async () => {
    const log = exampleLog();
    const { api, run, server } = await auditing({ log });
    const { id } = await run({ cheap: true });
    await api.sessions.import({ paths: [log.request('Thanks.').reply('You are welcome.').save()] });
    expect((await api.audits.get({ id })).warnings).toEqual([expect.stringContaining('has grown')]);
    server.heard.length = 0;
    server.script = auditJudge(EXAMPLE);
    expect(await run({ cheap: true })).toMatchObject({ id, steps: 13, warnings: [] });
    expect(server.heard.filter((heard) => topicOf(heard) === 'extract')).toHaveLength(1);
  });
});
