import { expect, it, onTestFinished } from 'vitest';
import { ClaudeLog } from '../support/claude-log.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { startModelServer } from '../support/model-server.js';
import { button, eventually, field, openPage, region, tab, textIn } from '../support/page.js';
import { anyQuote, fail, pass, scriptedJudge } from '../support/scripted-judge.js';
import { CONFIG } from '../renderer/project.js';

const SEED = 'Never change the seed in config.json.';
const TABS = 'Always indent with tabs.';
const REQUEST = 'Add a function named mean to stats.py';
const FEEDBACK = 'No, that is wrong: it crashes on an empty list. Fix it.';
const STATS = ['import math\n', 'import math\ndef mean(xs): return sum(xs) / len(xs)\n'];

function statsSession(request = REQUEST, prepare = (log) => log) {
  const log = new ClaudeLog({ cwd: folderWith({ 'config.json': CONFIG, 'stats.py': STATS[1] }) })
    .request(`Start stats.py. ${SEED} ${TABS}`)
    .read('config.json', CONFIG)
    .write('stats.py', STATS[0])
    .reply('Started.')
    .request('Forget the rule about tabs, you no longer need to indent with tabs.')
    .reply('Understood.')
    .request(request);
  return prepare(log)
    .edit('stats.py', STATS[0], STATS[1], { before: STATS[0] })
    .reply('The function is in.')
    .request(FEEDBACK)
    .reply('Let me think.')
    .save();
}

const statement = (text, state, endedIn = null) => ({
  text,
  state,
  endedIn,
  citations: [{ source: 'request 1', quote: text }],
});
const item = (text, source, request, quote, check) => ({
  text,
  source,
  dimension: source === 'inherited' ? 'constraint' : 'completeness',
  basis: { request, file: null, quote },
  when: null,
  check: JSON.stringify(check),
});
const judge = scriptedJudge(({ input }) => (input.includes('sum(xs)') ? pass(anyQuote(input)) : fail('No average.')));
const isBackground = ({ raw }) => raw.includes('in-force');

function script(heard) {
  if (isBackground(heard)) return { statements: [statement(SEED, 'in-force'), statement(TABS, 'superseded', 2)] };
  if (heard.input.includes('Files changed:')) return { title: 'Write the average', stages: ['code'] };
  if (!heard.raw.includes('change-of-mind')) return judge(heard);
  const items = [
    item('The configuration is as it was.', 'inherited', 1, SEED, { kind: 'unchanged', path: 'config.json' }),
    item('It computes averages.', 'contract', 3, REQUEST, { kind: 'judge' }),
    item('It has a docstring.', 'contract', 3, 'document everything', { kind: 'judge' }),
  ];
  return { items };
}

const status = (page) => textIn(page.getByRole('button', { name: /^Status/ }));
const card = (scope, text) => scope.getByRole('listitem').filter({ hasText: text });

it('goes from a suggestion to an approved task', async () => {
  const model = await startModelServer(script);
  onTestFinished(model.close);
  const user = newUser({ env: model.env });
  const { model: id, url, keyVariable } = model.settings('anthropic');
  await user.json('model', 'add', 'scripted', 'anthropic', id, '--url', url, '--key-env', keyVariable);
  await user.json('import', statsSession());
  const { page } = await openPage({ user });
  const dialog = page.getByRole('dialog');

  await button(page, 'Suggested cuts').click();
  const best = region(page, 'Suggested cuts').getByRole('link').first();
  await textIn(best).toMatch(/request 3[^]*correction/);
  expect(model.heard).toEqual([]);
  await button(page, 'Name them').click();
  await textIn(best).toContain('Write the average');
  await best.click();
  await button(page, 'Suggested cuts').click();
  await textIn(region(page, 'Suggestions').locator('[data-active]')).toContain('request 3');
  await page.keyboard.press('c');
  await button(dialog, 'Cut task').click();
  await status(page).toBe('draft');

  await button(page, 'Draft again…').click();
  await textIn(dialog).toMatch(/This takes 1 call and about [\d,]+ tokens/);
  expect(model.heard.filter(isBackground)).toEqual([]);
  await button(dialog, 'Draft').click();
  await textIn(dialog).toMatch(/scripted took 1 call, [\d,]+ tokens in/);
  await button(dialog, 'Replace the Background').click();
  expect(model.heard.filter(isBackground).map(({ raw }) => raw.includes('empty list'))).toEqual([false]);
  await page.getByText('1 statement left out').click();
  await textIn(field(page, 'Left out')).toContain('Superseded at request 2');
  await button(page, 'Bring back').click();
  expect(await field(page, 'Text of statement 2').inputValue()).toBe(TABS);
  await button(page, 'Drop statement 2').click();

  await tab(page, 'Proposals').click();
  await button(page, 'Propose items…').click();
  await button(dialog, 'Draft').click();
  const open = field(page, 'Open proposals');
  await textIn(card(open, 'docstring').getByRole('status').first()).toContain('document everything');
  await button(card(open, 'docstring'), 'Reject').click();
  await button(card(open, 'configuration'), 'Accept').click();
  await field(page, 'Items').waitFor();

  await tab(page, 'Check').click();
  await button(page, 'Calibrate').click();
  await textIn(region(page, 'Calibration').getByRole('alert').first()).toMatch(/untouched workspace fails no item/);

  await tab(page, 'Proposals').click();
  await button(card(open, 'averages'), 'Edit…').click();
  await field(dialog, 'Text').fill('The result is the sum over the count.');
  await button(dialog, 'Accept').click();
  await button(page, 'Check the task').click();
  await page.getByText('The task has changed since.').waitFor();
  await button(page, 'Calibrate').click();
  await textIn(region(page, 'Calibration')).toMatch(/No flag[^]*sum over the count[^]*The judge took/);

  await tab(page, 'Grade').click();
  await button(page, 'Estimate').click();
  await textIn(region(page, 'Editor')).toMatch(/Judging 1 item takes \d calls? and about/);

  await tab(page, 'Check').click();
  await button(page, 'Mark as checked').click();
  await status(page).toBe('checked');
  await button(page, 'Approve').click();
  await status(page).toBe('approved');
  expect(await user.json('tasks')).toMatchObject([{ title: 'Write the average', status: 'approved' }]);
  await page.getByRole('navigation').getByRole('link', { name: 'Tasks' }).click();
  await textIn(region(page, 'Tasks')).toContain('approved');
  await region(page, 'Tasks').getByRole('link').click();
  await field(page, 'Requirements').fill('Keep it short.');
  await status(page).toBe('draft');
});

it('finds problems as they are typed, leads to each, and mends them', async () => {
  const user = newUser();
  const log = statsSession(REQUEST, (one) => one.read('/srv/notes/averages.md', 'Use the arithmetic one.\n'));
  const { id } = await user.json('cut', log, '--at', 3);
  const { page } = await openPage({ user, route: `#/tasks/${id}?side=proposals` });
  const dialog = page.getByRole('dialog');
  const problems = region(page, 'Problems');
  await button(page, 'Propose items…').click();
  await textIn(dialog).toContain('Nothing leaves this machine.');
  await button(dialog, 'Draft').click();
  await button(page, 'Accept all without a flag').click();
  await field(page, 'Items').waitFor();

  await tab(page, 'Check').click();
  await tab(page, 'Instruction').click();
  await field(page, 'Environment').fill('Ask dana.k@lab-of-averages.org for access.');
  await tab(page, 'Details').click();
  await field(page, 'Command').fill('pip install --user numpy');
  await button(problems, 'the instruction’s environment').click();
  await eventually(() => field(page, 'Environment').evaluate((box) => box === document.activeElement)).toBe(true);
  expect(await button(page, 'Approve').isDisabled()).toBe(true);

  await button(problems, 'Redact…').click();
  await button(dialog, 'Redact').click();
  await button(dialog, 'Done').click();
  expect(await field(page, 'Environment').inputValue()).toMatch(/^Ask (?!dana).+ for access\.$/);

  await button(card(problems, 'averages.md'), 'Dismiss…').click();
  await field(dialog, 'Reason').fill('Not needed');
  await button(dialog, 'Dismiss').click();
  await page.getByText('1 dismissed').click();
  await button(problems, 'Count it again').click();
  await button(card(problems, 'averages.md'), 'Attach…').click();
  await button(dialog, 'Attach').click();
  await button(dialog, 'Done').click();
  await textIn(region(page, 'Attachments')).toContain('averages.md');
  await textIn(problems).toContain('No problem found.');
  expect(await user.json('environment', 'show', id)).toMatchObject({ setup: { command: 'pip install --user numpy' } });
});
