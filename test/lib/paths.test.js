import { expect, test } from 'vitest';
import {
  foldersAbove,
  isWorkspacePath,
  relativeToRoot,
  resolveRecorded,
  withRelativePaths,
} from '../../src-main/lib/paths';

test.each([
  ['/p', 'a/./b//c/', '/p/a/b/c'],
  ['/p', '../../../etc', '/etc'],
  ['/p', '/q/../r', '/r'],
  ['/p', '/q/.r/..s', '/q/.r/..s'],
  ['/p', '//q/r/', '/q/r'],
  ['/p', '/q/.', '/q'],
  ['/p', 'a\\b', '/p/a\\b'],
  ['c:\\p', 'a\\..\\b', 'C:/p/b'],
  ['C:\\p', 'd:/q', 'D:/q'],
  ['C:\\p', '/c/p/a', 'C:/p/a'],
  ['C:\\p', '\\\\?\\C:\\p\\a', 'C:/p/a'],
  ['C:\\p', '..\\..\\..', 'C:/'],
  ['\\\\host\\share\\p', 'a', '//host/share/p/a'],
])('from %s, %s is %s', (cwd, given, resolved) => {
  expect(resolveRecorded(cwd, given)).toBe(resolved);
});

test.each([
  ['/p', '/p/a/b', 'a/b'],
  ['/p', '/p', ''],
  ['/', '/a', 'a'],
  ['/p', '/p2/a', undefined],
  ['/home/p', '/home/P/a', undefined],
  ['/Users/p', '/users/P/A', 'A'],
  ['C:/p', 'C:/P/A', 'A'],
])('under %s, %s is %j', (root, given, relative) => {
  expect(relativeToRoot(root, given)).toBe(relative);
});

test('a workspace path stays inside the folder and out of .git', () => {
  const good = ['a', 'a/b.txt', '.gitignore', '..a', '...', 'a b/数据', '.github/ci.yml'];
  const bad = [
    '',
    '.',
    '..',
    '/a',
    'a/',
    'a//b',
    'a/../b',
    '..\\a',
    '.git',
    'a/.GIT/x',
    '.git. /x',
    'GIT~1',
    'a\0',
    '\ud800',
  ];
  // Spellings that macOS and Windows open as `.git`, and that `git fsck` refuses.
  const disguised = ['.g\u200cit/config', '.git::$INDEX_ALLOCATION/config', 'git~1 ./config'];
  expect([...good, ...bad, ...disguised].filter(isWorkspacePath)).toEqual(good);
});

test('the folders above a path end with the root', () => {
  expect([foldersAbove('a/b/c'), foldersAbove('')]).toEqual([['a/b', 'a', ''], []]);
});

test.each([
  ['/w/p', 'Edit /w/p/src/a.py, in /w/p.', 'Edit src/a.py, in ..'],
  ['/w/p', 'cd "/w/p/" && cat file:///w/p/a', 'cd "./" && cat a'],
  ['/w/p', '/w/p2/a /w/p.bak /w/p-old /x/w/p/a /w/p数', '/w/p2/a /w/p.bak /w/p-old /x/w/p/a /w/p数'],
  ['/w/p', 'cat /w/p//a', 'cat a'],
  ['/w/a+b (1)', 'see /w/a+b (1)/c', 'see c'],
  ['C:/w/p', 'see c:\\W\\p\\src\\a.py', 'see src\\a.py'],
  ['/', 'see /etc/hosts', 'see /etc/hosts'],
])('mentions of %s become relative in %j', (root, text, rewritten) => {
  expect(withRelativePaths(text, root)).toBe(rewritten);
});
