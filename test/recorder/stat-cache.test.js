import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { stateOnDisk } from './folder-state.js';
import { Recording, runningOut, tick } from './recording.js';

/** The project's files that `work` opens. */
function opened(one, work) {
  const open = vi.spyOn(fs, 'openSync');
  work();
  const files = open.mock.calls.map(([file]) => String(file)).filter((file) => file.startsWith(`${one.root}/`));
  open.mockRestore();
  return files.map((file) => path.relative(one.root, file));
}

describe('the stat cache', () => {
  test('spares every file that has not changed', async () => {
    const one = new Recording({ files: { a: '1', b: '1', 'sub/c': '1' } }).ask();
    expect(opened(one, () => one.ask())).toEqual([]);
    await tick();
    expect(opened(one, () => one.write({ b: '2', 'sub/d': '2' }).ask()).sort()).toEqual(['b', 'sub/d']);
    expect(one.latest()).toEqual({ a: '1', b: '2', 'sub/c': '1', 'sub/d': '2' });
  });

  test('leaves the working directory as it was', () => {
    const cwd = process.cwd();
    new Recording({ files: { 'sub/a': '1' } }).ask().ask();
    expect(process.cwd()).toBe(cwd);
  });

  test.each([
    ['a rewrite that keeps size and mtime', 'echo 2 > d/a && touch -r d/b d/a'],
    ['a swap of two files alike in size and mtime', 'mv d/a t && mv d/b d/a && mv t d/b'],
    ['a swap of two folders', 'mv d t && mv e d && mv t e'],
    ['a new executable bit', 'chmod +x d/a'],
    ['a new link target', 'ln -sfn e/a link'],
    ['a file turned into a folder', 'rm d/a && mkdir d/a'],
    ['a folder emptied', 'rm d/*'],
    ['a rename', 'mv d/a d/aa'],
    ['a new file in a folder that keeps its mtime', 'touch -r d t && echo 2 > d/c && touch -r t d && rm t'],
  ])('sees %s', async (_, command) => {
    const one = new Recording({ files: { 'd/a': '1\n', 'd/b': '3\n', 'e/a': '4\n', 'e/b': '5\n' } });
    execFileSync('sh', ['-c', 'touch -t 202001010000 d/* e/* && ln -s d/a link'], { cwd: one.root });
    const before = one.ask().latest();
    await tick();
    execFileSync('sh', ['-c', command], { cwd: one.root });
    expect(one.ask().latest()).toEqual(stateOnDisk(one.root));
    expect(one.latest()).not.toEqual(before);
  });

  test('does not trust a file that was new at the last snapshot, since a second change may not show', () => {
    const one = new Recording({ files: { a: '1' } });
    one.ask('One.', { start: Date.now() + 500 });
    expect(opened(one, () => one.ask())).toEqual(['a']);
    expect(opened(one, () => one.ask())).toEqual([]);
  });

  test.each(['', '{', '[[1,2]]', '[["",null]]'])('that holds %j is started anew', (text) => {
    const one = new Recording({ files: { a: '1' } }).ask();
    const caches = path.join(one.library, 'recorder/caches');
    fs.writeFileSync(path.join(caches, fs.readdirSync(caches)[0]), text);
    expect(one.ask().latest()).toEqual({ a: '1' });
  });

  test('does not outlive the objects that it names', () => {
    const one = new Recording({ files: { 'sub/a': '1' } }).ask();
    fs.rmSync(path.join(one.library, 'recorder/objects'), { recursive: true });
    expect(one.ask().latest()).toEqual({ 'sub/a': '1' });
  });

  test.each([
    ['one folder', (n) => `f${n}`],
    ['many', (n) => `a${n % 2}/b${n % 6}/f${n}`],
  ])('lets runs that time out finish a project of %s between them', (_, name) => {
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [name(n), `${n}`]));
    const one = new Recording({ files });
    const read = [];
    while (one.cuts().length === 0 && one.requests.length < 20) {
      const start = (one.time += 20_000);
      read.push(...opened(one, () => one.ask('Go on.', { start, now: runningOut(start, 25) })));
    }
    expect(one.requests.length).toBeGreaterThan(2);
    expect(read.sort()).toEqual(Object.keys(files).sort());
    expect(one.latest()).toEqual(files);
    expect(one.faults()[0]).toContain('over 10 s');
  });
});
