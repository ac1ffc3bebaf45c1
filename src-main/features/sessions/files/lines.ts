// Splits a log's bytes into lines. It decompresses zstd and converts UTF-16, and only a line feed ends a line.
import { CutpointError } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { detectUtf16 } from '../../../lib/node/text';
import { decompressZstd } from './zstd';

export interface LogLine {
  /** Undefined if the line is longer than the limit. */
  text: string | undefined;
  /** False for a last line with no line feed. */
  ended: boolean;
}

function* toUtf8(blocks: Iterable<Buffer>): Generator<Buffer> {
  let decoder: TextDecoder | undefined | null;
  for (const block of blocks) {
    if (decoder === undefined) {
      const encoding = detectUtf16(block);
      decoder = encoding ? new TextDecoder(encoding) : null;
    }
    yield decoder ? Buffer.from(decoder.decode(block, { stream: true })) : block;
  }
}

export function logTooLarge(name: string): CutpointError {
  return new CutpointError('too-large', `${name} is larger than the limit of 4 GB for a log.`);
}

export function* readLogLines(
  blocks: Iterable<Buffer>,
  name: string,
  limit: number = LIMITS.lineBytes,
): Generator<LogLine> {
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  let total = 0;
  const complete = (rest: Buffer): string | undefined => {
    const tooLong = pendingBytes + rest.length > limit;
    const bytes = pending.length > 0 && !tooLong ? Buffer.concat([...pending, rest]) : rest;
    pending = [];
    pendingBytes = 0;
    return tooLong ? undefined : bytes.toString();
  };
  for (const block of toUtf8(decompressZstd(blocks, name))) {
    if ((total += block.length) > LIMITS.logBytes) throw logTooLarge(name);
    let start = 0;
    for (let end = block.indexOf(10); end !== -1; end = block.indexOf(10, start)) {
      yield { text: complete(block.subarray(start, end)), ended: true };
      start = end + 1;
    }
    pendingBytes += block.length - start;
    if (start < block.length && pendingBytes <= limit) pending.push(block.subarray(start));
  }
  if (pendingBytes > 0) yield { text: complete(Buffer.alloc(0)), ended: false };
}
