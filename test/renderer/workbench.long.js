import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles } from '../support/files.js';
import {
  button,
  chooseFromMenu,
  cutAt,
  eventually,
  field,
  openFile,
  region,
  replaceCode,
  textIn,
} from '../support/page.js';
import { CONFIG, MAIN, openWorkbench, smallSession } from './project.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const treeFiles = (page) =>
  eventually(() => page.getByRole('treeitem').evaluateAll((rows) => rows.map((row) => row.title)));

it('moves every pane with the cut, and keeps the selection in the address', async () => {
  const { page } = await openWorkbench();
  const file = region(page, 'File');
  await openFile(page, 'main.py');
  await textIn(file).toContain('second draft');
  await textIn(region(page, 'In reply to')).toContain('I propose a third draft');
  const sideOf = (text) => page.locator('[data-side]', { hasText: text }).getAttribute('data-side');
  expect([await sideOf('I propose'), await sideOf('The third draft is in')]).toEqual(['before', 'after']);

  await page.keyboard.press('p');
  await textIn(file).toMatch(/Before request 2 → at the cut[^]*first draft/);
  await page.keyboard.press('n');
  await textIn(file).toMatch(/after the agent’s turn[^]*third draft/);
  await page.keyboard.press('f');
  await page.keyboard.press('ArrowLeft');
  await textIn(file).toContain('first draft');
  await textIn(region(page, 'Request')).toContain('Make it better');

  // Keys are off while typing.
  await field(page, 'Find a file').pressSequentially('np');
  await page.keyboard.press('ArrowLeft');
  await eventually(() => page.url()).toMatch(/\?at=2&file=main\.py$/);
  await page.reload();
  await cutAt(page).toBe(2);
  await textIn(file).toContain('first draft');
  await page.getByTitle(/^Request 4: \d+ (verified|inferred)/).click();
  await cutAt(page).toBe(4);
});

it('opens a tool call, and from it the file', async () => {
  const { page } = await openWorkbench({ at: 2 });
  await region(page, 'Transcript')
    .getByRole('button', { name: /^Read config\.json/ })
    .click();
  await textIn(field(page, 'Output')).toContain('"seed": 42');
  await button(region(page, 'Transcript'), 'config.json').click();
  await textIn(region(page, 'File')).toContain('"rate": 0.5');
});

it('keeps the end of a long path in view, and the line numbers of a long file apart', async () => {
  const file = 'packages/server/src/features/accounts/sign-in.txt';
  const before = Array.from({ length: 1200 }, (_, n) => `line ${n}\n`).join('');
  const log = new ClaudeLog().request('Write it.').write(file, before);
  log.request('Change it.').edit(file, 'line 1100', 'changed', { before });
  const { page } = await openWorkbench({ at: 2, session: { log } });
  const pane = region(page, 'File');
  await pane.getByTitle(file).click();
  await textIn(pane).toContain('changed');
  const edgesOf = (locator) =>
    locator.evaluate((element) => {
      const text = document.createRange();
      text.selectNodeContents(document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode());
      return { text: text.getBoundingClientRect().toJSON(), box: element.getBoundingClientRect().toJSON() };
    });
  const { text, box } = await edgesOf(pane.getByRole('heading', { name: file }));
  expect(text.width).toBeGreaterThan(box.width);
  expect(text.right).toBeLessThan(box.right + 1);

  const numberIn = (side) => edgesOf(pane.locator(`.editor.${side} .line-numbers`, { hasText: '1099' }));
  const gap = async () => (await numberIn('modified')).text.left - (await numberIn('original')).text.right;
  await eventually(gap).toBeGreaterThan(4);
});

it('shows each kind of file in its own way', async () => {
  const notebook = {
    cells: [
      { cell_type: 'markdown', source: ['# Findings'] },
      {
        cell_type: 'code',
        source: '1 + 1',
        outputs: [{ data: { 'text/plain': ['2'], 'text/html': '<b>2</b>' } }, { data: { 'image/png': PIXEL } }],
      },
    ],
  };
  const files = {
    'docs/notes.md': '# Notes\n',
    'data/table.csv': 'name,score\n"Doe, J",7\n',
    'plot.png': Buffer.from(PIXEL, 'base64'),
    'study.ipynb': JSON.stringify(notebook),
    'broken.ipynb': '{',
    'model.bin': Buffer.from([0, 1, 2, 0]),
    'huge.log': 'a long line of output\n'.repeat(120_000),
  };
  const session = smallSession(files, (cwd) => fs.symlinkSync('config.json', path.join(cwd, 'latest')));
  const { page } = await openWorkbench({ session });
  const pane = region(page, 'File');
  const drawn = (name) => eventually(() => pane.getByRole('img', { name }).evaluate((image) => image.naturalWidth));

  await openFile(page, 'docs/notes.md');
  await pane.getByRole('heading', { name: 'Notes', exact: true }).waitFor();
  await button(page, 'Source').click();
  await textIn(pane).toContain('# Notes');
  await button(page, 'Source').click();
  await openFile(page, 'data/table.csv');
  await eventually(() => pane.getByRole('cell').allInnerTexts()).toEqual(['Doe, J', '7']);
  await openFile(page, 'plot.png');
  await drawn('plot.png').toBe(1);
  await openFile(page, 'study.ipynb');
  await textIn(pane).toMatch(/Findings\s+1 \+ 1\s+2/);
  await drawn('Output of cell 2').toBe(1);

  const states = {
    'broken.ipynb': 'not a readable notebook',
    'model.bin': 'Binary file',
    latest: 'It points to config.json',
    'lost.txt': 'Content unknown',
    'huge.log': 'Large file: 2.5 MB',
  };
  for (const [name, words] of Object.entries(states)) {
    await openFile(page, name);
    await textIn(pane).toContain(words);
  }
  await button(page, 'Open it anyway').click();
  await textIn(pane).toContain('a long line of output');
});

it('keeps markup in a log, a file and a file name as text, and fetches nothing for it', async () => {
  const markup = '<img src="/from-html.png"> ![a plot](/from-markdown.png) [a link](javascript:void(0)) <b>bold</b>';
  const name = '<i>odd & name.md';
  const log = new ClaudeLog({ cwd: folderWith({ [name]: markup }) })
    .request(markup)
    .write(name, markup)
    .reply(markup)
    .request('Go on');
  const { page } = await openWorkbench({ at: 2, session: { log } });
  await openFile(page, name);
  for (const pane of ['Transcript', 'File']) {
    await textIn(region(page, pane)).toContain('<img src="/from-html.png"> [image: a plot] a link <b>bold</b>');
  }
  expect(await page.locator('main').locator('img, b, i, a:not([href^="#/"])').count()).toBe(0);
  const fetched = await page.evaluate(() => performance.getEntriesByType('resource').map((entry) => entry.name));
  expect(fetched.filter((address) => address.includes('from-'))).toEqual([]);
});

it('lets the author supply, drop and undo, and writes the workspace as decided', async () => {
  const { page, cwd } = await openWorkbench();
  const evidence = region(page, 'Evidence');
  await button(page, 'Cut task').click();
  await region(page, 'Files to review')
    .getByRole('button', { name: /lost\.txt.*will be left out/ })
    .click();
  await textIn(evidence).toMatch(/^unknown/);
  await button(page, 'Doubtful').click();
  await treeFiles(page).toContain('lost.txt');

  await evidence.getByRole('button', { name: 'Supply' }).click();
  await page.getByRole('radio', { name: 'Text that I type' }).check();
  await replaceCode(page.getByRole('dialog'), 'found again\n');
  await button(page.getByRole('dialog'), 'Supply').click();
  await textIn(evidence).toMatch(/^supplied/);
  await treeFiles(page).not.toContain('lost.txt');
  await button(page, 'All').click();

  await openFile(page, 'main.py');
  await textIn(region(page, 'File')).toContain('second draft');
  await button(evidence, 'Drop').click();
  await textIn(evidence).toMatch(/^dropped/);
  await textIn(field(page, 'Certainty at the cut')).toContain('2 decided');
  await button(evidence, 'Undo').click();
  await textIn(evidence).toMatch(/^(verified|inferred)/);

  const parent = folderWith();
  await chooseFromMenu(page, 'More actions', 'Write the workspace');
  await button(page, 'Browse…').click();
  await field(page, 'In folder').fill(parent);
  await page.keyboard.press('Enter');
  await page.getByText('It holds no folders.').waitFor();
  await field(page, 'Name of the new folder').fill('out');
  await button(page, 'Choose').click();
  await button(page, 'Write').click();
  await page.getByText(`Written to ${path.join(parent, 'out')}`).waitFor();
  expect(readFiles(path.join(parent, 'out'))).toMatchObject({
    'config.json': CONFIG,
    'lost.txt': 'found again\n',
    'main.py': MAIN[1],
  });
  expect(readFiles(cwd)).toEqual({ 'config.json': CONFIG, 'main.py': MAIN[2] });
});

it('supplies a file from one of replay’s candidates', async () => {
  const { page } = await openWorkbench();
  await openFile(page, 'main.py');
  await textIn(region(page, 'File')).toContain('second draft');
  await region(page, 'Evidence').getByRole('button', { name: 'Supply' }).click();
  await page.getByRole('radio', { name: /today/i }).check();
  await textIn(page.getByRole('dialog')).toContain('third draft');
  await button(page.getByRole('dialog'), 'Supply').click();
  await textIn(region(page, 'File')).toMatch(/third draft[^]*supplied/);
});

it('refuses a cut inside a write until the file is settled, and keeps a pasted image as an attachment', async () => {
  const cwd = folderWith({ 'a.txt': 'new\n' });
  const filePath = path.join(cwd, 'a.txt');
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PIXEL } };
  const log = new ClaudeLog({ cwd }).request('Write a.txt').call('Write', { file_path: filePath, content: 'new\n' });
  log.request('Wait', { midTurn: true });
  log.result('Updated.', {
    details: { type: 'update', filePath, content: 'new\n', originalFile: 'old\n', structuredPatch: [] },
  });
  log.reply('Done.').user([{ type: 'text', text: 'Draw it like this' }, image], { promptSource: 'typed' });
  const { page } = await openWorkbench({ at: 2, session: { log } });
  await page.getByRole('img', { name: 'Pasted image 1' }).waitFor();
  await textIn(page.getByRole('article', { name: 'Request 2' })).toContain('mid-turn');
  await textIn(field(page, 'Certainty at the cut')).toContain('cut refused');

  await page.keyboard.press('c');
  const stopper = page.getByRole('button', { name: /a\.txt.*stops the cut/ });
  await stopper.waitFor();
  expect(await button(page.getByRole('dialog'), 'Cut task').isDisabled()).toBe(true);
  await stopper.click();
  await textIn(region(page, 'Evidence')).toContain('The cut falls inside');
  await button(page, 'Drop').click();
  await textIn(field(page, 'Certainty at the cut')).toBe('1 decided');

  await page.keyboard.press('End');
  await page.keyboard.press('c');
  await button(page.getByRole('dialog'), 'Cut task').click();
  await button(region(page, 'Attachments'), 'image-1.png').click();
  await region(page, 'File').getByRole('img', { name: 'image-1.png' }).waitFor();
});

it('says so in place when the output folder is not empty, or the request does not exist', async () => {
  const { page } = await openWorkbench({ at: 99, expected: /status of 400/ });
  await page.getByText('This session has no request 99').waitFor();
  await page.keyboard.press('w');
  await field(page, 'New or empty folder').fill(folderWith({ 'mine.txt': 'keep' }));
  await page.keyboard.press('Enter');
  await textIn(page.getByRole('dialog').getByRole('alert')).toContain('is not an empty folder');
});

it('shows the commands before it reruns them', async () => {
  const { page } = await openWorkbench();
  await chooseFromMenu(page, 'More actions', 'Rerun');
  await textIn(page.getByRole('dialog')).toContain(`open('made.txt', 'w').write('by a script')`);
  await button(page, 'Run 1 command').click();
  await textIn(page.getByRole('dialog')).toContain('They made 1 file: made.txt.');
  await button(page, 'Done').click();
  await openFile(page, 'made.txt');
  await textIn(region(page, 'File')).toMatch(/by a script[^]*inferred/);
});

it('draws only the rows in view of a long session and a large folder', async () => {
  const files = Object.fromEntries(Array.from({ length: 1500 }, (_, n) => [`file-${n}.txt`, `${n}\n`]));
  const session = smallSession(files);
  for (let n = 5; n <= 600; n++) session.log.request(`Question ${n}`).reply(`Answer ${n}`);
  const { page } = await openWorkbench({ session, at: 300 });
  await page.getByRole('article', { name: 'Request 300' }).waitFor();
  await page.getByRole('treeitem').first().waitFor();
  await page.keyboard.press('End');
  await page.getByTitle(/^Request 600: 1/).waitFor();
  await page.getByRole('article', { name: 'Request 600' }).waitFor();
  for (const rows of [page.getByRole('treeitem'), page.getByRole('article'), page.getByTitle(/^Request \d+:/)]) {
    expect(await rows.count()).toBeLessThan(80);
  }
});
