// The library's object store, a bare git repository. Objects are read by our own code, since lazy bulk reads have to be
// synchronous and take isomorphic-git several times as long. Trees are written through isomorphic-git.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import type { PromiseFsClient, TreeEntry } from 'isomorphic-git';
import { badInput, CutpointError, errorMessage } from '../../lib/errors';
import { readFileStart } from '../../lib/node/disk';
import { blobHeader, type Content, hashBlobBytes } from '../folders/folder';
import { commitFiles, commitFileSync, type WriteBatch } from './flush';
import { GcLock } from './gc-lock';
import { READ_ONLY_MESSAGE } from './read-only';

/** Database rows refer to the objects, and no git ref does, so git must never collect or pack them. */
const CONFIG =
  '[core]\n\trepositoryformatversion = 0\n\tbare = true\n[gc]\n\tauto = 0\n\tpruneExpire = never\n\tcruftPacks = false\n';

const OID_BYTES = 20;
const SPACE = 0x20;
const HEADER = /^(tree|blob) (\d+)\0/;
/** Enough of a compressed object to get past its code tables. */
const HEADER_BYTES = 512;
/** What zlib puts before and after bytes that it does not compress. */
const PLAIN_OPENING = 7;
const PLAIN_CLOSING = 4;
/** A smaller file takes one block of the disk either way, and starting zlib takes longer than reading it. */
const MAX_PLAIN_BYTES = 4096 - PLAIN_OPENING - PLAIN_CLOSING;

/** isomorphic-git refuses names that would be unsafe on Windows, though a project can hold them. */
const ESCAPE = '%%';
const NEEDS_ESCAPE = /^%%|\\|^[. ]+(:|$)|^\.?git~\d/i;

const treeName = (name: string): string =>
  NEEDS_ESCAPE.test(name) ? ESCAPE + Buffer.from(name).toString('hex') : name;
const realName = (name: string): string =>
  name.startsWith(ESCAPE) ? Buffer.from(name.slice(ESCAPE.length), 'hex').toString() : name;

/** A file that a faulty disk has left empty counts as absent, and is written again. */
const isPresent = (file: string): boolean => (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > 0;

const hashObject = (object: Buffer): string => createHash('sha1').update(object).digest('hex');

const deflate = (object: Buffer, compress: boolean): Buffer =>
  zlib.deflateSync(object, { level: compress && object.length > MAX_PLAIN_BYTES ? 1 : 0 });

/** Throws if it is damaged. Skips zlib if the object is stored uncompressed, which its id proves. */
function inflate(packed: Buffer, oid: string): Buffer {
  const plain = packed.subarray(PLAIN_OPENING, -PLAIN_CLOSING);
  if (plain.length > 0 && packed.readUInt16LE(3) === plain.length && hashObject(plain) === oid) return plain;
  // zlib's own chunk is 16 kB, which for a tree of small files is mostly garbage.
  return zlib.inflateSync(packed, { chunkSize: Math.max(1024, 4 * packed.length) });
}

const scratch = Buffer.allocUnsafe(1 << 16);

/** Most objects fit in one read, which spares asking for their size. */
function readPacked(file: string): Buffer {
  const descriptor = fs.openSync(file, 'r');
  try {
    const length = fs.readSync(descriptor, scratch, 0, scratch.length, 0);
    return length < scratch.length ? Buffer.from(scratch.subarray(0, length)) : fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function damagedError(oid: string, error: unknown): CutpointError {
  return new CutpointError('damaged', `The library's object ${oid} cannot be read: ${errorMessage(error)}`);
}

/** A class, since an object with a getter of its own is slow to make ten thousand times. */
class StoredContent implements Content {
  readonly #objects: ObjectStore;
  #size?: number;

  constructor(
    objects: ObjectStore,
    readonly oid: string,
    size?: number,
  ) {
    this.#objects = objects;
    this.#size = size;
  }

  get size(): number {
    return (this.#size ??= this.#objects.readHeader(this.oid).size);
  }

  read(): Buffer {
    const bytes = this.#objects.readBlob(this.oid);
    this.#size = bytes.length;
    return bytes;
  }
}

async function statNonEmpty(file: string): Promise<fs.Stats> {
  const found = await fs.promises.stat(file);
  if (found.isFile() && found.size === 0) throw Object.assign(new Error(`${file} is empty.`), { code: 'ENOENT' });
  return found;
}

export class ObjectStore {
  constructor(
    readonly gitdir: string,
    readonly gcLock = new GcLock(path.dirname(gitdir)),
  ) {
    if (gcLock.readOnly || fs.existsSync(path.join(gitdir, 'HEAD'))) return;
    for (const name of ['objects', 'refs', 'tmp']) fs.mkdirSync(path.join(gitdir, name), { recursive: true });
    this.writeWhole(path.join(gitdir, 'config'), CONFIG);
    this.writeWhole(path.join(gitdir, 'HEAD'), 'ref: refs/heads/main\n');
  }

  /** What `work` writes to the batch is flushed together, which is faster, and can be read once this has returned. */
  inBatch<T>(work: (batch: WriteBatch) => Promise<T>): Promise<T> {
    return this.gcLock.withShared(async () => {
      const batch: WriteBatch = new Map();
      try {
        const outcome = await work(batch);
        await commitFiles(batch);
        return outcome;
      } catch (error) {
        for (const temporary of batch.values()) fs.rmSync(temporary, { force: true });
        throw error;
      }
    });
  }

  /** Returns the temporary path at which to write what is to become `file`. */
  stage(file: string, batch?: WriteBatch): string {
    if (this.gcLock.readOnly) throw badInput(READ_ONLY_MESSAGE);
    const temporary = batch?.get(file) ?? path.join(this.gitdir, 'tmp', randomUUID());
    batch?.set(file, temporary);
    return temporary;
  }

  /** A caller that awaits anything before it writes the row has to do both inside `GcLock.withShared`. */
  writeBlob(content: Content, batch?: WriteBatch, { compress = true } = {}): string {
    this.gcLock.sharedForTick();
    if (content.oid && isPresent(this.objectPath(content.oid))) return content.oid;
    const bytes = content.read();
    const oid = hashBlobBytes(bytes);
    const file = this.objectPath(oid);
    if (!batch?.has(file) && !isPresent(file))
      this.writeWhole(file, deflate(Buffer.concat([blobHeader(bytes), bytes]), compress), batch);
    return oid;
  }

  readBlob(oid: string): Buffer {
    try {
      const object = inflate(readPacked(this.objectPath(oid)), oid);
      return object.subarray(object.indexOf(0) + 1);
    } catch (error) {
      throw damagedError(oid, error);
    }
  }

  /** Without a `size`, the blob's header is read the first time that its size is asked for. */
  content(oid: string, size?: number): Content {
    return new StoredContent(this, oid, size);
  }

  async writeTree(tree: TreeEntry[], batch?: WriteBatch): Promise<string> {
    const { writeTree } = await import('isomorphic-git');
    const named = tree.map((entry) => ({ ...entry, path: treeName(entry.path) }));
    const writeFile = (file: string, data: Uint8Array): Promise<void> =>
      Promise.resolve(this.writeWhole(file, data, batch));
    const client: PromiseFsClient = { promises: { ...fs.promises, writeFile, stat: statNonEmpty } };
    return this.gcLock.withShared(() => writeTree({ fs: client, gitdir: this.gitdir, tree: named }));
  }

  readTree(oid: string): TreeEntry[] {
    const object = this.readBlob(oid);
    const entries: TreeEntry[] = [];
    for (let at = 0; at < object.length;) {
      const space = object.indexOf(SPACE, at);
      const end = object.indexOf(0, at);
      if (space < 0 || end < space) throw damagedError(oid, 'it is not a tree');
      const mode = object.toString('latin1', at, space).padStart(6, '0');
      const path = realName(object.toString('utf8', space + 1, end));
      at = end + 1 + OID_BYTES;
      entries.push({ mode, path, oid: object.toString('hex', end + 1, at), type: mode === '040000' ? 'tree' : 'blob' });
    }
    return entries;
  }

  has(oid: string): boolean {
    return isPresent(this.objectPath(oid));
  }

  /** Whether it is there, and its content has that id. */
  isIntact(oid: string): boolean {
    try {
      return hashObject(zlib.inflateSync(fs.readFileSync(this.objectPath(oid)))) === oid;
    } catch {
      return false;
    }
  }

  /** Reads only the object's start. */
  readHeader(oid: string): { type: string; size: number } {
    try {
      const packed = readFileStart(this.objectPath(oid), HEADER_BYTES);
      const parse = (bytes: Buffer): RegExpExecArray | null => HEADER.exec(bytes.toString('latin1', 0, 32));
      const [, type, size] =
        parse(packed.subarray(PLAIN_OPENING)) ??
        parse(zlib.inflateSync(packed, { finishFlush: zlib.constants.Z_SYNC_FLUSH })) ??
        [];
      if (!type) throw new Error('it is neither a tree nor a blob');
      return { type, size: Number(size) };
    } catch (error) {
      throw damagedError(oid, error);
    }
  }

  isTree(oid: string): boolean {
    return this.readHeader(oid).type === 'tree';
  }

  list(): string[] {
    const root = path.join(this.gitdir, 'objects');
    const folders = fs.readdirSync(root).filter((name) => /^[\da-f]{2}$/.test(name));
    const names = folders.flatMap((start) => fs.readdirSync(path.join(root, start)).map((rest) => start + rest));
    return names.filter((name) => /^[\da-f]{40}$/.test(name));
  }

  /** Call it only inside `GcLock.withExclusive`. */
  remove(oid: string): void {
    fs.rmSync(this.objectPath(oid), { force: true });
  }

  private objectPath(oid: string): string {
    return [this.gitdir, 'objects', oid.slice(0, 2), oid.slice(2)].join(path.sep);
  }

  private writeWhole(file: string, data: Uint8Array | string, batch?: WriteBatch): void {
    const temporary = this.stage(file, batch);
    try {
      fs.writeFileSync(temporary, data);
      if (!batch) commitFileSync(temporary, file);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  }
}
