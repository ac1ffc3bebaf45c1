// Decodes the bytes of a text file, and tells text from binary files.
import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Told by the byte order mark or, without one, by two ASCII characters at the start. */
export function detectUtf16(bytes: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  const marked = getBOMEncoding(bytes);
  if (marked) return marked === 'utf-8' ? undefined : marked;
  const [a, b, c, d] = bytes;
  const isAscii = (byte = 0): boolean => byte >= 9 && byte < 127;
  if (isAscii(a) && b === 0 && isAscii(c) && d === 0) return 'utf-16le';
  return a === 0 && isAscii(b) && c === 0 && isAscii(d) ? 'utf-16be' : undefined;
}

/** Decodes UTF-8 or UTF-16, with or without a byte order mark, and anything else as Windows-1252. */
export function decodeText(bytes: Buffer): string {
  // A byte order mark overrides the encoding that is passed. Statistical detectors misread short UTF-8 texts.
  return legacyHookDecode(bytes, detectUtf16(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252'));
}

export function isBinary(bytes: Buffer): boolean {
  const start = bytes.subarray(0, 8000);
  return start.includes(0) && (!detectUtf16(start) || decodeText(start).includes('\0'));
}

export function withLineFeeds(text: string): string {
  return text.includes('\r') ? text.replaceAll('\r\n', '\n') : text;
}

/** Without a byte order mark, and without the carriage returns of line endings. */
export const normalizeText = (text: string): string => withLineFeeds(text.startsWith('\ufeff') ? text.slice(1) : text);

/** Each line keeps its line ending. */
export const toLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The offset that lies `count` lines after the offset `from`. Undefined if the text has fewer lines left. */
export function skipLines(text: string, count: number, from = 0): number | undefined {
  for (; count > 0; count--) {
    if (from >= text.length) return undefined;
    from = text.indexOf('\n', from) + 1 || text.length;
  }
  return from;
}
