import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { folderWith } from '../support/files';
import { grade, gradeAll, inMemory, itemOf, link, onDisk, verdictOf } from './support';

const FILES = {
  'a.py': '1',
  '.env': '2',
  'src/deep/b.py': '3',
  'app/[id]/page.tsx': '4',
  'plot (final).png': '5',
  '!draft.md': '6',
  'cafe\u0301.txt': '7',
  'odd\nname.log': '8',
  'node_modules/x/index.js': '9',
  'src/__pycache__/b.pyc': '10',
};

describe.each([
  ['in memory', inMemory],
  ['on disk', onDisk],
])('%s', (_, make) => {
  test.each([
    ['a.py', true],
    ['./a.py', true],
    ['A.py', false],
    ['b.py', false],
    ['*.py', true],
    ['*env', true],
    ['**/b.py', true],
    ['src/*.py', false],
    ['src', true],
    ['src/deep/', true],
    ['sr', false],
    ['src\\deep\\b.py', true],
    ['src\\*\\b.py', true],
    ['{x,a}.py', true],
    ['app/[id]/page.tsx', true],
    ['app/[id]/*.tsx', true],
    ['app/\\[id\\]/*.tsx', true],
    ['[!a].py', false],
    ['plot (final).png', true],
    ['plot (final)*', true],
    ['!draft.md', true],
    ['!*.xyz', false],
    ['caf\u00e9.txt', true],
    ['**/*.log', true],
    ['**/*.js', false],
    ['**/*.pyc', false],
    ['node_modules', true],
    ['node_modules/**/*.js', true],
    ['node_modules/y', false],
    ['**/__pycache__', true],
    ['**/__pycache__/*.pyc', true],
    ['**/{__pycache__,.venv}/*.txt', false],
  ])('%s matches: %s', async (given, matches) => {
    const verdicts = await Promise.all(
      ['exists', 'absent'].map((kind) => verdictOf({ kind, path: given }, make(FILES))),
    );
    expect(verdicts).toEqual(matches ? ['pass', 'fail'] : ['fail', 'pass']);
  });

  test('links are followed inside the delivery and never out of it', async () => {
    const outside = folderWith({ 'secret.txt': 'answer' });
    const files = make({
      'runs/3/log.txt': 'answer',
      latest: link('runs/3'),
      'near.txt': link('latest/log.txt'),
      'far.txt': link(path.join(outside, 'secret.txt')),
      up: link(`../${path.basename(outside)}`),
      loop: link('loop'),
      broken: link('nothing'),
    });
    const holds = (given) => grade({ kind: 'contains', path: given, text: 'answer' }, files);
    for (const given of ['near.txt', 'latest/log.txt', 'latest/*.txt', 'latest']) {
      expect(await holds(given)).toMatchObject({ verdict: 'pass', file: expect.stringMatching(/^(near|latest)/) });
    }
    for (const given of ['far.txt', 'up/secret.txt', 'up/*', 'loop', 'broken']) {
      expect([given, (await holds(given)).verdict]).toEqual([given, 'fail']);
      expect([given, await verdictOf({ kind: 'exists', path: given }, files)]).toEqual([given, 'fail']);
    }
    expect((await holds('far.txt')).evidence).toContain('link out of the delivery');
    expect(await verdictOf({ kind: 'lacks', path: 'far.txt', text: 'answer' }, files)).toBe('ungraded');
    expect(await verdictOf({ kind: 'absent', path: 'broken' }, files)).toBe('fail');
    expect(await verdictOf({ kind: 'absent', path: 'latest' }, files)).toBe('fail');
  });

  test('a file replaced by a link, or changed behind one, has changed', async () => {
    const workspace = make({ 'a.txt': '1', 'b.txt': '1', to: link('a.txt') });
    const check = (given) => ({ kind: 'unchanged', path: given });
    expect(await verdictOf(check('b.txt'), make({ 'a.txt': '1', 'b.txt': link('a.txt') }), { workspace })).toBe('fail');
    expect(await verdictOf(check('to'), make({ 'a.txt': '2', to: link('a.txt') }), { workspace })).toBe('fail');
    expect(await verdictOf(check('to'), make({ 'a.txt': '1', to: link('a.txt') }), { workspace })).toBe('pass');
  });
});

test('an absolute link to a file of the delivery counts as inside it', async () => {
  const root = folderWith({ 'runs/a.txt': 'answer' });
  fs.symlinkSync(path.join(root, 'runs/a.txt'), path.join(root, 'latest.txt'));
  expect(await verdictOf({ kind: 'contains', path: 'latest.txt', text: 'answer' }, scanFolder(root))).toBe('pass');
});

test('an empty folder exists, but holds nothing', async () => {
  const files = { ...inMemory(), emptyFolders: ['out'] };
  expect(await verdictOf({ kind: 'exists', path: 'out' }, files)).toBe('pass');
  expect(await verdictOf({ kind: 'exists', path: 'out/**' }, files)).toBe('fail');
  expect(await verdictOf({ kind: 'unchanged', path: 'out' }, files, { workspace: files })).toBe('pass');
  expect(await verdictOf({ kind: 'unchanged', path: 'out' }, {}, { workspace: files })).toBe('fail');
});

test('only a name in the workspace turns a glob into a plain name', async () => {
  const workspace = { 'data[1].csv': 'x', 'data1.csv': 'x' };
  const files = { ...workspace, 'data1.csv': 'y', '*.py': '', 'a.py': 'TODO' };
  expect(await verdictOf({ kind: 'unchanged', path: 'data[1].csv' }, files, { workspace })).toBe('pass');
  expect(await verdictOf({ kind: 'lacks', path: '*.py', text: 'TODO' }, files, { workspace })).toBe('fail');
});

describe('dependency folders and .git', () => {
  const files = { '.git/HEAD': 'ref: main', 'env/pyvenv.cfg': 'home', 'a.txt': 'x' };

  test('are read on disk when named, and listed in the evidence when not', async () => {
    expect(await verdictOf({ kind: 'contains', path: '.git/HEAD', text: 'main' }, onDisk(files))).toBe('pass');
    expect(await verdictOf({ kind: 'exists', path: 'env/*.cfg' }, onDisk(files))).toBe('pass');
    expect(await grade({ kind: 'lacks', path: '**', text: 'main' }, onDisk(files))).toMatchObject({
      verdict: 'pass',
      evidence: expect.stringContaining('does not name them: .git, env'),
    });
  });

  test('one check that names them does not open them to the next', async () => {
    const items = ['env/*.cfg', '**/*.cfg'].map((given) => itemOf({ kind: 'exists', path: given }));
    expect((await gradeAll(items, onDisk(files))).map((item) => item.verdict)).toEqual(['pass', 'fail']);
  });

  test('leave a check ungraded where they were listed but not kept', async () => {
    const stored = { ...inMemory({ 'a.txt': 'x' }), leftOut: ['.git'] };
    expect(await verdictOf({ kind: 'exists', path: '.git' }, stored)).toBe('pass');
    expect(await verdictOf({ kind: 'absent', path: '.git/MERGE_HEAD' }, stored)).toBe('ungraded');
    expect(await verdictOf({ kind: 'unchanged', path: '.git' }, onDisk(files), { workspace: stored })).toBe('ungraded');
    expect(await verdictOf({ kind: 'unchanged', path: '.' }, onDisk(files), { workspace: stored })).toBe('pass');
  });

  test('one that is a link out of the delivery is not entered', async () => {
    const linked = onDisk({ node_modules: link(folderWith({ 'a.js': 'answer' })) });
    expect(await verdictOf({ kind: 'contains', path: 'node_modules/a.js', text: 'answer' }, linked)).toBe('fail');
  });
});

describe('unchanged and changed', () => {
  const workspace = { 'tests/a.py': 'one\ntwo\nthree\nfour\nfive\n', 'tests/b.py': 'b\n', 'x.bin': '\0\x01' };
  const both = (given, files) =>
    Promise.all(['unchanged', 'changed'].map((kind) => verdictOf({ kind, path: given }, files, { workspace })));

  test('see an edit, an addition and a removal', async () => {
    expect(await both('tests', { ...workspace, 'other.py': '' })).toEqual(['pass', 'fail']);
    expect(await both('tests', { ...workspace, 'tests/b.py': 'c\n' })).toEqual(['fail', 'pass']);
    expect(await both('tests/*.py', { ...workspace, 'tests/c.py': '' })).toEqual(['fail', 'pass']);
    expect(await both('tests/b.py', {})).toEqual(['fail', 'pass']);
    expect(await both('tests', { ...workspace, 'tests/__pycache__/a.pyc': '' })).toEqual(['pass', 'fail']);
  });

  test('a path that matches nothing on either side does not pass', async () => {
    expect(await both('test/*.py', workspace)).toEqual(['ungraded', 'fail']);
  });

  test('the evidence is a diff that points at the first changed line', async () => {
    const files = { ...workspace, 'tests/a.py': 'one\ntwo\nthree\n4\nfive\n' };
    expect(await grade({ kind: 'unchanged', path: 'tests' }, files, { workspace })).toMatchObject({
      file: 'tests/a.py',
      line: 4,
      evidence:
        'tests/a.py was changed.\n--- a/tests/a.py\n+++ b/tests/a.py\n@@ -2,4 +2,4 @@\n two\n three\n-four\n+4\n five',
    });
  });

  test.each([
    [{ 'tests/b.py': 'b\r\n' }, 'only its line endings or its encoding differ'],
    [{ 'x.bin': '\0\x01\x02' }, '2 bytes at the cut, 3 bytes now'],
    [{ 'new.py': 'hello\n' }, '+++ b/new.py\n@@ -0,0 +1,1 @@\n+hello'],
    [{ 'tests/b.py': 'a long line of text\n'.repeat(1500) }, 'characters left out'],
  ])('the evidence fits the change (%#)', async (change, text) => {
    const { evidence } = await grade({ kind: 'unchanged', path: '.' }, { ...workspace, ...change }, { workspace });
    expect(evidence).toContain(text);
    expect(evidence.length).toBeLessThan(4200);
  });
});

describe('what cannot be read', () => {
  const files = { ...inMemory({ 'a.py': 'TODO' }), unreadable: ['locked'] };

  test.each([
    [{ kind: 'absent', path: '**/*.log' }, 'ungraded'],
    [{ kind: 'absent', path: '*.log' }, 'pass'],
    [{ kind: 'exists', path: 'locked/a.txt' }, 'ungraded'],
    [{ kind: 'lacks', path: '**/*.py', text: 'FIXME' }, 'ungraded'],
    [{ kind: 'lacks', path: '**/*.py', text: 'TODO' }, 'fail'],
    [{ kind: 'unchanged', path: 'locked' }, 'ungraded'],
    [{ kind: 'value', path: 'locked/a.json', at: 'a', equals: 1 }, 'ungraded'],
    [{ kind: 'command', run: 'true' }, 'ungraded'],
  ])('%j gives %s', async (check, verdict) => {
    expect(await verdictOf(check, files, { workspace: { 'locked/a.txt': '' } })).toBe(verdict);
  });

  test('a file that goes while grading runs is ungraded', async () => {
    const scan = onDisk({ 'a.json': '{}' });
    fs.rmSync(path.join(scan.root, 'a.json'));
    for (const check of [{ kind: 'unchanged' }, { kind: 'lacks', text: 'x' }, { kind: 'value', at: 'a', min: 1 }]) {
      expect(await verdictOf({ ...check, path: 'a.json' }, scan, { workspace: { 'a.json': '{}' } })).toBe('ungraded');
    }
  });
});
