import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { LIMITS } from '../../src-main/lib/limits';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { listRecordedCuts } from '../../src-main/features/recorder/cuts/list-cuts';
import { hashBytes, SnapshotStore } from '../../src-main/features/recorder/store/snapshot-store';
import { folderWith, readFiles } from '../support/files.js';
import { stateOnDisk } from './folder-state.js';
import { Recording, tick } from './recording.js';

afterEach(() => vi.restoreAllMocks());

const objectOf = (one, bytes) => new SnapshotStore(one.library).objectFile(hashBytes(bytes));

function failing(method, suffix, code) {
  const real = fs[method];
  return vi.spyOn(fs, method).mockImplementation((file, ...rest) => {
    if (String(file).includes(suffix)) throw Object.assign(new Error(`${code}: ${file}`), { code });
    return real(file, ...rest);
  });
}

describe('a snapshot', () => {
  test('holds ignored files, exact bytes, executable bits, links and empty folders', () => {
    const files = { '.gitignore': 'out/\n', 'out/w.bin': Buffer.from([0, 255, 13, 10]), 'é \n"x"': '', 'run.sh': 'ls' };
    const one = new Recording({ files });
    fs.chmodSync(one.at('run.sh'), 0o755);
    fs.mkdirSync(one.at('a/empty'), { recursive: true });
    fs.symlinkSync('out', one.at('latest'));
    fs.symlinkSync(folderWith({ secret: 'outside' }), one.at('away'));
    const truth = stateOnDisk(one.root);
    execFileSync('mkfifo', [one.at('pipe')]);
    expect(one.ask().latest()).toEqual(truth);
    expect(Object.keys(truth)).toHaveLength(7);
  });

  test('leaves out what a scan of the project does', () => {
    const names = ['.git', 'node_modules', '.venv', '__pycache__', '.tox', '.pixi', '.mypy_cache', 'a/.GIT', 'git~1'];
    const marked = ['env/pyvenv.cfg', 'conda/conda-meta/x', 'target/CACHEDIR.TAG', 'CACHEDIR.TAG', 'a\\..', 'kept/f'];
    const files = Object.fromEntries([...names.map((name) => `${name}/f`), ...marked].map((name) => [name, 'x']));
    const one = new Recording({ files }).ask();
    const cut = one.cuts()[0].load();
    const scan = scanFolder(one.root);
    expect(cut.leftOut.sort()).toEqual(scan.leftOut.sort());
    expect([...cut.entries.keys()]).toEqual(['CACHEDIR.TAG', 'kept/f']);
  });

  test('never holds the library, even one named through a link', () => {
    const root = folderWith({ f: '1', 'data/library/library.sqlite': '' });
    const library = path.join(folderWith(), 'link');
    fs.symlinkSync(path.join(root, 'data/library'), library);
    const one = new Recording({ root, library }).ask().ask();
    expect([one.latest(), one.cuts()[1].load().leftOut]).toEqual([{ f: '1' }, ['data/library']]);
  });

  test('is not taken of a home folder, one above it, or the inside of the library', () => {
    for (const root of [os.homedir(), path.dirname(os.homedir())]) {
      const one = new Recording({ root }).ask();
      expect([one.cuts(), one.faults()]).toEqual([[], [expect.stringContaining('home folder')]]);
    }
    const library = folderWith({ 'inside/f': '1' });
    const one = new Recording({ root: path.join(library, 'inside'), library }).ask();
    expect([one.cuts(), one.faults()]).toEqual([[], [expect.stringContaining('inside the library')]]);
  });

  test("shares content with others, and keeps neither the prompt's words nor anything for other users to read", () => {
    const text = 'shared content';
    const one = new Recording({ files: { a: text, 'sub/b': text } }).ask('my password').write({ c: text }).ask();
    const stored = Object.values(readFiles(one.library));
    expect(stored.filter((bytes) => bytes === text)).toHaveLength(1);
    expect(stored.join()).not.toContain('password');
    expect(fs.statSync(path.join(one.library, 'recorder')).mode & 0o077).toBe(0);
  });

  test('is given up for a project that nests too deep', () => {
    const one = new Recording({ files: { [`${'d/'.repeat(LIMITS.nesting + 1)}f`]: '' } }).ask();
    expect([one.cuts(), one.faults()]).toEqual([[], [expect.stringContaining('nests deeper')]]);
  });

  test('is given up when the disk is full, and the next one is whole', () => {
    const one = new Recording({ files: { f: '1' } });
    const full = failing('renameSync', `${path.sep}tmp${path.sep}`, 'ENOSPC');
    one.ask();
    full.mockRestore();
    expect([one.ask().states(), one.faults()]).toEqual([{ 2: { f: '1' } }, [expect.stringContaining('ENOSPC')]]);
  });
});

describe('lost', () => {
  test('is a file that changes while it is read, and only for that cut', () => {
    const one = new Recording({ files: { log: 'aaaa', other: '1' } });
    const real = fs.readFileSync;
    const read = vi.spyOn(fs, 'readFileSync').mockImplementation((file, ...rest) => {
      const bytes = real(file, ...rest);
      if (typeof file === 'number' && bytes.toString() === 'aaaa') fs.appendFileSync(one.at('log'), 'b');
      return bytes;
    });
    one.ask();
    read.mockRestore();
    expect(one.ask().states()).toEqual({ 1: { log: 'lost', other: '1' }, 2: { log: 'aaaab', other: '1' } });
  });

  test.each([
    ['openSync', { 'shut/f': 'lost', other: '1' }],
    ['readdirSync', { shut: 'lost', other: '1' }],
  ])('is what %s is refused, until it no longer is', (method, state) => {
    const one = new Recording({ files: { 'shut/f': '2', other: '1' } });
    const refusal = failing(method, '/shut', 'EACCES');
    one.ask();
    refusal.mockRestore();
    expect(one.ask().states()).toEqual({ 1: state, 2: { 'shut/f': '2', other: '1' } });
  });

  test('is whatever changed or moved between the request and the snapshot', async () => {
    const one = new Recording({ files: { kept: '1', edited: '1', 'a/old/f': '1', 'b/c/kept': '1' } });
    await tick();
    const time = Date.now();
    await tick();
    one.write({ edited: '2', 'b/c/new': '2' });
    fs.renameSync(one.at('a/old'), one.at('a/moved'));
    one.hook('yes', Date.now());
    expect(one.states(one.session({}, [{ text: 'yes', time }]))).toEqual({
      1: { kept: '1', edited: 'lost', 'a/moved/f': 'lost', 'b/c/kept': '1', 'b/c/new': 'lost' },
    });
  });

  test('is a folder that another took the place of during the walk', () => {
    const one = new Recording({ files: { 'd/a': '1' } });
    const other = folderWith({ a: 'from elsewhere' });
    const real = fs.readdirSync;
    vi.spyOn(fs, 'readdirSync').mockImplementation((folder, ...rest) => {
      if (folder === one.at('d')) {
        fs.renameSync(folder, path.join(folderWith(), 'd'));
        fs.renameSync(other, folder);
      }
      return real(folder, ...rest);
    });
    expect(one.ask().latest()).toEqual({ d: 'lost' });
  });

  test('is a file whose object is cut short, until the hook stores it again', () => {
    const one = new Recording({ files: { a: 'first', b: 'second' } }).ask();
    fs.truncateSync(objectOf(one, 'first'));
    expect(one.latest()).toEqual({ a: 'lost', b: 'second' });
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
    expect(one.ask().states()[1]).toEqual({ a: 'first', b: 'second' });
  });

  test('is not a file whose object holds other bytes: reading that is an error', () => {
    const one = new Recording({ files: { a: 'first' } }).ask();
    fs.writeFileSync(objectOf(one, 'first'), 'wrong');
    expect(() => one.latest()).toThrow(/is damaged/);
  });

  test('is the whole snapshot, if a listing is gone', () => {
    const one = new Recording({ files: { 'sub/a': '1' } }).ask();
    fs.rmSync(objectOf(one, JSON.stringify([['a', 'file', hashBytes('1'), 1, false]])));
    expect(one.cuts()[0].load()).toBeUndefined();
  });
});

describe('a large file', () => {
  function withLarge(size) {
    const one = new Recording({ files: { big: 'start' } });
    fs.truncateSync(one.at('big'), size);
    return one.ask();
  }
  const overwrite = (file) => fs.writeFileSync(file, 'other', { flag: 'r+' });

  test('stays in the project, and is known there by its hash', async () => {
    const one = withLarge(LIMITS.storedFileBytes + 1);
    expect(Object.values(readFiles(one.library)).join().length).toBeLessThan(10_000);
    const moved = path.join(folderWith(), 'moved');
    fs.cpSync(one.root, moved, { recursive: true });
    await tick();
    overwrite(one.at('big'));
    expect(one.cuts()[0].load().lost).toEqual(['big']);
    const { content } = listRecordedCuts(one.library, one.session(), moved)[0].load().entries.get('big');
    expect([content.locate(), content.sha256]).toEqual([path.join(moved, 'big'), hashBytes(content.read())]);
  });

  test('too large to hash is vouched for by its stamp alone', async () => {
    const one = withLarge(2 * 1024 ** 3);
    const { content } = one.cuts()[0].load().entries.get('big');
    expect(content.locate()).toBe(one.at('big'));
    await tick();
    overwrite(one.at('big'));
    expect(() => content.locate()).toThrow(/has changed/);
    expect(one.cuts()[0].load().lost).toEqual(['big']);
  });
});
