import { expect, test } from 'vitest';
import { viewFile } from '../../src-main/platform/folders/file-view';
import { toFileEntry } from '../../src-main/platform/folders/folder';
import { decodeText, isBinary } from '../../src-main/lib/node/text';

const TEXT = 'café – “5 €”\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16', utf16(`\ufeff${TEXT}`)],
  ['UTF-16 without a BOM', utf16(TEXT)],
  ['big-endian UTF-16', utf16(`\ufeff${TEXT}`).swap16()],
  ['Windows-1252', Buffer.from('caf\xe9 \x96 \x935 \x80\x94\n', 'latin1')],
])('%s is text', (_, bytes) => {
  expect([isBinary(bytes), decodeText(bytes)]).toEqual([false, TEXT]);
});

test('UTF-8 with a BOM stays UTF-8 when it was cut off', () => {
  expect(decodeText(Buffer.from('\ufeffé€').subarray(0, -1))).toBe('é\ufffd');
});

test('a NUL character makes a file binary', () => {
  expect([Buffer.from('PK\x03\x04\0\0'), utf16('ab\0c'), Buffer.alloc(0)].map(isBinary)).toEqual([true, true, false]);
});

test('each kind of file has its own view', () => {
  expect(viewFile('a', undefined)).toEqual({ form: 'absent' });
  expect(viewFile('a', { kind: 'link', target: '/etc' })).toEqual({ form: 'link', target: '/etc' });
  expect(viewFile('a.svg', toFileEntry('<svg/>'))).toEqual({ form: 'text', size: 6, text: '<svg/>' });
  expect(viewFile('a.PNG', toFileEntry('abc'))).toEqual({ form: 'image', size: 3, url: 'data:image/png;base64,YWJj' });
  expect(viewFile('a', toFileEntry('\0\0'))).toEqual({ form: 'binary', size: 2 });
});

test('a huge text opens on request, and a large file is never read', () => {
  const text = 'x'.repeat(3 * 2 ** 20);
  expect(viewFile('a', toFileEntry(text))).toEqual({ form: 'huge', size: text.length, canOpen: true });
  expect(viewFile('a', toFileEntry(text), true).text).toHaveLength(text.length);
  const large = { kind: 'file', content: { size: 2 ** 30, read: expect.unreachable } };
  expect(viewFile('a', large, true)).toEqual({ form: 'huge', size: 2 ** 30, canOpen: false });
});
