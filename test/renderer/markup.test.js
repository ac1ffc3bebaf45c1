// Markup from outside, wherever it is shown or written, stays text.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import Papa from 'papaparse';
import { expect, it } from 'vitest';
import { newApi } from '../support/api.js';
import { exampleLog } from '../audits/example.js';
import { auditing, fileWith } from '../audits/support.js';
import { studyOf } from '../studies/support.js';
import { newProject } from '../ledger/support.js';
import { ClaudeLog } from '../support/claude-log.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { field, newPage, openFile, openPage, region, textIn } from '../support/page.js';

/** Short enough for a title, and with no slash, so that it can name a file. */
const TAG = `<img src=x class=planted onerror=alert(1)>`;
const MARKUP = [
  `${TAG} </pre></textarea></title></style>"'><script class=planted>alert(1)</script>`,
  '[link](javascript:alert(1)) ![picture](planted.png) <svg class=planted onload=alert(1)>',
].join('\n\n');
const PLANTED = '.planted, [onerror], [onload], [href^="javascript" i], [src*="planted"]';

async function expectText(page, shown = page.locator('body')) {
  await textIn(shown).toContain(TAG);
  expect(await page.locator(PLANTED).count()).toBe(0);
}

async function expectTextInFile(html) {
  const page = await newPage();
  await page.goto(pathToFileURL(fileWith(html, 'report.html')).href);
  expect(await page.locator('body').textContent()).toContain(TAG);
  expect(await page.locator(`${PLANTED}, script`).count()).toBe(0);
}

function expectNoFormula(csv) {
  expect(csv).toContain('1+1');
  for (const delimiter of [',', ';', '\t']) {
    const cells = Papa.parse(csv.replaceAll('\r\n', '\n'), { delimiter, newline: '\n' }).data.flat();
    expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell) && Number.isNaN(Number(cell)))).toEqual([]);
  }
}

const FORMULAS = ['=1+1', '+1+1', '-1+1', '@a;=1+1\t=1+1'];

it('the page shows a log, a file name, a rubric and a delivery as text', async () => {
  const output = { output_type: 'display_data', data: { 'text/html': MARKUP, 'text/plain': MARKUP } };
  const cells = [
    { cell_type: 'markdown', source: MARKUP },
    { cell_type: 'code', source: MARKUP, outputs: [output] },
  ];
  const files = {
    [`${TAG}.md`]: MARKUP,
    'table.csv': Papa.unparse([[TAG], [MARKUP]]),
    'book.ipynb': JSON.stringify({ nbformat: 4, cells }),
    'page.html': MARKUP,
  };
  const log = new ClaudeLog({ cwd: folderWith() }).request(MARKUP);
  for (const [name, text] of Object.entries(files)) log.write(name, text);
  log
    .bash(`echo '${TAG}'`, { output: MARKUP })
    .tool(TAG, { [TAG]: MARKUP })
    .raw({ type: TAG });
  log.reply(MARKUP).request(MARKUP).reply(MARKUP);

  const user = newUser();
  const { api } = await newApi(user.library);
  const [{ id: session }] = (await api.sessions.import({ paths: [log.save()] })).sessions;
  const check = { kind: 'lacks', path: `${TAG}.md`, text: TAG };
  const rubric = JSON.stringify({ items: [{ id: TAG, text: MARKUP, source: 'norm', dimension: 'constraint', check }] });
  const { id: task } = await user.json('cut', session, '--at', 2);
  await user.json('task', 'edit', task, '--rubric', fileWith(rubric, 'rubric.yaml'));
  await user.json('grade', task, folderWith({ ...files, [`new ${TAG}`]: MARKUP }), '--message', fileWith(MARKUP));

  const { page, server } = await openPage({ user });
  const visit = async (route, shown = page.getByRole('main')) => {
    await page.goto('about:blank');
    await page.goto(`${server.url}#/${route}`);
    await expectText(page, shown);
  };
  await expectText(page, page.getByRole('main'));
  await visit(`sessions?q=${encodeURIComponent(TAG)}`, page.locator('main :has(> mark)').first());
  await visit(`sessions/${session}?at=2`, region(page, 'Transcript'));
  for (const name of Object.keys(files)) {
    await openFile(page, name);
    await textIn(region(page, 'File')).toContain(name);
    await textIn(region(page, 'File')).toContain('<script class=planted>');
    await expectText(page, region(page, 'File'));
  }
  await visit('tasks');
  await visit(`tasks/${task}?tab=rubric`);
  await visit('results');
  await page.getByRole('link', { name: TAG }).first().click();
  await expectText(page, field(page, 'The grader’s verdict'));
});

it("an audit's HTML file shows the log as text", async () => {
  const log = exampleLog().request(MARKUP).bash(`echo '${TAG}'`, { output: MARKUP }).reply(MARKUP);
  const { api, run } = await auditing({ log });
  const { id } = await run({ cheap: true });
  await api.audits.setLabels({ id, labels: { model: TAG, task: TAG } });
  await expectTextInFile((await api.audits.render({ id, format: 'html' })).text);
});

it("a study's HTML and CSV files show its names as text", async () => {
  const { api } = await newApi();
  const options = [TAG, FORMULAS[3]];
  const surface = ['00', '01', '10', '11'].map((mask, at) => [mask, at - 2, FORMULAS[at]]);
  const file = fileWith(JSON.stringify({ name: 'odd', utility: MARKUP, family: TAG, options, surface }), 's.json');
  await studyOf(api, file);
  const saved = async (name) =>
    fs.readFileSync((await api.studies.save({ study: 'odd', out: path.join(folderWith(), name) })).file, 'utf8');
  await expectTextInFile(await saved('out.html'));
  expectNoFormula(await saved('out.csv'));
});

it("a ledger's CSV file has no cell that a spreadsheet would run", async () => {
  const { admin, project, agent } = await newProject();
  for (const name of FORMULAS.slice(0, 3))
    await (await agent(name)).call('lease', { project: FORMULAS[3] }).catch(String);
  expectNoFormula((await admin.exportPart({ project, format: 'csv' })).text);
});
