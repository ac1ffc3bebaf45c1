// A temporary file for data that would not fit in memory. It is unlinked at once, so it goes when the process does.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CutpointError, errorMessage } from '../../../lib/errors';

const BUFFER_BYTES = 1 << 20;
const closer = new FinalizationRegistry<number>((descriptor) => fs.closeSync(descriptor));

export class SpillFile {
  private descriptor?: number;
  private buffer?: Buffer;
  private written = 0;
  private buffered = 0;

  /** Where the next data will start. */
  get length(): number {
    return this.written + this.buffered;
  }

  append(data: string | Uint8Array, encoding: BufferEncoding = 'utf8'): void {
    const maxBytes = typeof data === 'string' ? data.length * 3 : data.length;
    if (this.buffered + maxBytes > BUFFER_BYTES) this.flush();
    if (maxBytes > BUFFER_BYTES) return this.write(typeof data === 'string' ? Buffer.from(data, encoding) : data);
    this.buffer ??= Buffer.allocUnsafeSlow(BUFFER_BYTES);
    if (typeof data === 'string') this.buffered += this.buffer.write(data, this.buffered, encoding);
    else {
      this.buffer.set(data, this.buffered);
      this.buffered += data.length;
    }
  }

  read(start: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    if (start >= this.written) this.buffer?.copy(bytes, 0, start - this.written);
    else {
      if (start + length > this.written) this.flush();
      for (let at = 0; at < length;) {
        const got = fs.readSync(this.open(), bytes, at, length - at, start + at);
        if (got === 0) throw new Error('A temporary file is shorter than what was written to it.');
        at += got;
      }
    }
    return bytes;
  }

  *blocks(): Generator<Buffer> {
    for (let at = 0; at < this.length; at += BUFFER_BYTES)
      yield this.read(at, Math.min(BUFFER_BYTES, this.length - at));
  }

  /** Frees the disk space now, without waiting for the garbage collector. */
  close(): void {
    closer.unregister(this);
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private flush(): void {
    if (this.buffer && this.buffered > 0) this.write(this.buffer.subarray(0, this.buffered));
    this.buffered = 0;
  }

  private write(bytes: Uint8Array): void {
    try {
      for (let at = 0; at < bytes.length;) at += fs.writeSync(this.open(), bytes, at, undefined, this.written + at);
    } catch (error) {
      const problem = `A log this large needs room in ${os.tmpdir()} (${errorMessage(error)}).`;
      throw new CutpointError('too-large', `${problem} Free some, or set TMPDIR to another folder.`);
    }
    this.written += bytes.length;
  }

  private open(): number {
    if (this.descriptor === undefined) {
      const file = path.join(os.tmpdir(), `cutpoint-${randomBytes(8).toString('hex')}`);
      this.descriptor = fs.openSync(file, 'wx+', 0o600);
      closer.register(this, this.descriptor, this);
      fs.unlinkSync(file);
    }
    return this.descriptor;
  }
}
