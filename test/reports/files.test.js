import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import Papa from 'papaparse';
import { describe, expect, test, vi } from 'vitest';
import { REPORT_FORMATS } from '../../src-main/features/reports/shared/report';
import { withoutItemText } from '../../src-main/features/reports/hide-items';
import { renderReport } from '../../src-main/features/reports/render';
import { buildReport } from '../../src-main/features/reports/build';
import { decodeText } from '../../src-main/lib/node/text';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { newPage } from '../support/page.js';
import { FIXTURE, HEADER, reportOfText, runsOf, setOf } from './support.js';

// Vitest blanks every style sheet.
vi.mock('../../src-main/features/reports/html/page.css?raw', async () => {
  const { readFileSync } = await import('node:fs');
  return { default: readFileSync(new URL('../../src-main/features/reports/html/page.css', import.meta.url), 'utf8') };
});

const render = (set, format) => renderReport(buildReport(set), set, format).text;
const worded = (runs, words) =>
  runs.map((run) => ({ ...run, items: run.items.map((item) => ({ ...item, ...words(item) })) }));

describe('CSV', () => {
  const NAMES = ['=1+1', '+a', '-b', '@c', "'=d", '＝e', 'f;=1+1', 'g\n=1+1', 'h\t=1', 'i, "j"', '中文'];
  const runs = runsOf(Object.fromEntries(NAMES.map((name) => [name, { [name]: '+- ++ +?', other: '+. -+ ++' }])));
  const set = setOf([...runs, ...runsOf({ '+a': { other: '--' } }, { withheld: true })], {
    stages: { other: ['code', 'data-env'] },
    controls: ['-b'],
  });

  test.each(['csv', 'verdicts'])('%s has no cell that a spreadsheet would run, whatever its separator', (format) => {
    const text = render(set, format);
    expect(text).toContain("'=1+1");
    for (const delimiter of [',', ';', '\t']) {
      const cells = Papa.parse(text.replaceAll('\r\n', '\n'), { delimiter, newline: '\n' }).data.flat();
      expect(cells.filter((cell) => /^\s*[=+\-@＝]/.test(cell))).toEqual([]);
    }
  });

  test('the verdicts read back to the same report', () => {
    const again = reportOfText(decodeText(Buffer.from(render(set, 'verdicts'))));
    expect({ ...again, title: set.title }).toEqual(buildReport(set));
  });

  test('the scores are numbers, and a figure that is unknown is an empty cell', () => {
    const [row] = Papa.parse(render(setOf(runsOf({ a: { t1: '+?', t2: '++' } })), 'csv'), { header: true }).data;
    expect(row).toMatchObject({
      setup: 'a',
      runs: '2',
      request: '1',
      isr: '0.5',
      isr_up_to: '1',
      isr_sd: '',
      mean_dollars: '',
    });
  });
});

test.each(REPORT_FORMATS.filter((format) => format !== 'csv'))(
  '%s can leave out all that tells of the rubric',
  (format) => {
    const words = ({ id }) => ({ id: `SECRET-${id}`, text: 'SECRET text', evidence: 'SECRET evidence' });
    const set = setOf(worded(runsOf({ a: { t: '+- +-' } }), words));
    expect(render(set, format)).toContain('SECRET text');
    expect(render(withoutItemText(set), format)).not.toContain('SECRET');
    expect(buildReport(withoutItemText(set)).setups).toEqual(buildReport(set).setups);
  },
);

test('the HTML report keeps text as text, fetches nothing, and leads from the grid to the evidence', async () => {
  const odd = '"><img src=x onerror="document.title=1"></pre></title><script>document.title=1</script>&amp;';
  const runs = worded(runsOf({ [odd]: { [odd]: '++ +-' } }), ({ id }) => ({
    id: odd + id,
    text: odd,
    evidence: `Seen: ${odd}`,
  }));
  const folder = folderWith({ 'report.html': render({ ...setOf(runs), title: odd, warnings: [odd] }, 'html') });
  const page = await newPage();
  const requested = [];
  page.on('request', (request) => requested.push(request.url()));
  const url = pathToFileURL(path.join(folder, 'report.html')).href;
  await page.goto(url);

  expect(await page.title()).toBe(`${odd}: Cutpoint report`);
  expect(await page.locator('img, script').count()).toBe(0);
  const [request, context] = await page.locator('.cards [data-look=bar]').all();
  expect((await context.boundingBox()).height / (await request.boundingBox()).height).toBeCloseTo(0.5, 2);
  const evidence = page.getByText(`Seen: ${odd}`);
  expect(await evidence.isVisible()).toBe(false);
  await page.getByTitle('Round 2: fail').click();
  await evidence.waitFor();
  expect(requested).toEqual([url]);
});

describe('cutpoint report', () => {
  test('scores a table without making a library', async () => {
    const user = newUser();
    const { setups } = await user.json('report', '--verdicts', FIXTURE);
    expect(setups.map(({ name, runs, isr }) => [name, runs, Math.round(isr * runs)])).toEqual([
      ['setup-a', 225, 89],
      ['setup-b', 225, 69],
      ['setup-c', 225, 63],
    ]);
    const { stdout } = await user.run('report', '--verdicts', FIXTURE);
    expect(stdout).toMatch(/setup-a +225 +69\.3% +40\.0% +39\.6% +−29\.3 +66 of 136 failures/);
    expect(fs.existsSync(user.library)).toBe(false);
  });

  test('writes over a file only when told to, and never over its table', async () => {
    const user = newUser();
    const table = `${HEADER}\na,t,1,i,norm,constraint,pass\n`;
    const [source, out] = ['table.csv', 'out.json'].map((name) => path.join(user.cwd, name));
    for (const file of [source, out]) fs.writeFileSync(file, table);
    const report = (...options) => user.run('report', '--verdicts', source, '--out', ...options);
    expect(await report(out)).toMatchObject({ status: 2, stderr: expect.stringContaining('exists already') });
    expect(await report(source, '--overwrite')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('being read'),
    });
    expect(fs.readFileSync(source, 'utf8')).toBe(table);
    expect((await report(out, '--overwrite')).status).toBe(0);
    expect(JSON.parse(fs.readFileSync(out, 'utf8')).setups).toMatchObject([{ isr: 1 }]);
  });

  test.each([
    [[], 'no rollouts to report on'],
    [['mine', '--verdicts', FIXTURE], 'not both'],
  ])('refuses %j', async (args, cause) => {
    expect(await newUser().run('report', ...args)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  });
});
