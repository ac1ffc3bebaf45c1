import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { draftBackgroundFromCues } from '../../src-main/features/authoring/background/track-rules';
import { collectBeforeCut, quotableTextByRequest } from '../../src-main/features/authoring/background/before-cut';
import { containsQuote } from '../../src-main/features/authoring/language/words';
import { readLog } from '../../src-main/features/sessions/read';
import { newApi } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, unpackRecording } from '../support/files.js';
import { fault } from '../support/model-server.js';
import { draftAfter, scriptedDrafter, textsOf } from './support.js';

const unsureIn = ({ leftOut }) => leftOut.filter(({ reason }) => reason === 'unsure');

describe('the Background of the long recording', () => {
  let session;
  let labels;
  beforeAll(async () => {
    const { log, truth } = unpackRecording('claude-code-study');
    session = await readLog(log);
    labels = truth.labels;
  });

  it.each([12, 20, 28, 36])('cites the rules in force at request %i, and no lifted rule or idle plan', (n) => {
    const past = collectBeforeCut(session, n);
    const { statements, leftOut } = draftBackgroundFromCues(past);
    const ended = (rule) => rule.ended_in !== null && rule.ended_in < n;
    const inForce = new Set(labels.rules.filter((rule) => rule.set_in < n && !ended(rule)).map((rule) => rule.set_in));
    const cited = new Set(statements.flatMap(({ requests }) => requests));
    const right = [...cited].filter((request) => inForce.has(request)).length;
    expect(right / inForce.size).toBeGreaterThanOrEqual(0.85);
    expect(right).toBe(cited.size);
    const offered = unsureIn({ leftOut }).flatMap(({ requests }) => requests);
    expect([...inForce].filter((request) => !cited.has(request) && !offered.includes(request))).toEqual([]);

    const lifted = leftOut.filter(({ reason, endedIn }) => reason === 'superseded' && endedIn !== 7);
    expect(lifted.map(({ requests, endedIn }) => [requests[0], endedIn]).sort()).toEqual(
      labels.rules
        .filter(ended)
        .map((rule) => [rule.set_in, rule.ended_in])
        .sort(),
    );
    for (const { text } of lifted) expect(textsOf(statements).join('\n')).not.toContain(text);
    for (const plan of labels.plans_never_executed.filter((request) => request < n)) {
      expect(cited).not.toContain(plan);
      expect(leftOut).toContainEqual(expect.objectContaining({ reason: 'plan', requests: [plan] }));
    }
    expect(textsOf(statements).join('\n')).not.toMatch(/kernel|subset/i);
    for (const { request, quote } of statements.flatMap(({ citations }) => citations))
      expect(containsQuote(quotableTextByRequest(past.turns).get(request), quote), quote).toBe(true);
  });
});

describe('following a rule', () => {
  it.each([
    ['Keep every job under 30 minutes.', 'The 30 minute limit no longer applies.'],
    ['Never push without asking me.', 'Forget what I said about pushing.'],
    ['All plots must be greyscale.', 'Drop the greyscale requirement.'],
    ['每次运行不能超过两千步。', '取消运行步数的限制。'],
    ['Nunca uses la GPU compartida.', 'Olvida lo de la GPU compartida.'],
    ['Никогда не удаляй черновики.', 'Забудь про черновики.'],
  ])('ends “%s” at “%s”', async (rule, lifting) => {
    const { statements, leftOut } = await draftAfter(rule, 'Never use tabs.', lifting);
    expect(textsOf(statements)).toEqual(['Never use tabs.']);
    expect(leftOut[0]).toMatchObject({
      text: rule,
      reason: 'superseded',
      endedIn: 3,
      why: expect.stringContaining(lifting),
    });
  });

  it.each([
    ['Always train with batch size 32.', 'From now on the batch size is 128.'],
    ['Use 3 folds for validation.', 'Make it 10 folds instead.'],
    ['Always use pandas.', 'Use polars instead of pandas.'],
    ['Never use type hints.', 'Always use type hints.'],
    ["Don't commit unless I tell you to.", 'You may now commit whenever a step is finished.'],
    ['Use seeds 1, 2 and 3.', 'Use seeds 1 to 10.'],
    ['Never use numpy.', 'You can use numpy.'],
    ['Only commit when I ask.', 'From now on, commit whenever you finish something.'],
    ['Do not install packages.', 'Feel free to install packages.'],
    ['所有实验都要用三个随机种子。', '以后改成五个随机种子。'],
    ['不要自己提交代码。', '以后不用等我，做完就提交代码。'],
    ['Verwende immer drei Seeds.', 'Ab jetzt fünf Seeds.'],
    ['Utilise toujours 3 graines.', 'Désormais, 5 graines.'],
    ['シードは必ず3つ使ってください。', '今後はシードを5つに変更します。'],
    ['항상 시드 3개를 사용해.', '앞으로 시드는 5개로 바꿔.'],
  ])('puts in the place of “%s” the later “%s”', async (rule, later) => {
    const { statements } = await draftAfter(rule, later);
    expect(statements).toMatchObject([{ text: later, requests: [2] }]);
  });

  it.each([
    ['Commit only when I ask.', 'From now on, sign every commit.'],
    ['Experiments use seeds 1 and 2.', 'Actually, use matplotlib instead for the experiments.'],
    ['Never edit data/raw.', 'You can now edit data/raw, but only for the typo.'],
    ['Section 2 is the spec.', 'Section 3 must always be short.'],
    ['Always log the learning rate.', 'You can skip logging the learning rate just this once.'],
    ['Never delete checkpoints.', "Don't forget the checkpoints."],
    ['Never edit the lock file.', 'You can look at the logs.'],
    ['Always pin versions.', 'Is the rule about versions gone?'],
  ])('keeps “%s” after “%s”', async (rule, later) => {
    expect(textsOf((await draftAfter(rule, later)).statements)).toContain(rule);
  });

  it('ends one rule of a sentence or list, and keeps the others', async () => {
    const { statements } = await draftAfter(
      'Always use 4 workers, and never touch vendor/.',
      'House rules:\n- at most 80 columns\n- British spelling',
      'From now on use 8 workers. The column limit is lifted.',
    );
    expect(textsOf(statements)).toEqual([
      'never touch vendor/.',
      'House rules:\n- British spelling',
      'From now on use 8 workers.',
    ]);
  });

  it('only offers a clause that may have depended on the one that ended', async () => {
    const draft = await draftAfter('In CI always use 4 workers, and never cache.', 'From now on use 8 workers.');
    expect(textsOf(unsureIn(draft))).toEqual(['never cache.']);
  });

  it('takes along the sentence that says what a new number counts', async () => {
    const { statements } = await draftAfter('Always use 3 restarts.', 'Three restarts are too few. Ten from now on.');
    expect(textsOf(statements)).toEqual(['Three restarts are too few. Ten from now on.']);
  });

  it('tells a finished job from a rule that came on top of one', async () => {
    const work = (text) => (log) => log.request(text).write('a.css', 'x').reply('Done.');
    const { statements, leftOut } = await draftAfter(
      work('The footer should be grey.'),
      work('Restyle the login form. The palette should match the logo.'),
    );
    expect(statements).toEqual([]);
    expect(leftOut).toMatchObject([
      { text: 'The footer should be grey.', reason: 'finished' },
      { text: 'The palette should match the logo.', reason: 'unsure' },
    ]);
  });
});

describe('rules from elsewhere than a request', () => {
  const offer = (reply) => (log) => log.request('How would you store it?').reply(reply);

  it('takes a proposal that was accepted, and leaves out one that was not', async () => {
    const reply = 'I suggest that we always store times in UTC.';
    expect((await draftAfter(offer(reply), 'yes')).statements).toMatchObject([
      { origin: 'proposal', requests: [2], text: expect.stringContaining(reply) },
    ]);
    const declined = await draftAfter(offer(reply), 'No thanks.');
    expect(declined.statements).toEqual([]);
    expect(declined.leftOut).toMatchObject([{ reason: 'plan', requests: [1] }]);
  });

  it('takes only the option that was picked', async () => {
    const { statements } = await draftAfter(offer('Two ways:\n1. One SQLite file.\n2. Parquet shards.'), 'The second.');
    expect(textsOf(statements)).toEqual(['The user accepted what the agent proposed: “Parquet shards.”']);
  });

  it('only offers a pick from a menu of next steps', async () => {
    const menu = (log) => log.request('Fix it.').write('a.js', 'x').reply('Next:\n1. Open a PR.\n2. Stop here.');
    expect(await draftAfter(menu, '1')).toMatchObject({ statements: [], leftOut: [{ reason: 'unsure' }] });
  });

  it('offers answers, whether typed or given through a tool, and states none', async () => {
    const asked = (name, question, text) => (log) =>
      log
        .request('Set it up.')
        .tool(name, { questions: [{ question }] }, { text })
        .reply('Set up.');
    const draft = await draftAfter(
      asked(
        'AskUserQuestion',
        'Which licence?',
        'Your questions have been answered: "Which licence?"="MIT". You can go on.',
      ),
      asked('request_user_input', 'Which port?', '{"answers":{"port":{"answers":["8080"]}}}'),
      offer('CSV or Parquet?'),
      'Parquet',
    );
    expect(draft.statements).toEqual([]);
    expect(unsureIn(draft)).toMatchObject([
      { origin: 'answer', requests: [1], text: 'Asked “Which licence?”, the user answered “MIT”.' },
      { origin: 'answer', requests: [2], text: 'Asked “Which port?”, the user answered “8080”.' },
      { origin: 'answer', requests: [4], text: 'Asked “CSV or Parquet?”, the user answered “Parquet”.' },
    ]);
  });
});

/** Every text with LATER in it comes after the cut at request 3. */
async function sessionWithAFuture() {
  const project = folderWith();
  const home = folderWith();
  const start = Date.UTC(2026, 0, 5);
  const memory = `${home}/.claude/projects/p/memory/style.md`;
  new ClaudeLog({ cwd: project, id: 'other', start: start - 60_000 })
    .request('Always write dates as ISO. Keep this one short. After that, rename the flag. Don’t touch the menu.')
    .reply('Noted.')
    .request('Always say LATER-other-session.', { at: start + 3_600_000 })
    .save(home);
  const log = new ClaudeLog({ cwd: project, start });
  log
    .request('Never change the seed.')
    .write('AGENTS.md', 'Never use tabs.\n')
    .write(memory, 'Always answer briefly.\n');
  log.reply('Noted.').request('Use 3 folds.').reply('I would add a cache.');
  log
    .request('Fix the loader. Never say AT-THE-CUT.')
    .write(memory, 'Always LATER-memory.\n', { before: 'Always answer briefly.\n' });
  log.write('CLAUDE.md', 'Never LATER-file.\n').bash('echo LATER-command', { output: 'LATER-output' });
  log
    .reply('LATER-reply')
    .request('Forget the seed rule, LATER-request.')
    .raw({ type: 'summary', summary: 'LATER-title' });
  for (const [name, text] of Object.entries({ 'AGENTS.md': 'Never use tabs.\n', 'CLAUDE.md': 'Never LATER-file.\n' })) {
    fs.writeFileSync(path.join(project, name), text);
  }
  return { ...(await newApi()), cut: { session: log.save(home), at: 3 } };
}

it('takes rules from the agent’s own memory and earlier sessions as they stood at the cut', async () => {
  const { api, cut } = await sessionWithAFuture();
  const expected = [
    { text: 'Always answer briefly. (from style.md)', requests: [] },
    { text: 'Always write dates as ISO. (from the session of 2026-01-04)', requests: [] },
    { text: 'Never change the seed.', requests: [1] },
    { text: 'Use 3 folds.', requests: [2] },
  ];
  expect((await api.background.draft(cut)).statements).toMatchObject(expected);
  await api.sessions.import({ paths: [path.dirname(cut.session)] });
  const { id, background } = await api.tasks.cut(cut);
  expect(background).toEqual(expected);
  expect((await api.background.forTask({ id })).statements).toMatchObject(expected);
});

describe('the Background with a model', () => {
  const stated = (text, source, quote, more) => ({
    text,
    state: 'in-force',
    endedIn: null,
    citations: [{ source, quote }],
    ...more,
  });
  const SEED = stated('The seed is fixed.', 'request 1', 'Never change the seed');

  it('sends the drafter the request at the cut, and no text from after it', async () => {
    const { api, cut } = await sessionWithAFuture();
    const server = await scriptedDrafter(api, () => ({ statements: [SEED] }));
    expect(await api.background.draft(cut)).toMatchObject({
      model: 'scripted',
      statements: [{ text: SEED.text, requests: [1] }],
    });
    const sent = server.heard.map(({ raw }) => raw).join();
    for (const text of ['Never change the seed', 'add a cache', 'Never use tabs', 'answer briefly', 'dates as ISO'])
      expect(sent).toContain(text);
    expect(server.heard[0].input).toMatch(/\[request 3, at the cut\]\nPerson: Fix the loader. Never say AT-THE-CUT.$/);
    expect(sent).not.toMatch(/LATER/);
  });

  it('asks again about a false citation, and then leaves that statement out', async () => {
    const { api, cut } = await sessionWithAFuture();
    const statements = [
      SEED,
      stated('Invented.', 'request 1', 'Always use Rust'),
      stated('Too late.', 'request 3', 'Fix the loader'),
      stated('Never accepted.', 'request 2', 'add a cache'),
      stated('A cache.', 'reply 2', 'add a cache', { state: 'plan' }),
    ];
    const server = await scriptedDrafter(api, () => ({ statements }));
    const draft = await api.background.draft(cut);
    expect(server.heard).toHaveLength(2);
    expect(server.heard[1].raw).toContain('neither said nor accepted');
    expect(server.heard[1].input).toContain(JSON.stringify({ statements }));
    expect(textsOf(draft.statements)).toEqual([SEED.text]);
    expect(draft.leftOut.map(({ reason }) => reason)).toEqual(['unsupported', 'unsupported', 'unsupported', 'plan']);
    expect(draft.warnings).toHaveLength(3);
  });

  it('takes a proposal with its acceptance some requests later, and none without', async () => {
    const { api } = await newApi();
    const log = new ClaudeLog().request('Yes, how to store it?').reply('One file for each day.');
    log.request('How large?').reply('Small.').request('Fine by me, then.').reply('Good.').request('Build it.');
    const proposal = { source: 'reply 1', quote: 'One file for each day' };
    const citing = (text, ...more) => stated(text, '', '', { citations: [proposal, ...more] });
    const statements = [
      citing('Accepted.', { source: 'request 3', quote: 'Fine by me' }),
      citing('Only proposed.'),
      citing('Accepted too early.', { source: 'request 1', quote: 'Yes' }),
    ];
    await scriptedDrafter(api, () => ({ statements }));
    const draft = await api.background.draft({ session: log.save(), at: 4 });
    expect(draft.statements).toMatchObject([
      { text: 'Accepted.', origin: 'proposal', requests: [3], citations: [{ reply: 1 }, { request: 3 }] },
    ]);
    expect(draft.leftOut.map(({ reason }) => reason)).toEqual(['unsupported', 'unsupported']);
  });

  it('shows what a picked option meant and how far work had got, and takes both as citations', async () => {
    const { api } = await newApi();
    const questions = [{ question: 'Which?', options: [{ label: 'B', description: 'One "day" to a file.' }] }];
    const log = new ClaudeLog().request('Store it.').reply('Files would rotate at midnight.');
    log.tool('AskUserQuestion', { questions }, { text: '"Which?"="B".' }).reply('Chosen.');
    log.request('Lint, then test.').reply('Lint is done.').bash('ls').reply('Testing.').bash('ls');
    const citations = [
      { source: 'reply 1', quote: 'rotate at midnight' },
      { source: 'request 1', quote: 'One "day" to a file' },
    ];
    const server = await scriptedDrafter(api, () => ({ statements: [stated('Daily files.', '', '', { citations })] }));
    const draft = await api.background.draft({ session: log.request('Hurry.', { midTurn: true }).save(), at: 3 });
    expect(textsOf(draft.statements)).toEqual(['Daily files.']);
    expect(server.heard).toHaveLength(1);
    expect(server.heard[0].input).toMatch(/earlier in the turn: Lint is done.\n.*still at work: Testing./);
  });

  it('takes a quote that opens with the label of its speaker, without asking again', async () => {
    const { api } = await newApi();
    const log = new ClaudeLog().request('Store it.');
    log.tool('AskUserQuestion', { questions: [{ question: 'How?' }] }, { text: '"How?"="Daily files".' });
    const citations = [{ source: 'request 1', quote: 'Person answered: Daily files' }];
    const server = await scriptedDrafter(api, () => ({ statements: [stated('Daily files.', '', '', { citations })] }));
    const draft = await api.background.draft({ session: log.reply('Chosen.').request('Go.').save(), at: 2 });
    expect(draft.statements).toMatchObject([{ citations: [{ request: 1, quote: 'Daily files' }] }]);
    expect(server.heard).toHaveLength(1);
  });

  it('leaves out a copy of a memory file that the workspace has', async () => {
    const { api, cut } = await sessionWithAFuture();
    await scriptedDrafter(api, () => ({ statements: [stated('No tabs.', 'file AGENTS.md', 'Never use tabs')] }));
    expect(await api.background.draft(cut)).toMatchObject({ statements: [], leftOut: [{ reason: 'given' }] });
  });

  it('reads a session larger than the window in parts, handing its statements on', async () => {
    const { api } = await newApi();
    const log = new ClaudeLog().request('Never change the seed.');
    for (let n = 2; n <= 30; n++) log.reply('word '.repeat(600)).request(`Step number ${n}.`);
    const server = await scriptedDrafter(api, () => ({ statements: [SEED] }), { window: 8192 });
    expect(textsOf((await api.background.draft({ session: log.save(), at: 30 })).statements)).toEqual([SEED.text]);
    expect(server.heard.length).toBeGreaterThan(2);
    for (let n = 2; n < 30; n++) expect(server.heard.some(({ input }) => input.includes(`number ${n}.`))).toBe(true);
    expect(server.heard.at(-1).input).toContain(SEED.text);
  });

  it('names the cause when the model fails or is missing, and still drafts without it', async () => {
    const { api, cut } = await sessionWithAFuture();
    await expect(api.background.draft({ ...cut, model: true })).rejects.toThrow('No model is set up to draft');
    await scriptedDrafter(api, () => fault.wrongKey());
    await expect(api.background.draft(cut)).rejects.toThrow(/key/);
    expect(textsOf((await api.background.draft({ ...cut, model: false })).statements)).toContain(
      'Never change the seed.',
    );
  });
});
