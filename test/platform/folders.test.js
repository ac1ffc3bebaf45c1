import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { requireFile, requireFolder } from '../../src-main/lib/node/disk';
import { diffFolders, toFileEntry, toFolder } from '../../src-main/platform/folders/folder';
import { scanFolder } from '../../src-main/platform/folders/scan';
import { requireOutputFolder, writeEntries, writeOutputFolder } from '../../src-main/platform/folders/write-folder';
import { folderWith, readFiles, writeFiles } from '../support/files';

const link = (target) => ({ kind: 'link', target });
const refusal = (code, text = '') => expect.objectContaining({ code, message: expect.stringContaining(text) });

describe('scanning', () => {
  test('lists files, links and empty folders, and leaves dependencies out', () => {
    const root = folderWith({
      'a.txt': 'a',
      'bin/run': '',
      '.git/HEAD': '',
      'web/node_modules/x': '',
      'env/pyvenv.cfg': '',
      'library/db': '',
      'CACHEDIR.TAG': '',
    });
    fs.chmodSync(path.join(root, 'bin/run'), 0o755);
    fs.mkdirSync(path.join(root, 'out/empty'), { recursive: true });
    fs.symlinkSync(folderWith({ secret: '' }), path.join(root, 'away'));
    execFileSync('mkfifo', [path.join(root, 'pipe')]);
    const scan = scanFolder(root, { except: [path.join(root, 'library')] });
    expect(Object.fromEntries(scan.entries)).toEqual({
      'CACHEDIR.TAG': expect.anything(),
      'a.txt': expect.objectContaining({ executable: false }),
      'bin/run': expect.objectContaining({ executable: true }),
      away: expect.objectContaining({ kind: 'link' }),
    });
    expect(scan.emptyFolders).toEqual(['out/empty']);
    expect(scan.leftOut.sort()).toEqual(['.git', 'env', 'library', 'web/node_modules']);
    expect(scanFolder(root, { everything: true }).entries.has('web/node_modules/x')).toBe(true);
  });

  test('reads lazily, and refuses a file that changed since', () => {
    const root = folderWith({ a: 'old' });
    const { content } = scanFolder(root).entries.get('a');
    expect(content.read().toString()).toBe('old');
    writeFiles(root, { a: 'newer' });
    expect(() => content.read()).toThrow(refusal('not-found', 'has changed'));
  });

  test.runIf(process.platform === 'linux')('a name that is not UTF-8 is reported', () => {
    const root = folderWith();
    const name = Buffer.concat([Buffer.from(`${root}/caf`), Buffer.from([0xe9])]);
    fs.writeFileSync(name, '');
    expect(scanFolder(root).unreadable).toEqual(['caf\ufffd']);
    fs.unlinkSync(name);
  });

  test('refuses more than 200 levels', () => {
    expect(scanFolder(folderWith({ [`${'d/'.repeat(200)}a`]: '' })).entries.size).toBe(1);
    expect(() => scanFolder(folderWith({ [`${'d/'.repeat(201)}a`]: '' }))).toThrow(refusal('too-large', '200'));
  });

  test('changes are by content, not by the executable bit', () => {
    const before = toFolder(
      Object.entries({ gone: toFileEntry(''), mode: toFileEntry('1'), text: toFileEntry('1'), to: link('a') }),
    );
    const mode = { ...toFileEntry('1'), executable: true };
    const after = toFolder(
      Object.entries({ added: toFileEntry(''), mode, text: toFileEntry('2'), to: toFileEntry('a') }),
    );
    expect(diffFolders(before, after).map(({ path, change }) => `${path} ${change}`)).toEqual([
      'added added',
      'gone removed',
      'text changed',
      'to changed',
    ]);
  });

  test('a path that a user named gets a clear error', () => {
    const root = folderWith({ a: '' });
    expect(() => requireFolder(path.join(root, 'a/b'), 'The project')).toThrow(refusal('not-found', 'does not exist'));
    expect(() => requireFolder(path.join(root, 'a'), 'The project')).toThrow(refusal('bad-input', 'is a file'));
    expect(() => requireFile(root, 'The log')).toThrow(refusal('bad-input', 'is not a file'));
  });
});

describe('writing', () => {
  const write = (entries, more) => {
    const parent = folderWith();
    const target = path.join(parent, 'out');
    return { parent, target, run: () => writeEntries({ ...toFolder(Object.entries(entries)), ...more }, target) };
  };

  test('a scan of what was written gives the same folder', () => {
    const entries = { 'a/b': toFileEntry('b'), run: { ...toFileEntry(''), executable: true }, 'c/to': link('../a/b') };
    const { target, run } = write(entries, { emptyFolders: ['x/y'] });
    expect(run()).toEqual([]);
    const scan = scanFolder(target);
    expect(diffFolders(toFolder(Object.entries(entries)), scan)).toEqual([]);
    expect([scan.emptyFolders, scan.entries.get('run').executable]).toEqual([['x/y'], true]);
  });

  test('several megabytes of files are each written once, the last ones too', () => {
    const entries = Object.fromEntries([...'abcdefg'].map((name) => [name, toFileEntry(name.repeat(400_000))]));
    const { target, run } = write(entries);
    run();
    expect(diffFolders(toFolder(Object.entries(entries)), scanFolder(target))).toEqual([]);
  });

  test.each(['../a', 'a/../../a', '/a', '.git/hooks/x', 'a\\..\\..\\a'])('%s is refused before any write', (name) => {
    const { parent, run } = write({ fine: toFileEntry(''), [name]: toFileEntry('') });
    expect(run).toThrow(refusal('bad-input', name));
    expect(fs.readdirSync(parent)).toEqual([]);
  });

  test('links that lead out are not made', () => {
    const { target, run } = write({
      up: link('..'),
      far: link('/etc'),
      here: link('.'),
      sly: link('here/..'),
      me: link('me'),
    });
    expect(run()).toEqual(['up', 'far', 'sly', 'me']);
    expect(fs.readdirSync(target)).toEqual(['here']);
  });

  test('nothing is written through a link, and a name that is used twice is a clear error', () => {
    const outside = folderWith();
    for (const first of [link(outside), link('b'), toFileEntry('')]) {
      expect(write({ a: first, 'a/x': toFileEntry('') }).run).toThrow(refusal('bad-input', 'a is both'));
    }
    expect(readFiles(outside)).toEqual({});
  });

  test('an output folder is filled whole or not at all', () => {
    const parent = folderWith();
    fs.mkdirSync(path.join(parent, 'empty'));
    const fill = (folder) => writeFiles(folder, { 'a/b': 'b' });
    for (const name of ['empty', 'new']) {
      const failing = () =>
        writeOutputFolder(path.join(parent, name), (folder) => (fill(folder), expect.unreachable('full')));
      expect(failing).toThrow('full');
    }
    expect(fs.readdirSync(parent, { recursive: true })).toEqual(['empty']);
    for (const name of ['empty', 'new/deeper']) writeOutputFolder(path.join(parent, name), fill);
    expect(readFiles(parent)).toEqual({ 'empty/a/b': 'b', 'new/deeper/a/b': 'b' });
  });

  test('an output folder that holds anything, or lies in a folder that is only read, is refused', () => {
    const project = folderWith({ '.hidden': '' });
    const alias = path.join(folderWith(), 'alias');
    fs.symlinkSync(project, alias);
    expect(() => requireOutputFolder(project)).toThrow(refusal('bad-input', 'not an empty folder'));
    expect(() => requireOutputFolder(path.join(alias, 'new/out'), [project])).toThrow(
      refusal('bad-input', 'only reads'),
    );
    expect(requireOutputFolder(`${project}2`, [project, undefined])).toBe(`${project}2`);
    expect(() => writeOutputFolder(path.join(project, '.hidden/out'), () => {})).toThrow(
      refusal('bad-input', 'cannot be made'),
    );
  });
});
