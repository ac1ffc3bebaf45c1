import { describe, expect, it } from 'vitest';
import { draftInstruction } from '../../src-main/features/authoring/draft-instruction';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';

const sessionOf = (log) => readLog(log.save());
const draftBackground = (session, n) => draftInstruction(session, n).background;

async function backgroundAfter(...requests) {
  const log = new ClaudeLog();
  for (const text of [...requests, 'Next step.']) log.request(text).reply('Done.');
  return draftBackground(await sessionOf(log), requests.length + 1);
}

async function inReplyTo(text, reply = 'I would cache the features, then drop the loop.') {
  const log = new ClaudeLog().request('Why is it slow?').reply(reply).request(text).reply('A later reply.');
  return draftInstruction(await sessionOf(log), 2).inReplyTo;
}

describe('the Background without a model', () => {
  it.each([
    'Never push to main.',
    'From now on, write the plots as PDF.',
    "Don't touch the vendored code.",
    'Don’t touch the vendored code.',
    'The batch size must be a power of two.',
    'Keep the public API as it is.',
    'Every figure needs a caption.',
    "Let's go with SQLite.",
    'Use pathlib for paths.',
    'No emojis in commit messages.',
    'Make sure that all times are in UTC.',
    'Remember to bump the version on a release.',
    'Stop adding docstrings to tests.',
    'Checkpoints should go under runs/.',
    'Nobody writes to data/.',
    'Log each run in RUNS.md.',
    'Report medians, not means.',
    'Ask before adding a dependency.',
    'If you change the schema, tell me.',
    'We decided against dropout.',
    '不要修改测试文件。',
    '以后所有实验都用同一个随机种子。',
    '输出必须是中文。',
    '我们决定改用较小的模型。',
    '别动数据目录。',
    '以後圖表必須有標題。',
    '记得每个函数都写注释。',
  ])('keeps the rule “%s” in the user’s words', async (rule) => {
    expect(await backgroundAfter(rule)).toEqual([{ text: rule, requests: [1] }]);
  });

  it.each([
    'Add a bar chart of the losses.',
    'Should we always normalise first?',
    "I don't know why it hangs.",
    "Don't run it right now.",
    'Thanks, that works.',
    'I think it should work now.',
    'remote: error: this breaks a rule',
    'No, the other file.',
    "I can't see the plot.",
    'It keeps crashing at the second epoch.',
    'Here is the log:\n```\nValueError: shape must be 2-D\n```',
    'It printed this:\nValueError: shape must be 2-D\n    raise ValueError("must be 2-D")',
    '> You must restart the daemon.',
    '画一张损失曲线。',
    '我们是不是必须重新训练？',
    '暂时不要运行。',
  ])('takes no rule from “%s”', async (text) => {
    expect(await backgroundAfter(text)).toEqual([]);
  });

  it('takes single sentences and list items, and cites every request that said one', async () => {
    const said = [
      'Plot the loss. Always label axes, e.g. with units.',
      '- Fix the typo\n- Never use tabs',
      '先画图。不要用红色。',
    ];
    expect(await backgroundAfter(...said, 'Never use tabs')).toEqual([
      { text: 'Always label axes, e.g. with units.', requests: [1] },
      { text: 'Never use tabs', requests: [2, 4] },
      { text: '不要用红色。', requests: [3] },
    ]);
  });

  it('keeps the list that a rule announces', async () => {
    expect(
      await backgroundAfter('Ground rules:\n- tabs for indentation\n- British spelling\n\nNow add a parser.'),
    ).toEqual([{ text: 'Ground rules:\n- tabs for indentation\n- British spelling', requests: [1] }]);
  });

  it('reads nothing from the cut on, nor from a branch that was abandoned', async () => {
    const log = new ClaudeLog()
      .request('Never use tabs.')
      .reply('Noted.')
      .request('Always use pandas.')
      .reply('Noted.');
    log.rewindTo(2).request('Always use polars.').reply('Noted.').request('Never plot.').reply('Noted.');
    log.request('Never print.');
    expect(draftBackground(await sessionOf(log), 4)).toEqual([
      { text: 'Never use tabs.', requests: [1] },
      { text: 'Always use polars.', requests: [3] },
    ]);
  });

  it('makes the recorded project path relative', async () => {
    expect(await backgroundAfter('Never edit /work/project/data/raw.csv.')).toEqual([
      { text: 'Never edit data/raw.csv.', requests: [1] },
    ]);
  });
});

describe('In reply to', () => {
  it.each([
    'yes, start implementing',
    'Start implementing.',
    'OK',
    '👍 do it',
    'please proceed',
    'Option B, but keep the loop.',
    '2',
    'Implement the plan.',
    'Only the caching that you suggested.',
    '好的，开始吧',
    '对',
    '可以',
    '繼續',
    '按你说的做',
    '第二个',
  ])('quotes the proposal for “%s”', async (text) => {
    expect(await inReplyTo(text)).toBe('I would cache the features, then drop the loop.');
  });

  it.each([
    'Add a README.',
    'Normalise the inputs.',
    'Start a new branch for the docs.',
    '对比两个模型',
    '把种子改成1',
    '按日期排序',
  ])('is empty for “%s”', async (text) => expect(await inReplyTo(text)).toBe(''));

  it('quotes a question that a short request answers', async () => {
    expect(await inReplyTo('Parquet', 'CSV or Parquet?')).toBe('CSV or Parquet?');
    expect(await inReplyTo('小的', '用哪个模型？')).toBe('用哪个模型？');
    expect(await inReplyTo('小的', '用哪个模型？我已经选好了')).toBe('');
  });

  it('takes the proposal from the request’s own branch, and never from a sub-agent', async () => {
    const log = new ClaudeLog().request('Plan it.').reply('Plan A.');
    log.subAgent('Look around', (sub) => sub.reply('A sub-agent’s words.'));
    log.request('Another idea?').reply('Plan B.').rewindTo(2).request('yes');
    expect(draftInstruction(await sessionOf(log), 3).inReplyTo).toBe('Plan A.');
  });

  it('is empty for the first request', async () => {
    expect(draftInstruction(await sessionOf(new ClaudeLog().request('go').reply('Later.')), 1).inReplyTo).toBe('');
  });
});

it('keeps the request verbatim, but for the recorded project path', async () => {
  const log = new ClaudeLog().request('Fix /work/project/a.py,  not /work/project-old/a.py\n\n  then *stop*');
  expect(draftInstruction(await sessionOf(log), 1).request).toBe(
    'Fix a.py,  not /work/project-old/a.py\n\n  then *stop*',
  );
});
