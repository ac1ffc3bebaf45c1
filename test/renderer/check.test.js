import { expect, it } from 'vitest';
import { button, field, region, tab, textIn } from '../support/page.js';
import { openTask } from './project.js';

it('dismisses several problems at once for the project, and keeps home folders for sharing', async () => {
  const { page, user, id } = await openTask();
  const dialog = page.getByRole('dialog');
  const problems = region(page, 'Problems');
  await field(page, 'Environment').fill('Ask ana@uni-lab.de or bo@uni-lab.de about /home/ana/runs.');
  await tab(page, 'Check').click();
  await textIn(problems).toMatch(/bo@uni-lab\.de[^]*to look at before you share it/);
  await problems
    .getByRole('button', { name: /^Dismiss these/ })
    .first()
    .click();
  await field(dialog, 'Reason').fill('They agreed.');
  await dialog.getByText('Every task of its project').click();
  await button(dialog, 'Dismiss').click();
  await textIn(problems).toContain('No problem found.');

  const { dismissed, sharing } = await user.json('check', id);
  const wide = { kind: 'email', reason: 'They agreed.', project: true };
  expect(dismissed.filter(({ kind }) => kind === 'email')).toMatchObject([wide, wide]);
  expect(sharing.map(({ message }) => message)).toContainEqual(expect.stringContaining('/home/ana'));
});
