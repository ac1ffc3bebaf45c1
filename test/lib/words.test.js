import { expect, test } from 'vitest';
import { formatBytes, clip, count, escapeRegExp, listSome, oneLine } from '../../src-main/lib/words';

test('counts and lists', () => {
  expect([count(1, 'file'), count(1200, 'entry', 'entries')]).toEqual(['1 file', '1,200 entries']);
  expect([listSome(['a', 'b'], 2), listSome(['a', 'b', 'c'], 2)]).toEqual(['a, b', 'a, b and 1 more']);
  expect([0, 1, 1023, 1536, 50 * 2 ** 20].map(formatBytes)).toEqual([
    '0 bytes',
    '1 byte',
    '1023 bytes',
    '1.5 kB',
    '50 MB',
  ]);
});

test('shortened text says that it was shortened', () => {
  expect(oneLine('  a\n\tb  ')).toBe('a b');
  expect(oneLine('abcdef', 4)).toBe('abc…');
  expect(oneLine(`a${' '.repeat(500)}b`, 4)).toBe('a b');
  expect([clip('abcd', 4), clip('abcdefg', 4)]).toEqual(['abcd', 'ab\n[… 3 characters left out …]\nfg']);
});

test('no character is cut in half', () => {
  expect(oneLine('😀😀😀', 4)).toBe('😀…');
  expect(clip('😀😀😀😀', 6)).toBe('😀\n[… 4 characters left out …]\n😀');
});

test('escaped text matches only itself', () => {
  const text = '^a.b*(c)[d]{1}|\\$+?-';
  expect(new RegExp(`^${escapeRegExp(text)}$`, 'u').test(text)).toBe(true);
  expect(new RegExp(escapeRegExp('a.b')).test('axb')).toBe(false);
});
