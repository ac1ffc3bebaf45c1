import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { estimateTokens } from '../../src-main/platform/llm/tokens';
import { folderWith } from '../support/files.js';
import { blockOf, fail, look, looksIn, pass, quote, unsure } from '../support/scripted-judge.js';
import { judge, pdfOf, WORKSPACE } from './judge-support.js';
import { link, onDisk } from './support.js';

/** What one look shows the judge. */
async function sightOf(given, options) {
  const { heard } = await judge(({ looks }) => (looks.length > 0 ? unsure() : look(given)), options);
  return looksIn(heard.at(-1).input)[0];
}

describe('tools', () => {
  const files = { 'a.py': 'one\nTwo\n', 'src/b.py': 'two\n', 'c.bin': Buffer.from([0, 0, 0, 1]) };

  test.each([
    [{ tool: 'list' }, 'listed every file: 3 files\na.py (8 bytes)\nc.bin (4 bytes)\nsrc/b.py (4 bytes)'],
    [{ tool: 'read', path: 'src/' }, 'listed src: 1 file\nsrc/b.py (4 bytes)'],
    [{ tool: 'read', path: 'a.py', from: 2 }, 'read a.py (rows 2 to 3 of 3)\nTwo\n'],
    [{ tool: 'read', in: 'before', path: 'README.md' }, 'read README.md at the cut\n# The study\n'],
    [{ tool: 'read', in: 'attachments', path: 'spec.txt' }, 'read spec.txt (attached)\nThe spec'],
    [{ tool: 'read', in: 'message' }, 'read the closing message\nDone.'],
    [
      { tool: 'search', pattern: '^two' },
      'searched every file for /^two/: 2 lines in 2 texts, but could not read c.bin\na.py:2: Two\nsrc/b.py:1: two',
    ],
    [{ tool: 'search', path: '**/b.py', pattern: 'one' }, 'searched **/b.py for /one/: 0 lines in 1 text\n'],
    [{ tool: 'search', pattern: '(' }, expect.stringMatching(/^could not search every file: Invalid regular/)],
  ])('%j', async (given, sight) => {
    expect(await sightOf(given, { files, attachments: { 'spec.txt': 'The spec' } })).toEqual(sight);
  });

  test('stay inside the delivery', async () => {
    const outside = path.join(folderWith({ 'answers.txt': 'the hidden answers' }), 'answers.txt');
    const delivery = onDisk({ 'out.txt': link(outside) });
    for (const name of ['out.txt', outside, path.relative(delivery.root, outside)]) {
      expect(await sightOf({ tool: 'read', path: name }, { files: delivery })).toBe(
        `${name} leads outside the folder\n`,
      );
    }
    const quoting = await judge(() => pass(quote('out.txt', 'the hidden answers')), { files: delivery });
    expect(quoting.verdict).toBe('ungraded');
  });

  test('reach the end of a line that is longer than a page', async () => {
    const options = { files: { 'run.json': `${'"step", '.repeat(30_000)}"the end"` } };
    const { verdict } = await judge(({ looks }) => {
      const last = looks.at(-1) ?? '';
      if (last.includes('the end')) return pass(quote('run.json', '"step", "the end"'));
      return look({ tool: 'read', path: 'run.json', from: Number(/of (\d+)\)/.exec(last)?.[1] ?? 1) });
    }, options);
    expect(verdict).toBe('pass');
  });
});

test('a PDF is read and quoted as text, and a scanned or broken one says so', async () => {
  const files = { 'paper.pdf': pdfOf('Accuracy rose to 0.91.'), 'scan.pdf': pdfOf(''), 'bad.pdf': '%PDF-1.4 cut' };
  const { heard, ...graded } = await judge(() => pass(quote('paper.pdf', 'Accuracy rose to 0.91.')), { files });
  expect([graded.verdict, graded.file, graded.line]).toEqual(['pass', 'paper.pdf', undefined]);
  expect(heard[0].input).toContain('+[page 1]\n+Accuracy rose to 0.91.');
  expect(heard[0].input).toContain('## scan.pdf (added)\n(It is a PDF that holds only pictures.)');
  expect(heard[0].input).toContain('## bad.pdf (added)\n(It cannot be read');
});

test('a notebook is read as cells and outputs, without its images', async () => {
  const outputs = [
    { text: ['f1 = "0.8"\n'] },
    { data: { 'image/png': 'iVBORw0KGgo', 'text/plain': '<Figure>' } },
    { ename: 'KeyError', evalue: 'lr' },
  ];
  const cells = [
    { cell_type: 'code', source: ['x = 1\n', 'score(x)'], execution_count: 3, outputs },
    { cell_type: 'code', source: 'later()', execution_count: null, outputs: [] },
  ];
  const sight = await sightOf({ tool: 'read', path: 'a.ipynb' }, { files: { 'a.ipynb': JSON.stringify({ cells }) } });
  expect(sight.split('\n').slice(1, -1)).toEqual([
    ...['[code cell, run 3]', 'x = 1', 'score(x)', '[output]', 'f1 = "0.8"'],
    ...['[output, with image/png not shown]', '<Figure>', '[error]', 'KeyError: lr', '[code cell, not run]', 'later()'],
  ]);
});

test('a delivery beyond the window is read in parts, every line of it, and no call is too long', async () => {
  const numbered = (word, length) => Array.from({ length }, (_, n) => `${word} number ${n};`);
  const code = numbered('line', 2500);
  const said = numbered('remark', 900);
  const asked = numbered('rule', 900);
  const { heard, ...graded } = await judge(
    ({ input, looks }) => {
      if (!input.includes('cannot look again'))
        return look(...[1, 2, 3, 4].map((n) => ({ tool: 'read', path: 'big.py', from: looks.length + n })));
      return pass(quote('big.py', blockOf(input, 'your notes')));
    },
    {
      files: { ...WORKSPACE, 'big.py': code.join('\n') },
      instruction: asked.join('\n'),
      record: { message: said.join('\n') },
      settings: { window: 8000 },
      notes: ({ input }) => /line number 77;/.exec(input)?.[0] ?? 'Nothing yet.',
    },
  );
  expect(graded).toMatchObject({ verdict: 'pass', line: 78, evidence: expect.stringMatching(/in \d+ parts/) });
  const seen = new Set(heard.flatMap(({ input }) => input.match(/\w+ number \d+;/g)));
  expect([...code, ...said, ...asked].filter((line) => !seen.has(line))).toEqual([]);
  expect(Math.max(...heard.map(({ system, input }) => estimateTokens(system + input)))).toBeLessThan(8000 - 1600);
  expect(heard.filter(({ input }) => input.includes('## big.py (added), continued')).length).toBeGreaterThan(1);
});

test('bulk output is named in place of its diff, and nothing is missing from it until it was searched', async () => {
  const options = { files: { ...WORKSPACE, 'runs.csv': '1,0.5\n'.repeat(40_000) } };
  const hasty = await judge(() => fail('a header'), options);
  expect(hasty.heard[0].input).toContain('read or search these:\nruns.csv (added, 234.4 kB)');
  expect(hasty.verdict).toBe('ungraded');
  const search = look({ tool: 'search', path: 'runs.csv', pattern: '[a-z]' });
  const careful = await judge(({ looks }) => (looks.length > 0 ? fail('a header') : search), options);
  expect(careful).toMatchObject({ verdict: 'fail', evidence: expect.stringContaining('but for runs.csv') });
});
