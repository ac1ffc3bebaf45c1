import { expect, it } from 'vitest';
import { cloneOf, COMMIT, repository } from '../replay/repositories.js';
import { addCheckpoints, CHECKPOINT_BRANCH } from '../support/entire.js';
import { button, chooseFromMenu, field, openFile, openPage, region, textIn } from '../support/page.js';

it('imports a repository, shows the base commit with its evidence, and lets the author overrule it', async () => {
  const stage = repository()
    .unseen(`echo second > b.txt && ${COMMIT('Second')}`)
    .wait(1);
  stage.request('Tidy up').bash('git log --oneline').log.tool('mcp__tracker__list', {});
  stage.wait(48).byHand(`echo later > b.txt && ${COMMIT('Later')}`);
  addCheckpoints(stage.folder, CHECKPOINT_BRANCH, { 'ab/1/0': { id: stage.log.id, text: stage.log.text() } });

  const { page } = await openPage({ expected: /400/ });
  await chooseFromMenu(page, 'Import', 'A repository');
  await field(page, 'In folder').fill(cloneOf(stage));
  await button(page, 'Open folder').click();
  await button(page, 'Choose').click();
  await openFile(page, 'b.txt');
  await textIn(region(page, 'File')).toContain('second');

  await page.getByRole('button', { name: /^Base commit \w{7} Second/ }).click();
  await textIn(region(page.getByRole('dialog'), 'Evidence')).toContain('It is HEAD according to git log --oneline');
  await field(page, 'Another commit').fill('nowhere');
  await button(page, 'Use this commit').click();
  await textIn(page.getByRole('dialog').getByRole('alert')).toContain('has no commit nowhere');
  await field(page, 'Another commit').fill('main');
  await button(page, 'Use this commit').click();
  await textIn(region(page, 'File')).toContain('later');
  expect(await page.getByText('was made after the cut').count()).toBe(1);

  await page.keyboard.press('b');
  await button(page, 'Let replay choose again').click();
  await textIn(region(page, 'File')).toContain('second');
});
