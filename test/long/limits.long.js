// Input past each limit, and input built to take unbounded time or memory, given to the command under a cap on memory.
// Nothing is timed: a command that needs more than the cap crashes, and one that hangs is ended after `PATIENCE_MS`.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src-main/lib/limits';
import { rubricOf } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { CLI } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { saved } from '../support/session-views.js';

const MB = 1024 * 1024;
const CAP_MB = 768;
const PATIENCE_MS = 120_000;

/** The limit on data counts the heap and buffers alike, which Node's own flag does not. */
function underCap(words) {
  const home = folderWith();
  return spawnSync('sh', ['-c', `ulimit -c 0 && ulimit -d ${CAP_MB * 1024} && exec "$@"`, 'sh', ...words], {
    cwd: home,
    env: { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, HOME: home },
    encoding: 'utf8',
    timeout: PATIENCE_MS,
    killSignal: 'SIGKILL',
    maxBuffer: 64 * MB,
  });
}

const cutpoint = (...args) => underCap([process.execPath, CLI, ...args.map(String), '--json']);

function expectRefused({ status, signal, stderr }, cause) {
  expect({ status, signal, stderr }).toEqual({ status: 2, signal: null, stderr: expect.stringContaining(cause) });
  expect(stderr.length).toBeLessThan(2000);
}

function valueOf({ status, signal, stdout, stderr }, statuses = [0]) {
  expect(statuses, `${signal} ${stderr.slice(0, 1000)}`).toContain(status);
  return JSON.parse(stdout);
}

/** Takes no room on disk. */
function hollow(size, start = '', file = saved(start)) {
  fs.appendFileSync(file, '');
  fs.truncateSync(file, size);
  return file;
}

function repeating(start, piece, size, end = '') {
  const file = saved(start);
  const block = Buffer.from(piece.repeat(Math.ceil(MB / piece.length)));
  for (let written = 0; written <= size; written += block.length) fs.appendFileSync(file, block);
  fs.appendFileSync(file, end);
  return file;
}

/** A zstd frame in which every four bytes stand for 128 kB of one character. */
function zstdBomb(size, char) {
  const blocks = Math.ceil(size / (1 << 17));
  const body = Buffer.alloc(4 * blocks, Buffer.from([0x02, 0x00, 0x10, char.charCodeAt(0)]));
  body[body.length - 4] |= 1;
  return saved(Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38]), body]), 'log.jsonl.zst');
}

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const twoRequests = (options) => new ClaudeLog(options).request('One').reply('Done.').request('Two');
const taskWith = (rubric) => folderWith({ 'task.yaml': '', 'instruction.md': 'Go.', 'private/rubric.yaml': rubric });
const EXISTS = rubricOf({ a: { kind: 'exists', path: 'a' } });

test('the cap holds', () => {
  const allocate = (size) => underCap([process.execPath, '-e', `Buffer.alloc(${size * MB}, 1)`]).status;
  expect([allocate(CAP_MB / 2), allocate(CAP_MB)]).toEqual([0, expect.toSatisfy((status) => status !== 0)]);
});

describe('a log', () => {
  test.each(['requests', 'import'])('past 4 GB is refused by %s', (command) => {
    expectRefused(cutpoint(command, hollow(LIMITS.logBytes + 1, twoRequests().text())), 'limit of 4 GB');
  });

  test('that unpacks to more than 4 GB is refused', () => {
    expectRefused(cutpoint('requests', zstdBomb(LIMITS.logBytes + MB, 'x')), 'limit of 4 GB');
  });

  test('that goes on and on without a record is refused', () => {
    expectRefused(cutpoint('requests', zstdBomb(LIMITS.logBytes, '\n')), 'limit of 100,000 lines');
    expectRefused(cutpoint('import', repeating(twoRequests().text(), 'x\n', 100 * MB)), 'limit of 100,000 lines');
  });

  test('loses only its line past 256 MB, and says so', () => {
    const [first, ...rest] = twoRequests().text().split('\n');
    const log = hollow(first.length + LIMITS.lineBytes + 2, `${first}\n`);
    fs.appendFileSync(log, `\n${rest.join('\n')}`);
    const ran = cutpoint('requests', log);
    expect(valueOf(ran)).toMatchObject([{ text: 'One' }, { text: 'Two' }]);
    expect(ran.stderr).toContain('A line is longer than the limit of 256 MB and was skipped (log.jsonl:2)');
  });

  test('that is one JSON document past 256 MB is refused', () => {
    const log = repeating('{\n"steps": [\n', '  "a short line",\n', LIMITS.lineBytes, '0]\n}\n');
    expectRefused(cutpoint('requests', log), 'limit of 256 MB');
  });

  test('is read though a call nests a million levels', () => {
    const text = new ClaudeLog().request('One').tool('Grep', { pattern: 'DEEP' }).text();
    expect(valueOf(cutpoint('import', saved(text.replace('"DEEP"', nested(1e6)))))).toMatchObject([{ requests: 1 }]);
  });

  test.each([
    '<system-reminder>',
    '<system-reminder></system-reminder>',
    '<command-name>',
    '<bash-input>',
    '<pasted_content id="a">\n',
    '\n',
    ' ',
  ])('is read though a message repeats %j a million times', (piece) => {
    const log = twoRequests().user(`${piece.repeat(1e6)}x`);
    expect(valueOf(cutpoint('import', log.save()))).toMatchObject([{ title: 'One' }]);
  });
});

describe('a logged command', () => {
  test.each([
    ['a variable', `x=ab; ${'x=$x$x; '.repeat(28)}echo $x > a.txt`],
    ['a pipe', `echo x ${'| cat - - '.repeat(40)}> a.txt`],
    ['a file', 'cat a.txt a.txt > b.txt; cat b.txt b.txt > a.txt; '.repeat(20)],
    ['an appended file', 'cp a.txt b.txt; cat b.txt >> a.txt; '.repeat(40)],
    ['a substitution', `sed -i '${'s/.*/&&&&&&&&/;'.repeat(12)}' a.txt`],
    ['a filter', `sed '${'s/.*/&&&&&&&&/;'.repeat(12)}' a.txt > b.txt; mv b.txt a.txt`],
    ['a pattern', `sed 's/${'a*'.repeat(30)}b/x/' a.txt > b.txt; mv b.txt a.txt`],
    ['a format', `printf '${'x'.repeat(1e5)}%s' ${'{1..400} '.repeat(50)}> a.txt`],
    ['loops', `${'for n in {1..400}; do '.repeat(5)}echo $n >> a.txt${'; done'.repeat(5)}`],
    ['nesting', `echo ${'$(echo '.repeat(1e4)}x${')'.repeat(1e4)} > a.txt`],
  ])('that blows up through %s leaves its file unverified', (_, command) => {
    const log = new ClaudeLog().request('One').write('a.txt', `${'a'.repeat(60)}\n`);
    const replayed = cutpoint('replay', log.bash(command).request('Two').save(), '--at', 2, '--out', 'out');
    expect(valueOf(replayed).files).toContainEqual(
      expect.objectContaining({ path: 'a.txt', certainty: expect.stringMatching(/inferred|unknown/) }),
    );
  });
});

describe('a folder', () => {
  const crowded = () => {
    const folder = folderWith({ first: '' });
    for (let n = 0; n < LIMITS.workspaceFiles; n++) {
      if (n % 1000 === 0) fs.mkdirSync(path.join(folder, `${n / 1000}`));
      fs.writeFileSync(path.join(folder, `${Math.floor(n / 1000)}/${n}`), '');
    }
    return folder;
  };
  const deep = () => folderWith({ [`${'d/'.repeat(LIMITS.nesting + 1)}a`]: '' });

  test.each([
    ['200,000 files', crowded],
    ['200 folders', deep],
  ])('past the limit of %s is refused as a project, a delivery and a workspace', (limit, make) => {
    const folder = make();
    const task = taskWith(EXISTS);
    const log = twoRequests({ cwd: folder }).save();
    expectRefused(cutpoint('cut', log, '--at', 2, '--project', folder), limit);
    expectRefused(cutpoint('grade', task, folder), limit);
    const unasked = cutpoint('replay', log, '--at', 2, '--out', 'out');
    expect([valueOf(unasked).files, unasked.stderr]).toEqual([[], expect.stringContaining(limit)]);
    fs.renameSync(folder, path.join(task, 'workspace'));
    expectRefused(cutpoint('grade', task, folderWith()), limit);
  });

  test('keeps a file past 50 MB, and files past 512 MB in all, where they are', () => {
    const project = folderWith();
    hollow(1024 * MB, '', path.join(project, 'huge.bin'));
    for (let n = 0; n < 11; n++) hollow(LIMITS.storedFileBytes, '', path.join(project, `${n}.bin`));
    const imported = cutpoint('import', twoRequests({ cwd: project }).save());
    expect(JSON.stringify(valueOf(imported))).toContain('2 files of the project (over 50 MB each or 512 MB in all)');
  });
});

describe('a rubric', () => {
  const aliases = [...'bcdefghijk'].map((name, at) => `${name}: &${name} [${`*${'abcdefghij'[at]}, `.repeat(9)}]`);
  const fields = Array.from({ length: 90_000 }, (_, n) => `k${n}: 1`);

  test.each([
    ['a byte past 1 MB', `${EXISTS}\n#`.padEnd(LIMITS.rubricBytes + 1, 'x'), 'limit of 1 MB'],
    ['201 levels', `items: ${nested(LIMITS.nesting + 1)}`, 'limit of 200 levels'],
    ['400,000 levels', `items: ${nested(400_000)}`, 'limit of 200 levels'],
    ['itself inside it', 'items: &a [*a]', 'limit of 200 levels'],
    ['aliases of aliases', ['a: &a [x]', ...aliases].join('\n'), 'alias'],
    ['90,000 unknown fields', fields.join('\n'), 'is not valid'],
    ['300,000 faults', ']: '.repeat(300_000), 'is not valid'],
  ])('with %s is refused', (_, rubric, cause) => {
    expectRefused(cutpoint('grade', taskWith(rubric), folderWith()), cause);
  });
});

describe('a file of 1 GB', () => {
  const huge = (name) => hollow(1024 * MB, '', path.join(folderWith(), name));

  test.each(['private/rubric.yaml', 'task.yaml', 'instruction.md', 'private/provenance.json'])(
    'is refused as the %s of a task',
    (name) => {
      const task = taskWith(EXISTS);
      hollow(1024 * MB, '', path.join(task, name));
      expectRefused(cutpoint('grade', task, folderWith()), 'larger than the limit of');
    },
  );

  test.each([
    ['a closing message', () => ['grade', taskWith(EXISTS), folderWith(), '--message', huge('message.md')]],
    ['a table of verdicts', () => ['report', '--verdicts', huge('verdicts.csv')]],
    ['a table of runs', () => ['audit', 'compare', '--runs', huge('runs.csv')]],
    ['a surface', () => ['effects', 'create', huge('surface.csv')]],
  ])('is refused as %s', (_, words) => expectRefused(cutpoint(...words()), 'larger than the limit of'));

  test('is refused as a supplied file', () => {
    expectRefused(cutpoint('cut', twoRequests().save(), '--at', 2, '--supply', `a=${huge('a')}`), '50 MB at most');
  });

  test('leaves a check of its value ungraded', () => {
    const task = taskWith(rubricOf({ a: { kind: 'value', path: 'a.json', at: 'x', equals: 1 } }));
    const { items } = valueOf(cutpoint('grade', task, path.dirname(huge('a.json'))), [3]);
    expect(items).toMatchObject([{ verdict: 'ungraded' }]);
  });
});
