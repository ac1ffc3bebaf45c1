// Content-defined chunking of git packs. The packs of two cuts of a project differ in only a few places, so they split
// into mostly the same chunks, which the library stores once.
import { createHash } from 'node:crypto';
import { CutpointError } from '../../lib/errors';
import { type Content, sha256Hex, toContent } from '../folders/folder';
import type { WriteBatch } from './flush';
import type { ObjectStore } from './objects';

const MIN_BYTES = 4 * 1024;
const MAX_BYTES = 128 * 1024;
/** One position in 16,384 ends a chunk. The upper bits of a gear hash depend on the most bytes. */
const END_MASK = -1 << 18;
const GEAR = Int32Array.from({ length: 256 }, (_, byte) => createHash('sha1').update(`${byte}`).digest().readInt32BE());

export interface ChunkedFile {
  path: string;
  size: number;
  sha256: string;
  /** A tree of its chunks, whose names are in their order. */
  chunks: string;
}

function findChunkEnd(bytes: Buffer, start: number): number {
  const last = Math.min(start + MAX_BYTES, bytes.length);
  for (let at = start + MIN_BYTES, hash = 0; at < last; at++) {
    hash = ((hash << 1) + (GEAR[bytes[at] as number] as number)) | 0;
    if ((hash & END_MASK) === 0) return at + 1;
  }
  return last;
}

const stored = new WeakMap<Content, ChunkedFile>();

export async function storeChunked(
  objects: ObjectStore,
  path: string,
  content: Content,
  batch: WriteBatch,
): Promise<ChunkedFile> {
  const known = stored.get(content);
  if (known && objects.has(known.chunks)) return { ...known, path };
  const bytes = content.read();
  const oids = [] as string[];
  for (let start = 0; start < bytes.length;) {
    const chunk = bytes.subarray(start, (start = findChunkEnd(bytes, start)));
    oids.push(objects.writeBlob(toContent(chunk), batch, { compress: false }));
  }
  const tree = oids.map((oid, at) => ({ mode: '100644', type: 'blob' as const, oid, path: `${at}`.padStart(6, '0') }));
  return { path, size: bytes.length, sha256: sha256Hex([bytes]), chunks: await objects.writeTree(tree, batch) };
}

export function openChunkedFile(objects: ObjectStore, file: ChunkedFile): Content {
  const read = (): Buffer => {
    const bytes = Buffer.allocUnsafe(file.size);
    let length = 0;
    for (const { oid } of objects.readTree(file.chunks)) length += objects.readBlob(oid).copy(bytes, length);
    if (length === file.size) return bytes;
    throw new CutpointError('damaged', `The library's copy of ${file.path} is cut short.`);
  };
  const content = { size: file.size, sha256: file.sha256, read };
  stored.set(content, file);
  return content;
}
