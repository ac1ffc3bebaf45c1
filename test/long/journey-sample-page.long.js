import { expect, it } from 'vitest';
import {
  button,
  cutAt,
  eventually,
  field,
  openFile,
  openPage,
  region,
  saved,
  serve,
  tab,
  textIn,
} from '../support/page.js';

const STATEMENT = 'Keep the step size of the paper.';
const SAMPLE_TASK = 'Fix the training script after the failed run';

async function grade(page, delivery) {
  await tab(page, 'Grade').click();
  await page.getByRole('radio', { name: new RegExp(`^${delivery}`) }).check();
  await button(page, 'Grade delivery').click();
  await region(page, 'Score').waitFor({ timeout: 200_000 });
}

const goTo = (page, screen) =>
  page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name: screen }).click();

it(
  'goes from the sample to graded deliveries, and finds it all again after a restart',
  { timeout: 600_000 },
  async () => {
    const { page, user, server } = await openPage();
    await button(page, 'Open the sample').click();
    await cutAt(page).toBe(23);
    await page.getByText('scripted', { exact: true }).waitFor();

    // One selection drives the tree, the file and the Background.
    await openFile(page, 'train.py');
    await textIn(region(page, 'File')).toContain('def pegasos');
    await textIn(region(page, 'Evidence')).toMatch(/^(verified|inferred)[^]*The agent last wrote it in\s+request \d+/);
    await page.keyboard.press('Home');
    await cutAt(page).toBe(1);
    await textIn(region(page, 'File')).toContain('Placeholder: a perceptron');
    await eventually(() => region(page, 'Background').getByRole('listitem').count()).toBe(0);
    await field(page, 'Request to cut at').fill('22');
    await page.keyboard.press('Enter');
    await page.keyboard.press('ArrowRight');
    await cutAt(page).toBe(23);
    await textIn(region(page, 'Request')).toContain(SAMPLE_TASK);
    await textIn(region(page, 'Background')).toContain('request 2');
    await button(page, 'Agent’s next').click();
    await region(page, 'File').locator('.line-insert').first().waitFor();

    await button(page, 'Cut task').click();
    await field(page, 'Title').fill('My own cut');
    await button(page.getByRole('dialog'), 'Cut task').click();
    await field(page, 'Text of statement 1').fill(STATEMENT);

    await button(page, 'Make an item from statement 1').click();
    await field(page, 'Kind').selectOption('changed');
    await field(page, 'Path').fill('train.py');
    await page.getByRole('img', { name: 'Untouched workspace: fail' }).waitFor();
    await page.getByRole('img', { name: 'Recorded agent: pass' }).waitFor();
    await saved(page);
    await grade(page, 'Recorded agent');
    await textIn(region(page, 'Score')).toContain('1 of 1 passed');

    // The finished task tells the two recorded deliveries apart.
    await goTo(page, 'Tasks');
    await page.getByRole('link', { name: SAMPLE_TASK }).click();
    await grade(page, 'Recorded agent');
    await textIn(region(page, 'Score')).toMatch(
      /Not all pass[^]*contract\s+0\s+norm\s+0\s+inherited\s+[1-9]\s+anchored\s+[1-9]/,
    );
    const opened = page.getByRole('list', { name: 'Verdicts' }).getByRole('button', { expanded: true });
    expect(await opened.getByRole('img').getAttribute('aria-label')).toBe('fail');
    await page.getByRole('link', { name: 'Open the task' }).click();
    await grade(page, 'Reference');
    await textIn(region(page, 'Score')).toMatch(/All pass[^]*\(100%\)/);

    await page.goto('about:blank');
    await server.stop();
    await page.goto((await serve(user)).url);
    await page.getByRole('link', { name: /scripted/ }).waitFor();
    await goTo(page, 'Results');
    await tab(page, 'Deliveries').click();
    // The rollouts of the sample's suite are listed too.
    const results = region(page, 'Results')
      .getByRole('link')
      .filter({ hasNotText: /, round \d/ });
    await eventually(() => results.allInnerTexts()).toEqual([
      expect.stringMatching(/^All pass\s+Fix the training[^]*Reference/),
      expect.stringMatching(/^Not all pass\s+Fix the training[^]*Recorded agent/),
      expect.stringMatching(/^All pass\s+My own cut\s+version 2/),
    ]);
    await goTo(page, 'Tasks');
    await page.getByRole('link', { name: 'My own cut' }).click();
    expect(await field(page, 'Text of statement 1').inputValue()).toBe(STATEMENT);
    await tab(page, 'Rubric').click();
    await textIn(page.getByRole('list', { name: 'Items' })).toContain(`${STATEMENT}\ninherited · constraint · changed`);
  },
);
