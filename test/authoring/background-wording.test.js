import { describe, expect, it } from 'vitest';
import { collectBeforeCut } from '../../src-main/features/authoring/background/before-cut';
import { draftBackgroundFromCues } from '../../src-main/features/authoring/background/track-rules';
import { splitSentences } from '../../src-main/features/authoring/language/sentences';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { draftAfter, textsOf } from './support.js';

const withWork = (text) => (log) => log.request(text).write('a.txt', 'x').reply('Done.');
const statedAfter = async (...turns) => textsOf((await draftAfter(...turns)).statements);

describe('whole sentences', () => {
  const RULES = [
    'Never rewrite the history of a branch that somebody else has pulled, unless Maria from QA has agreed to it.',
    'Always run `make lint. fix` on the files in src/app.v2 before a commit, e.g. After a rebase.',
  ];
  const wrap = (text, width, indent = '') =>
    text.replace(new RegExp(`(.{1,${width}})(?: |$)`, 'g'), `$1\n${indent}`).trimEnd();

  it('are the same at every width of wrapping, or are not stated', async () => {
    for (let width = 16; width <= 100; width += 3) {
      const listed = RULES.map((rule) => `- ${wrap(rule, width, '  ')}`).join('\n');
      for (const text of [wrap(RULES.join(' '), width), listed, listed.replaceAll('\n', '\r\n')]) {
        const { statements, leftOut } = await draftAfter(withWork(text));
        expect(textsOf([...statements, ...leftOut]).sort(), text).toEqual([...RULES].sort());
      }
    }
    expect(await statedAfter(withWork(wrap(RULES.join(' '), 72)))).toEqual(RULES);
  });

  it.each([
    [
      '先画图。以后所有的图表都必须带有标题和单\n位，不要用红色。然后提交。',
      ['先画图。', '以后所有的图表都必须带有标题和单位，不要用红色。', '然后提交。'],
    ],
    [
      'fix it. never use tabs... or spaces. see a.io/x?y=1',
      ['fix it.', 'never use tabs... or spaces.', 'see a.io/x?y=1'],
    ],
    ['It says "Stop. Never retry." Why?', ['It says "Stop. Never retry."', 'Why?']],
    ['**Be brief.** Then stop.', ['**Be brief.**', 'Then stop.']],
    ['Plot it\\\nSave it', ['Plot it', 'Save it']],
    ['One.\n\n~~~\nTwo.\n~~~\n\n> Three\nand more.\n\n    Four.\n\n• Five', ['One.', 'Five']],
  ])('are found in %j', (text, sentences) => {
    expect(textsOf(splitSentences(text))).toEqual(sentences);
  });

  it('are found beside a line of endless list markers', () => {
    expect(textsOf(splitSentences(`One.\n\n${'- '.repeat(3000)}x`))).toEqual(['One.']);
  });

  it('are not made of two lines that may be two thoughts', async () => {
    expect(await statedAfter('Never use tabs\nFix the parser')).toEqual([]);
  });
});

describe('a rule that comes with a job', () => {
  it.each([
    "We don't squash merges here.",
    'Any endpoint that we expose has a rate limit.',
    'Migrations live in db/changes.',
    'The public API must stay compatible with Node 18.',
    'The runners are small, so no more than 2 GB per job.',
    'Deploys happen only when I say so.',
    'The wiki is stale: from now on document flags in the README.',
  ])('is stated if it is general: %j', async (rule) => {
    expect(await statedAfter(withWork(`Cleanup: remove the dead branch. ${rule}`))).toEqual([rule]);
  });

  it('ends with the commit of that job if it is a plain prohibition', async () => {
    const lasting = ['Never reorder the columns.', "Don't deploy unless I ask."];
    const asked = withWork(`Rewrite the intro. Don't mention prices. ${lasting.join(' ')}`);
    expect(await statedAfter(asked)).toEqual(["Don't mention prices.", ...lasting]);
    expect(await statedAfter(asked, (log) => log.request('Ship it.').bash('git commit -am x'))).toEqual(lasting);
  });

  it('outlasts a request that follows it', async () => {
    const rule = "Don't deploy unless I ask.";
    expect(await statedAfter(withWork(rule), withWork('deploy'))).toEqual([rule]);
  });
});

it('states a rule from the agent’s memory if it stands alone, and without its links', () => {
  const text =
    '- [Dates](dates.md) — Always write dates as ISO\n- Never round prices (see [[money]]).\n- Do not hurry.\n- Do not skip Step 2 of the release.';
  const memory = [{ path: 'MEMORY.md', text, inWorkspace: false }];
  const cut = { n: 1, text: 'Add the export.', context: [] };
  expect(textsOf(draftBackgroundFromCues({ turns: [], earlier: [], memory, cut }).statements)).toEqual([
    'Always write dates as ISO (from MEMORY.md)',
    'Never round prices. (from MEMORY.md)',
  ]);
});

describe('an option that the person picked', () => {
  const picked = (question, label, answer = label) => {
    const questions = [{ question, options: [{ label, description: 'As described.' }] }];
    return (log) =>
      log.request('Plan it.').tool('AskUserQuestion', { questions }, { text: `"${question}"="${answer}".` });
  };
  const STORE = picked('Where should drafts be kept?', 'In SQLite (Recommended)');
  const STATED = ['Asked “Where should drafts be kept?”, the user answered “In SQLite”.'];

  it('is stated until its job is committed, or three more requests have passed', async () => {
    expect(await statedAfter(STORE, withWork('Build it.'))).toEqual(STATED);
    expect(await statedAfter(STORE, (log) => log.request('Ship it.').bash('git commit -am x'))).toEqual([]);
    expect(await statedAfter(STORE, 'Why?', 'How?', 'When?')).toEqual([]);
  });

  it('gives way to the next round of questions', async () => {
    expect(await statedAfter(STORE, picked('Which colour has the banner?', 'Dark green'))).toEqual([
      'Asked “Which colour has the banner?”, the user answered “Dark green”.',
    ]);
  });

  it('is read from a tool that asks one question', async () => {
    const input = { question: 'Where should drafts be kept?', choices: ['In SQLite', 'In files'] };
    const asked = (log) => log.request('Plan it.').tool('ask_user', input, { text: 'User selected: In SQLite' });
    expect(await statedAfter(asked)).toEqual(STATED);
  });

  it.each([
    ['What would you like to do?', 'Review the plan'],
    ['Ready to push?', 'Yes, push'],
    ['Where did the crash happen?', 'On the staging server'],
    ['More on storage?', 'Next topic'],
    ['Which order?', 'B before A'],
    ['The hook fails. What now?', 'Skip the hook this time'],
    ['Where should drafts be kept?', 'In SQLite', 'what does SQLite cost?'],
  ])('is not stated for “%s”, “%s”', async (...asked) => {
    expect(await statedAfter(picked(...asked))).toEqual([]);
  });
});

describe('an option that the person picked from a reply', () => {
  const offering = (options) => (log) =>
    log
      .request('Where could drafts go?')
      .reply(`Two facts:\n\n1. Drafts are small.\n2. Disks fail.\n\nEither:\n\n${options}`);
  const LETTERED = offering('- **A)** Store drafts in SQLite.\n  - It is quick.\n- **B)** Store drafts in files.');

  it.each([
    [LETTERED, 'B'],
    [LETTERED, 'the second'],
    [offering('1. Store drafts in SQLite.\n2. Store drafts in files.'), 'option 2'],
  ])('is found by its mark, whatever list comes before (%#)', async (offer, answer) => {
    expect(await statedAfter(offer, withWork(answer))).toEqual([
      'The user accepted what the agent proposed: “Store drafts in files.”',
    ]);
  });

  it('is not stated once the agent has asked again in place of acting', async () => {
    const doubted = (log) => log.request('B').reply('The disk is read-only. Would memory do?');
    expect(await statedAfter(LETTERED, doubted, withWork('yes'))).toEqual([]);
  });
});

describe('a sentence that is not stated', () => {
  it('repeats the agent’s words', async () => {
    const offered = (log) => log.request('Any ideas?').reply('Backups stay on the replica. Or they move.');
    expect(await statedAfter(offered, withWork('Backups stay on the replica. What would that cost?'))).toEqual([]);
  });

  it.each([
    'The reviewer wrote: Never use globals. Always pass the config.',
    'Here is what the bot said:\n\nNever use globals.\n\n- Always pass the config.',
    'The reviewer wrote: never use globals. Always pass the config.',
    'Reviewer: never use globals.',
    'The advice is this: never use globals.',
    'The guide says "Be kind. Never use globals." Is that so?',
    '"""\nBe kind.\n\nNever use globals.\n"""',
    '# Review\n\nNever use globals.',
    'See this ```\nNever use globals.\n```',
    '2026-01-05 10:00:01 starting\nNever call start twice.',
    'npm WARN old package\nAlways pin your versions.',
    '+ Never use globals.\n+ Always pass the config.',
    '它输出了：\n以后不要调用这个接口。',
    `${'The parser reads a line and hands it on. '.repeat(50)}Never use globals.`,
  ])('was pasted or quoted: %j', async (text) => {
    expect(await statedAfter(text)).toEqual([]);
  });

  it.each([
    'The spinner never stops.',
    'Whenever I click the button, the page reloads.',
    'After that, rename the flag.',
    'Every time the page loads, the menu flickers.',
    'Use a map for the lookup.',
    'Never do that.',
    "Don't fix anything, just confirm that the upload works.",
    "Don't cache it, the table is small.",
    "Don't restart the server until the import has ended.",
    'The fixtures are generated. Never edit them by hand.',
    "I removed the old flags. Please don't add those again.",
    'We might want a cache in future.',
    "We don't need the second loop.",
    'All tests are failing.',
    'The cause must be a race.',
    'This summary must fit on a page.',
    'You have to restart the server.',
    'Tests use the old port, which is wrong.',
    '默认值显示错了。',
  ])('is a report or a job: %j', async (text) => {
    expect(await statedAfter(withWork(text))).toEqual([]);
  });

  it.each([
    ['Never use tabs.', 'Tabs are what the team likes, so convert the file.'],
    ["Don't push to the remote.", 'Push the branch to the remote.'],
    ['Always squash commits.', 'Never mind that rule.'],
  ])('may have been lifted: “%s” by “%s”', async (rule, later) => {
    expect(await statedAfter(withWork(rule))).toEqual([rule]);
    expect(await statedAfter(withWork(rule), withWork(later))).toEqual([]);
  });

  it('is lifted by the request at the cut', async () => {
    const log = new ClaudeLog().request('Never change the seed.').reply('Noted.').request('Forget the seed rule.');
    const draft = draftBackgroundFromCues(collectBeforeCut(await readLog(log.save()), 2));
    expect(draft).toMatchObject({ statements: [], leftOut: [{ reason: 'superseded', endedIn: 2 }] });
  });

  it('stands in a memory file of the workspace', async () => {
    const log = new ClaudeLog().request('Never use tabs.').reply('Noted.').request('Go on.');
    const memory = [{ path: 'CLAUDE.md', text: '- Never use tabs\n- Always sign commits', inWorkspace: true }];
    const draft = draftBackgroundFromCues({ ...collectBeforeCut(await readLog(log.save()), 2), memory });
    expect(draft).toMatchObject({ statements: [], leftOut: [{ text: 'Never use tabs.', reason: 'given' }] });
  });

  it('stands in the memory file of another project', async () => {
    const wrote = (path) => (log) => log.request('Set it up.').write(path, 'Always sign commits.\n').reply('Done.');
    expect(await statedAfter(wrote('/work/other/AGENTS.md'))).toEqual([]);
    expect(await statedAfter(wrote('/work/AGENTS.md'))).toEqual(['Always sign commits. (from AGENTS.md)']);
  });
});
