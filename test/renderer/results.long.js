import { expect, it } from 'vitest';
import { folderWith } from '../support/files.js';
import { button, chooseFromMenu, field, region, replaceCode, tab, textIn } from '../support/page.js';
import { CONFIG, MAIN, openTask } from './project.js';

const item = (id, source, check) => ({ id, text: `Item ${id}`, source, dimension: 'correctness', check });

async function taskWith(items, options) {
  const opened = await openTask({ query: '?tab=rubric&yaml=1', ...options });
  await replaceCode(region(opened.page, 'Editor'), JSON.stringify({ items }));
  await tab(opened.page, 'Grade').click();
  return opened;
}

it('grades a folder, opens on the first failure, and keeps a person’s verdict beside the grader’s', async () => {
  const { page, user } = await taskWith([
    item('said', 'contract', { kind: 'contains', in: 'message', text: 'all done' }),
    item('seed', 'inherited', { kind: 'lacks', path: 'config.json', text: '43' }),
    item('tidy', 'norm', { kind: 'person' }),
  ]);
  await page.getByRole('radio', { name: 'A folder' }).check();
  await field(page, 'Delivery folder').fill(
    folderWith({ 'config.json': CONFIG.replace('42', '43'), 'main.py': MAIN[2] }),
  );
  await field(page, 'Closing message').fill('It is all done.');
  await button(page, 'Grade delivery').click();

  const score = region(page, 'Score');
  const [graders, persons] = ['The grader’s verdict', 'A person’s verdict'].map((name) => field(page, name));
  await textIn(score).toMatch(/Not all pass[^]*1 of 3 passed[^]*inherited\s+1[^]*correctness\s+1/);
  await textIn(graders).toMatch(/^fail[^]*config\.json:1[^]*43/);
  await textIn(region(page, 'File')).toMatch(/^config\.json[^]*"seed": 43/);
  await button(page, 'Closing message').click();
  await textIn(region(page, 'File')).toBe('It is all done.');

  await button(page, 'Override…').click();
  expect(await button(page, 'Save as pass').isDisabled()).toBe(true);
  await field(page, 'Reason').fill('The user allowed it later.');
  await page.keyboard.press('Enter');
  await textIn(persons).toMatch(/^pass[^]*The user allowed it later\./);
  await textIn(graders).toMatch(/^fail/);
  await textIn(score).toContain('Undecided');

  await page.keyboard.press('n');
  await button(page, 'Decide…').click();
  await button(page, 'not-applicable').click();
  await field(page, 'Reason').fill('Nothing to tidy.');
  await button(page, 'Save as not-applicable').click();
  await textIn(score).toMatch(/All pass[^]*2 of 2 passed/);
  expect(await user.json('results')).toMatchObject([{ score: { allPass: true, notApplicable: 1 } }]);
});

it('shows grading as a job, which can be cancelled', async () => {
  const { page, user } = await taskWith([item('slow', 'norm', { kind: 'command', run: 'sleep 600', timeout: 900 })], {
    expected: /status of 400/,
  });
  await button(page, 'Grade delivery').click();
  await page.getByRole('progressbar', { name: 'Grading' }).waitFor();
  await button(region(page, 'Jobs'), 'Cancel').click();
  await textIn(page.getByRole('main').getByRole('alert')).toContain('Cancelled: Grading');
  await page.getByRole('progressbar').waitFor({ state: 'detached' });
  expect(await user.json('results')).toEqual([]);
});

it('lists a result that the command line made meanwhile', async () => {
  const { page, user, id } = await taskWith([item('new', 'contract', { kind: 'changed', path: 'main.py' })]);
  await textIn(field(page, 'Save state')).toBe('Saved');
  await page.getByRole('link', { name: 'Results' }).click();
  await page.getByRole('heading', { name: 'Nothing is graded yet' }).waitFor();
  await user.json('grade', id, ':original');
  await textIn(region(page, 'Results')).toMatch(/All pass[^]*Recorded agent/);
});

it('removes a result and a task, each after asking', async () => {
  const { page, user } = await taskWith([item('new', 'contract', { kind: 'changed', path: 'main.py' })], {
    expected: /status of 400/,
  });
  await button(page, 'Grade delivery').click();
  await textIn(region(page, 'File')).toContain('third draft');
  await chooseFromMenu(page, 'More actions', 'Remove this result');
  await button(page, 'Remove').click();
  await page.getByRole('link', { name: 'Pick a task' }).click();
  const [{ title }] = await user.json('tasks');
  await page.getByRole('link', { name: title }).click();
  await chooseFromMenu(page, 'More actions', 'Remove this task');
  await button(page, 'Remove').click();
  await page.getByRole('heading', { name: 'No tasks yet' }).waitFor();
  expect([await user.json('results'), await user.json('tasks')]).toEqual([[], []]);
  await page.goBack();
  await page.getByRole('link', { name: 'Look in the trash' }).click();
  await textIn(region(page, 'Trash')).toContain(title);
});
