// Streaming zstd decompression, with a limit on memory.
import { Decompress } from 'fzstd';
import { badInput, CutpointError, errorMessage } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';

const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
/** Small, because each step of input can unpack to many thousand times its size. */
const ZSTD_STEP = 4096;

const REPEATED_BYTE = 1;

/** Checks the headers (RFC 8878) ahead of the decoder, which would allocate whatever window a frame asks for. */
class FrameChecker {
  /** The start of a header that has not fully arrived. */
  private partialHeader = Buffer.alloc(0);
  private toSkip = 0;
  /** Undefined between frames. */
  private checksumBytes?: number;

  constructor(private readonly name: string) {}

  check(data: Buffer): void {
    const bytes = Buffer.concat([this.partialHeader, data]);
    let at = this.toSkip;
    for (let length; (length = this.pass(bytes.subarray(at)));) at += length;
    this.toSkip = Math.max(0, at - bytes.length);
    this.partialHeader = bytes.subarray(at);
  }

  /** The distance to the next header, or 0 while this one is not whole. */
  private pass(head: Buffer): number {
    if (this.checksumBytes === undefined) return this.passFrameHeader(head);
    if (head.length < 3) return 0;
    const header = head.readUIntLE(0, 3);
    const length = 3 + (((header >> 1) & 3) === REPEATED_BYTE ? 1 : header >> 3);
    if ((header & 1) === 0) return length;
    const withChecksum = length + this.checksumBytes;
    this.checksumBytes = undefined;
    return withChecksum;
  }

  private passFrameHeader(head: Buffer): number {
    if (head.length < 8) return 0;
    // A skippable frame, or damage that the decoder will report.
    if (!head.subarray(0, 4).equals(ZSTD_MAGIC)) return 8 + head.readUInt32LE(4);
    const flags = head.readUInt8(4);
    const descriptor = head.readUInt8(5);
    const singleSegment = (flags >> 5) & 1;
    const sizeAt = 6 - singleSegment + ((1 << (flags & 3)) >> 1);
    const end = sizeAt + (flags >> 6 ? 1 << (flags >> 6) : singleSegment);
    if (head.length < end) return 0;
    const window = singleSegment
      ? head.subarray(sizeAt, end).reduceRight((size, byte) => size * 256 + byte, 0)
      : 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
    if (window > LIMITS.zstdWindowBytes) {
      const remedy = 'Unpack it first, with `zstd -d --long=31`.';
      throw new CutpointError('too-large', `${this.name} has a zstd window over the limit of 128 MB. ${remedy}`);
    }
    this.checksumBytes = flags & 4;
    return end;
  }
}

/** Bytes that are not zstd pass as they are. */
export function* decompressZstd(blocks: Iterable<Buffer>, name: string): Generator<Buffer> {
  const ready: Buffer[] = [];
  const zstd = new Decompress((data) => ready.push(Buffer.from(data)));
  const frames = new FrameChecker(name);
  const push = (data: Buffer, last: boolean): Buffer[] => {
    frames.check(data);
    try {
      zstd.push(data, last);
    } catch (error) {
      throw badInput(`${name} is a damaged zstd file (${errorMessage(error)}).`);
    }
    return ready.splice(0).filter((block) => block.length > 0);
  };
  let packed: boolean | undefined;
  for (const block of blocks) {
    packed ??= block.subarray(0, 4).equals(ZSTD_MAGIC);
    if (!packed) yield block;
    else for (let at = 0; at < block.length; at += ZSTD_STEP) yield* push(block.subarray(at, at + ZSTD_STEP), false);
  }
  if (packed) yield* push(Buffer.alloc(0), true);
}
