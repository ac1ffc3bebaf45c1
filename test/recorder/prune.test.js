import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { addPackedSnapshots, listSnapshotFiles } from '../../src-main/features/recorder/pack-snapshots';
import { pruneSnapshots } from '../../src-main/features/recorder/prune';
import { readRecorderStatus } from '../../src-main/features/recorder/status';
import { hashBytes, SnapshotStore } from '../../src-main/features/recorder/store/snapshot-store';
import { tryPruneLock, acquireWriteLock } from '../../src-main/features/recorder/store/locks';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { Recording, runningOut } from './recording.js';

afterEach(() => vi.restoreAllMocks());

const DAY = 86_400_000;
const BIG = 'x'.repeat(100_000);
const stored = (library) => Object.values(readFiles(library));

function twoProjects() {
  const old = new Recording({ id: 'old', files: { shared: 'in both', own: BIG } });
  const { library } = old.ask('One.', { start: Date.now() - 10 * DAY });
  const fresh = new Recording({ id: 'fresh', library, files: { 'sub/shared': 'in both' } }).ask();
  return { old, fresh, library };
}

describe('pruning', () => {
  test.each([
    ['age', () => ({ olderThan: 9 })],
    ['project', (old) => ({ project: old.root })],
    ['session', () => ({ session: 'old' })],
  ])('by %s frees what only that session needed', async (_, choose) => {
    const { old, fresh, library } = twoProjects();
    const before = readRecorderStatus(library);
    const untouched = readFiles(library);
    expect(before.projects.map(({ root, bytes }) => [root, bytes > BIG.length])).toEqual([
      [old.root, true],
      [fresh.root, false],
    ]);

    const planned = await pruneSnapshots(library, { ...choose(old), dryRun: true });
    expect(readFiles(library)).toEqual(untouched);
    expect(await pruneSnapshots(library, choose(old))).toEqual(planned);
    expect(planned).toMatchObject({ sessions: 1, snapshots: 1 });
    expect(planned.bytes).toBeGreaterThan(BIG.length);
    expect(readRecorderStatus(library).bytes).toBeLessThan(before.bytes - BIG.length);
    expect([old.cuts(), fresh.latest()]).toEqual([[], { 'sub/shared': 'in both' }]);
  });

  test('removes no session without a condition, or one that meets only some', async () => {
    const { fresh, library } = twoProjects();
    for (const options of [{}, { olderThan: 11 }, { olderThan: 9, project: fresh.root }]) {
      expect(await pruneSnapshots(library, options)).toEqual({ sessions: 0, snapshots: 0, bytes: 0 });
    }
    await expect(pruneSnapshots(library, { session: 'other' })).rejects.toThrow(/Nothing is recorded .* other/);
  });

  test('everything leaves a cut that was in use unrecorded, and the next snapshot whole', async () => {
    const one = new Recording({ files: { 'sub/a': BIG } }).ask();
    const [cut] = one.cuts();
    await pruneSnapshots(one.library, { all: true });
    expect([cut.load(), stored(one.library).join('').length < 100]).toEqual([undefined, true]);
    expect(one.ask().states()).toEqual({ 2: { 'sub/a': BIG } });
  });

  test('keeps the work of a first snapshot that is not finished', async () => {
    const one = new Recording({ files: { a: BIG, b: '2' } });
    one.ask('One.', { start: one.time, now: runningOut(one.time, 2) });
    await pruneSnapshots(one.library, {});
    expect([one.cuts(), stored(one.library).includes(BIG)]).toEqual([[], true]);
  });

  test('waits for a hook, and spares what that has come to need meanwhile', async () => {
    const { old, library } = twoProjects();
    const hook = acquireWriteLock(new SnapshotStore(library));
    const later = new Recording({ id: 'later', library, root: old.root });
    const report = vi.fn(() => {
      later.ask();
      hook.release();
    });
    await pruneSnapshots(library, { all: true }, { report, signal: new AbortController().signal });
    expect(report).toHaveBeenCalledWith('Waiting for a snapshot to finish');
    expect(later.states()[1]).toEqual({ shared: 'in both', own: BIG });
  });

  test('makes a hook wait until its turn ends, and then check what its cache names', () => {
    const one = new Recording({ files: { 'sub/a': BIG } }).ask();
    const store = new SnapshotStore(one.library);
    const pruner = tryPruneLock(store);
    const wait = vi.spyOn(Atomics, 'wait').mockImplementation(() => {
      fs.rmSync(store.objectFile(hashBytes(BIG)));
      pruner.release();
    });
    expect(one.ask().latest()).toEqual({ 'sub/a': BIG });
    expect(wait).toHaveBeenCalledOnce();
  });

  test('is not held up by a hook that died', async () => {
    const { library } = twoProjects();
    writeFiles(library, { [`recorder/turns/writer-${Date.now() - 60_000}-dead`]: '' });
    expect(await pruneSnapshots(library, { all: true })).toMatchObject({ sessions: 2 });
  });

  test("refuses a newer Cutpoint's snapshots, whose needs it cannot know", async () => {
    const { library } = twoProjects();
    writeFiles(library, { 'recorder/sessions/new/1-a.json': '{"version":2}' });
    await expect(pruneSnapshots(library, {})).rejects.toThrow(/newer Cutpoint/);
  });

  test('and status make no library where there is none', async () => {
    const { library } = new Recording();
    expect(await pruneSnapshots(library, { all: true })).toEqual({ sessions: 0, snapshots: 0, bytes: 0 });
    expect(readRecorderStatus(library)).toMatchObject({ snapshots: 0, bytes: 0, projects: [], faults: [] });
    expect(fs.existsSync(library)).toBe(false);
  });
});

describe('carrying snapshots to another library', () => {
  function packed() {
    const one = new Recording({ files: { 'sub/a': '1' } }).ask('yes').write({ b: 'blocked' });
    one
      .hook('no', (one.time += 1000))
      .write({ b: '2' })
      .ask('yes');
    new Recording({ id: 'other', library: one.library, files: { c: 'unrelated' } }).ask();
    const files = listSnapshotFiles(one.library, one.session()).map(({ name, file }) => [name, fs.readFileSync(file)]);
    const there = new Recording({ root: one.root });
    return { one, there, unpacked: folderWith(Object.fromEntries(files)) };
  }

  test("brings that session's cuts and nothing else, once", () => {
    const { one, there, unpacked } = packed();
    expect([addPackedSnapshots(there.library, unpacked), addPackedSnapshots(there.library, unpacked)]).toEqual([2, 0]);
    expect(there.states(one.session())).toEqual({ 1: { 'sub/a': '1' }, 2: { 'sub/a': '1', b: '2' } });
    expect(stored(there.library).filter((text) => ['blocked', 'unrelated'].includes(text))).toEqual([]);
  });

  test('refuses a damaged pack, and adds no cut from it', () => {
    const { one, there, unpacked } = packed();
    const hash = hashBytes('2');
    fs.writeFileSync(path.join(unpacked, 'objects', hash.slice(0, 2), hash.slice(2)), '3');
    expect(() => addPackedSnapshots(there.library, unpacked)).toThrow(/is damaged/);
    expect(there.cuts(one.session())).toEqual([]);
  });

  test.each(['..', '../out', '.git'])('gives no folder for a listing that names %s', (name) => {
    const one = new Recording().ask();
    const [markFile] = listSnapshotFiles(one.library, one.session()).slice(-1);
    const mark = JSON.parse(fs.readFileSync(markFile.file, 'utf8'));
    mark.snapshot.tree = new SnapshotStore(one.library).putJson([[name, 'link', 'x']]);
    fs.writeFileSync(markFile.file, JSON.stringify(mark));
    expect(one.cuts()[0].load()).toBeUndefined();
  });
});
