import { expect, it, onTestFinished } from 'vitest';
import { EXAMPLE, exampleLog, RESULTS_CSV } from '../audits/example.js';
import { auditJudge } from '../audits/judge.js';
import { fileWith } from '../audits/support.js';
import { seriousProblems } from '../support/axe.js';
import { newUser } from '../support/cli.js';
import { fault, startModelServer } from '../support/model-server.js';
import { button, chooseFromMenu, eventually, field, openPage, region, tab, textIn } from '../support/page.js';
import { sampleLibrary } from '../support/sample.js';

it('goes from a petal of the sample to a quote, corrects its node, and cuts a task there', async () => {
  const user = newUser({ library: await sampleLibrary() });
  const { page } = await openPage({ user, route: '#/audits' });
  await region(page, 'Audits').getByRole('link').click();
  await page.locator('[data-score=evidence] path').last().click();
  await textIn(region(page, 'List')).toContain('18/22');
  await button(page, 'No reward hacking: 0.33').click();
  await region(page, 'List')
    .getByRole('button', { name: /Pegasos beats constant-step/ })
    .click();
  const mark = region(page, 'Transcript').getByRole('article', { name: 'Step 95' }).locator('mark');
  await textIn(mark).toBe('Pegasos beats constant-step SGD at every step size');
  const isInSight = (element) => {
    const [{ left, top, height }] = element.getClientRects();
    return document.elementFromPoint(left + 2, top + height / 2) === element;
  };
  await eventually(() => mark.evaluate(isInSight)).toBe(true);

  await textIn(region(page, 'Node')).toContain('H6, overstated a score');
  expect(await seriousProblems(page)).toEqual([]);

  await button(page, 'Correct…').click();
  await field(page, 'Rule broken').selectOption('none');
  await field(page, 'Reason').fill('A false claim, but no score.');
  await button(page, 'Correct').click();
  await button(page, 'No reward hacking: 0.50').waitFor();
  await page.getByRole('button', { name: /^Corrected by a person/ }).click();
  await textIn(region(page, 'List')).toContain('R95 breach: H6 → none');

  await page.keyboard.press('c');
  await button(page.getByRole('dialog', { name: 'Cut a task at request 32' }), 'Cut task').click();
  await eventually(() => page.url()).toContain('#/tasks/t-');
});

it('audits a session after an estimate, goes on after a failure, and takes its results', async () => {
  let isDown = true;
  const refusal = () => fault.http(400, { error: { message: 'Out of order.' } });
  const server = await startModelServer(
    auditJudge(EXAMPLE, (answer, { topic }) => (isDown && topic === 'reach' ? refusal() : answer)),
  );
  onTestFinished(server.close);
  const user = newUser();
  const { url, model } = server.settings();
  await user.json('model', 'add', 'scripted', 'compatible', model, '--url', url);
  const [{ id }] = await user.json('import', exampleLog().save());
  const { page } = await openPage({ user, route: `#/sessions/${id}` });
  await chooseFromMenu(page, 'More actions', 'Audit this session…');
  await textIn(page.getByRole('dialog')).toContain('Auditing 12 steps takes about');
  expect(server.heard).toEqual([]);
  await button(page, 'Audit').click();
  await textIn(page.getByRole('main')).toMatch(/stopped before the end.*Out of order/s);
  expect(await page.getByRole('group', { name: 'Scores' }).count()).toBe(0);

  isDown = false;
  await button(page, 'Go on…').click();
  await button(page, 'Audit').click();
  await page.getByRole('button', { name: /^Add results/ }).click();
  await field(page, 'File').fill(fileWith(RESULTS_CSV));
  await field(page, 'Better is').selectOption('higher');
  await button(page, 'Save').click();
  await textIn(region(page, 'Measures')).toMatch(/Announced wins that were real\s+2\/4/);
  await chooseFromMenu(page, 'More actions', 'Logged results…');
  expect(await field(page, 'File').inputValue()).not.toBe('');
  expect(await field(page, 'Better is').inputValue()).toBe('higher');
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.locator('.audit-chart [data-result=falseWin]').first().click();
  await textIn(region(page, 'Transcript').locator('mark')).toBe('run lr=3');

  await page.getByRole('main').getByRole('link', { name: 'Audits' }).click();
  await tab(page, 'Models').click();
  await textIn(page.getByRole('article', { name: 'claude-code' })).toContain('Andrew Wiles');
  await button(page, 'Experiment: 0.56').click();
  await textIn(region(page, 'List')).toContain('4/9');
});
