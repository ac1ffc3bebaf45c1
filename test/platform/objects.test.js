import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src-main/lib/limits';
import { diffFolders, toContent, toFileEntry, toFolder } from '../../src-main/platform/folders/folder';
import { ObjectStore } from '../../src-main/platform/library/objects';
import { loadFolder, storeFolder } from '../../src-main/platform/library/stored-folder';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { folderWith } from '../support/files';

const newStore = () => new ObjectStore(path.join(folderWith(), 'objects.git'));
const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
const fileOfObject = ({ gitdir }, oid) => path.join(gitdir, 'objects', oid.slice(0, 2), oid.slice(2));

function expectSound({ gitdir }) {
  const { status, stderr } = spawnSync('git', ['fsck', '--strict'], { cwd: gitdir, encoding: 'utf8' });
  expect([status, stderr.replace(/^notice: .*\n/gm, '')]).toEqual([0, '']);
  expect(fs.readdirSync(path.join(gitdir, 'tmp'))).toEqual([]);
}

test('a stored folder is the tree that git itself makes, and loads as it was', async () => {
  const names = ['a.b', 'a/b', 'a0', 'a-/x/y', 'Z', 'new\nline', '数据/é', '😀', '\uff5e', '__proto__/constructor'];
  const root = folderWith({
    ...Object.fromEntries(names.map((name) => [name, name])),
    empty: '',
    'node_modules/x': '',
  });
  fs.chmodSync(path.join(root, 'a0'), 0o755);
  fs.symlinkSync('a/b', path.join(root, 'link'));
  fs.mkdirSync(path.join(root, 'hollow'));
  const objects = newStore();
  const scan = scanFolder(root);
  const stored = await storeFolder(objects, scan);
  expectSound(objects);

  git(root, 'init');
  git(root, 'add', '--', '.', ':!node_modules');
  expect(stored.tree).toBe(git(root, 'write-tree'));
  const loaded = await loadFolder(objects, JSON.parse(JSON.stringify(stored)));
  expect(diffFolders(scan, loaded)).toEqual([]);
  expect([loaded.emptyFolders, loaded.leftOut]).toEqual([['hollow'], ['node_modules']]);
  expect(loaded.entries.get('a0').executable).toBe(true);
  expect(await storeFolder(newStore(), loaded)).toEqual(stored);
});

test.each([1, 4075, 4076, 70_000])(
  'a file of %i bytes is one that git reads, and a changed byte is noticed',
  (size) => {
    const objects = newStore();
    const text = 'abcdefg'.repeat(size).slice(0, size);
    const oid = objects.writeBlob(toContent(text));
    expect([objects.readBlob(oid).toString(), git(objects.gitdir, 'cat-file', 'blob', oid)]).toEqual([text, text]);
    const packed = fs.readFileSync(fileOfObject(objects, oid));
    expect(packed.length).toBeLessThanOrEqual(4096);
    packed[packed.length - 5] ^= 1;
    fs.writeFileSync(fileOfObject(objects, oid), packed);
    expect(() => objects.readBlob(oid)).toThrow(expect.objectContaining({ code: 'damaged' }));
  },
);

test('files that do not compress are read whole on both sides of 64 kB, and stay so after the next read', () => {
  const objects = newStore();
  const sizes = [100, 101, ...Array.from({ length: 60 }, (_, more) => 65_480 + more), 300_000];
  const files = sizes.map((outputLength) => createHash('shake128', { outputLength }).digest());
  const oids = files.map((bytes) => objects.writeBlob(toContent(bytes)));
  expect(oids.map((oid) => fs.statSync(fileOfObject(objects, oid)).size)).toContain(65_536);
  const read = oids.map((oid) => objects.readBlob(oid));
  expect(sizes.filter((_, at) => !read[at].equals(files[at]))).toEqual([]);
});

test('an empty folder is stored, and so are names that Windows would refuse', async () => {
  const names = ['results\\a.csv', '.../a', '. ', '.:x', 'git~2', '%%61', 'a:b', 'aux'];
  for (const folder of [toFolder(), toFolder(names.map((name) => [name, toFileEntry(name)]))]) {
    const objects = newStore();
    expect(diffFolders(folder, await loadFolder(objects, await storeFolder(objects, folder)))).toEqual([]);
    expectSound(objects);
  }
});

test.each([[['a', 'a/b']], [['../a']], [['x/.git/config']]])('%j never reaches the repository', async (names) => {
  const objects = newStore();
  const storing = storeFolder(objects, toFolder(names.map((name) => [name, toFileEntry('')])));
  await expect(storing).rejects.toMatchObject({ code: 'bad-input' });
  expectSound(objects);
});

test('a large file is kept outside the repository, and outlives its source', async () => {
  const objects = newStore();
  const root = folderWith({ 'big.bin': 'start' });
  const file = path.join(root, 'big.bin');
  fs.truncateSync(file, LIMITS.storedFileBytes + 1);
  const stored = await storeFolder(objects, scanFolder(root));
  expect(git(objects.gitdir, 'ls-tree', stored.tree)).toBe('');
  const loaded = await loadFolder(objects, stored);
  expect(loaded.entries.get('big.bin').content.read().subarray(0, 5).toString()).toBe('start');

  fs.writeFileSync(file, 'other', { flag: 'r+' });
  expect(loaded.entries.get('big.bin').content.read().subarray(0, 5).toString()).toBe('start');
  expect(await storeFolder(objects, loaded)).toEqual(stored);

  fs.rmSync(path.join(objects.gitdir, '../large'), { recursive: true });
  expect(() => loaded.entries.get('big.bin').content.read()).toThrow('no longer holds its bytes');
  expect(await storeFolder(objects, loaded)).toEqual(stored);
});

test('a damaged object is reported, and mended when its content is stored again', async () => {
  const objects = newStore();
  const folder = toFolder([['a', toFileEntry('some content')]]);
  const stored = await storeFolder(objects, folder);
  const oid = objects.writeBlob(toContent('some content'));
  // A power cut can leave a renamed file empty.
  for (const object of [oid, stored.tree]) fs.truncateSync(fileOfObject(objects, object));
  expect(() => objects.readBlob(oid)).toThrow(expect.objectContaining({ code: 'damaged' }));
  await expect(loadFolder(objects, stored)).rejects.toMatchObject({ code: 'damaged' });
  await storeFolder(objects, folder);
  expect(diffFolders(folder, await loadFolder(objects, stored))).toEqual([]);
  expectSound(objects);
});

test('git gc keeps what no ref names', async () => {
  const objects = newStore();
  const folder = toFolder([['a', toFileEntry('a')]]);
  const stored = await storeFolder(objects, folder);
  git(objects.gitdir, 'gc');
  expect(diffFolders(folder, await loadFolder(objects, stored))).toEqual([]);
});
