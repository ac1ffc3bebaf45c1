import { expect, it } from 'vitest';
import { CHECK_KINDS } from '../../src-main/features/grading/shared/rubric';
import { rubricOf } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import {
  button,
  eventually,
  field,
  openFile,
  openPage,
  region,
  replaceCode,
  saved,
  tab,
  textIn,
} from '../support/page.js';
import { CONFIG, openTask } from './project.js';

/** The open item's verdicts on the untouched workspace, the recorded agent's delivery and any reference. */
function trials(page) {
  const marks = page.getByRole('list', { name: 'Items' }).getByRole('button', { expanded: true }).getByRole('img');
  return eventually(() => marks.evaluateAll((all) => all.map((mark) => mark.ariaLabel.split(': ')[1]).join(' ')));
}

const JUNIT = `echo "<testsuite><testcase name='$(grep -o third main.py)'/></testsuite>" >r.xml`;

const FORMS = [
  ['exists', { Path: '*.py' }, 'pass pass'],
  ['absent', {}, 'fail fail'],
  ['unchanged', {}, 'pass fail'],
  ['changed', {}, 'fail pass'],
  ['contains', { 'Text to find': 'third' }, 'fail pass'],
  ['lacks', {}, 'pass fail'],
  ['value', { Path: 'config.json', At: 'rate', Equals: '0.45', Tolerance: '0.1' }, 'pass pass'],
  ['command', { Run: 'grep -q third main.py', 'Timeout in seconds': '30' }, 'fail pass'],
  ['tests', { Run: JUNIT, 'Tests that must pass': 'third', Retries: '1' }, 'fail pass'],
  ['judge', { 'Files to look at': 'main.py' }, 'ungraded ungraded'],
  ['person', {}, 'ungraded ungraded'],
];

it('has a form for every kind of check, and tries each as it is typed', async () => {
  expect(FORMS.map(([kind]) => kind)).toEqual(CHECK_KINDS);
  const { page } = await openTask({ query: '?tab=rubric' });
  await button(page, 'Add an item').click();
  await textIn(field(page, 'Problems')).toContain('items[0].text must not be empty');
  await page.keyboard.type('It holds.');
  for (const [kind, fields, verdicts] of FORMS) {
    await field(page, 'Kind').selectOption(kind);
    for (const [label, text] of Object.entries(fields)) {
      await field(page, label).clear();
      await field(page, label).pressSequentially(text);
    }
    await trials(page).toBe(verdicts);
    expect(await field(page, 'Problems').count(), kind).toBe(0);
  }

  const [check, when] = ['Check', 'When'].map((name) => page.getByRole('group', { name, exact: true }));
  await field(check, 'Kind').selectOption('contains');
  await field(check, 'Look in').selectOption('message');
  await field(check, 'Look for').selectOption('pattern');
  await field(check, 'Pattern').fill('th(ird');
  await textIn(check).toContain('is not a regular expression');
  await trials(page).toBe('');
  await field(check, 'Pattern').fill('th(ird)');
  await trials(page).toBe('fail pass');
  await button(page, 'Add a condition').click();
  await field(when, 'Kind').selectOption('changed');
  await field(when, 'Path').fill('main.py');
  await trials(page).toBe('not-applicable pass');
});

it('takes the recorded agent’s tests as hidden tests, and tries the item again', async () => {
  const user = newUser();
  const folder = folderWith({
    'task.yaml': 'title: Two\n',
    'instruction.md': '## Request\n\nMake it 2.\n',
    'private/rubric.yaml': rubricOf({ two: { kind: 'tests', run: 'python3 -m unittest' } }),
    'workspace/main.py': 'N = 1\n',
    'private/original/main.py': 'N = 2\n',
    'private/original/test_main.py':
      'import main, unittest\nclass T(unittest.TestCase):\n  def test_n(self): assert main.N == 2\n',
  });
  const { id } = await user.json('task', 'import', folder);
  const { page } = await openPage({ user, route: `#/tasks/${id}?tab=rubric` });
  await page.getByRole('list', { name: 'Items' }).getByRole('button').first().click();
  await trials(page).toBe('ungraded ungraded');
  await button(page, 'Take the recorded agent’s tests').click();
  await trials(page).toBe('fail pass');
  await textIn(page.getByRole('list', { name: 'Items' })).toContain('passed   test_main.T.test_n');
});

it('shows one text as YAML and as a form, and keeps the author’s comments', async () => {
  const { page } = await openTask({ query: '?tab=rubric&yaml=1' });
  const editor = region(page, 'Editor');
  const yaml = (source) =>
    `# my note\nitems:\n  - id: seed\n    text: The seed is 42.\n    source: ${source}\n    dimension: constraint\n    check: { kind: person }\n`;
  await replaceCode(editor, 'items: [');
  // Monaco would take this key for itself.
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('option', { name: 'Switch between form and YAML' }).click();
  await button(page, 'Mend the YAML').click();
  await replaceCode(editor, yaml('folklore'));
  await textIn(field(page, 'Problems')).toContain('line 5: items[0].source must be one of contract');
  await editor.locator('.squiggly-error').waitFor();
  await tab(page, 'Grade').click();
  expect(await button(page, 'Grade delivery').isDisabled()).toBe(true);

  await button(page, 'Open the rubric').click();
  await button(page, 'Form').click();
  await field(page, 'Problems').getByRole('button').click();
  await field(page, 'Source').selectOption('inherited');
  await button(page, 'Remove item').click();
  await button(page, 'Undo').click();
  await saved(page);
  await page.reload();
  await button(page, 'YAML').click();
  await textIn(editor).toMatch(/# my note[^]*source: inherited/);
  expect(await field(page, 'Problems').count()).toBe(0);
});

it('makes items from a file and a selection, and tries them on a reference from a later cut or a folder', async () => {
  const { page } = await openTask({ query: '?side=files' });
  await openFile(page, 'config.json');
  await textIn(region(page, 'File')).toContain('seed');
  await button(page, 'Item from file').click();
  await trials(page).toBe('pass pass');
  expect(await field(page, 'Text').inputValue()).toBe('config.json is unchanged.');

  await openFile(page, 'main.py');
  await textIn(region(page, 'File')).toContain('second');
  await region(page, 'File').locator('.view-line').first().click({ clickCount: 3 });
  await button(page, 'Item from selection').click();
  expect(await field(page, 'Text to find').inputValue()).toBe('print("second draft")');
  await trials(page).toBe('pass fail');

  await button(page, 'Pick a reference…').click();
  await field(page, 'The project as it stood').selectOption({ label: 'Before request 4: Thanks' });
  await button(page, 'Use as reference').click();
  await trials(page).toBe('pass fail fail');
  await button(page, 'Change the reference…').click();
  await button(page, 'A folder').click();
  await field(page, 'Delivery folder').fill(folderWith({ 'main.py': 'print("second draft")', 'config.json': CONFIG }));
  await button(page, 'Use as reference').click();
  await trials(page).toBe('pass fail pass');
});

it('tries a command again when its script is edited, and the script stays runnable', async () => {
  const { page } = await openTask({ query: '?side=files&part=checks&tab=rubric' });
  await button(page, 'Add a check script').click();
  await field(page, 'Name').fill('draft.sh');
  await page.getByRole('radio', { name: 'Text that I type' }).check();
  await replaceCode(page.getByRole('dialog'), '#!/bin/sh\ngrep -q second main.py\n');
  await button(page, 'Supply').click();

  await button(page, 'Add an item').click();
  await field(page, 'Kind').selectOption('command');
  await field(page, 'Run').fill('"$CUTPOINT_CHECKS/draft.sh"');
  await trials(page).toBe('pass fail');
  await replaceCode(region(page, 'File'), '#!/bin/sh\ngrep -q third main.py\n');
  await trials(page).toBe('fail pass');

  await button(page, 'Remove this file').click();
  await button(page, 'Remove').click();
  await page.getByRole('heading', { name: 'No check scripts' }).waitFor();
  await trials(page).not.toBe('fail pass');
  await button(page, 'Undo').click();
  await textIn(region(page, 'File')).toContain('grep -q third');
  await trials(page).toBe('fail pass');
});
