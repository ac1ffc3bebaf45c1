// The library's compressed copy of a session's files, in blocks, so that a log which grew adds only its new part.
import path from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { groupBy } from '../../../lib/collections';
import { notFound } from '../../../lib/errors';
import type { Progress } from '../../../lib/progress';
import { sum } from '../../../lib/statistics';
import { sha256Hex } from '../../../platform/folders/folder';
import type { Library } from '../../../platform/library/library';
import { DISK_FILES, type LogFiles, relativeToLog } from '../files/log-files';
import type { SpillFile } from '../files/spill-file';
import { repositoryCopyPath } from './saved-repositories';

const BROTLI = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } };
const compressAsync = promisify(zlib.brotliCompress);
/** Handing a smaller block to another thread takes longer than compressing it. */
const SMALL_BLOCK = 1 << 17;
/** Blocks are compressed on other threads while the next ones are read and hashed. */
const MAX_PARALLEL_BLOCKS = 4;

interface BlockRow {
  file: string;
  start: number;
  length: number;
  sha256: string;
}

/** A file's blocks from `keepUntil` on are replaced by `added`. */
export interface LogCopyUpdate {
  file: string;
  keepUntil: number;
  added: (Omit<BlockRow, 'file'> & { data(): Buffer })[];
}

function readBlockRows({ db }: Library, session: string): Map<string, BlockRow[]> {
  const sql = 'SELECT file, start, length, sha256 FROM log_blocks WHERE session = ? ORDER BY file, start';
  return groupBy(db.prepare<[string], BlockRow>(sql).all(session), ({ file }) => file);
}

/** The library's copy of the session's files, under the paths that they would have around `log`. */
export function openLogCopy(library: Library, session: string, log: string): LogFiles & { all: string[] } {
  const rows = new Map(
    [...readBlockRows(library, session)].map(([name, blocks]) => [path.resolve(path.dirname(log), name), blocks]),
  );
  const select = library.db.prepare<[string, string, number], { data: Buffer }>(
    'SELECT data FROM log_blocks WHERE session = ? AND file = ? AND start = ?',
  );
  const all = [...rows.keys()].sort();
  return {
    all,
    list(folder, depth = 0) {
      const prefix = path.join(folder, path.sep);
      return all.filter(
        (file) => file.startsWith(prefix) && file.slice(prefix.length).split(path.sep).length <= depth + 1,
      );
    },
    repository: (gitdir) =>
      DISK_FILES.repository(repositoryCopyPath(library, session, log, gitdir)) ?? DISK_FILES.repository(gitdir),
    size: (file) => sum((rows.get(file) ?? []).map(({ length }) => length)),
    *blocks(file) {
      for (const block of rows.get(file) ?? []) {
        const row = select.get(session, block.file, block.start);
        if (!row) throw notFound(`Session ${session} changed while it was being read. Try again.`);
        if (block.length > 0)
          yield zlib.brotliDecompressSync(row.data, { chunkSize: block.length + zlib.constants.Z_MIN_CHUNK });
      }
    },
  };
}

/** The disk, with the copy standing in for files that the agent has since deleted. */
export function withCopyFallback(copy: LogFiles & { all: string[] }, disk: LogFiles = DISK_FILES): LogFiles {
  const onDisk = (file: string): boolean =>
    disk.list(path.dirname(file)).some((name) => name === file || name === `${file}.zst`);
  const gone = new Set(copy.all.filter((file) => !onDisk(file)));
  const sourceFor = (file: string): LogFiles => (gone.has(file) ? copy : disk);
  return {
    list: (folder, depth) =>
      [...disk.list(folder, depth), ...copy.list(folder, depth).filter((file) => gone.has(file))].sort(),
    size: (file) => sourceFor(file).size(file),
    blocks: (file) => sourceFor(file).blocks(file),
    repository: (gitdir) => disk.repository(gitdir) ?? copy.repository(gitdir),
  };
}

/** Splits the first `length` bytes into pieces of the given sizes, and the rest into pieces as they come. */
function* splitBlocks(blocks: Iterable<Buffer>, length: number, sizes: number[]): Generator<Buffer> {
  let pending: Buffer = Buffer.alloc(0);
  let index = 0;
  for (const block of blocks) {
    pending = pending.length > 0 ? Buffer.concat([pending, block.subarray(0, length)]) : block.subarray(0, length);
    length = Math.max(0, length - block.length);
    for (let size; pending.length > 0 && (size = sizes[index] || pending.length) <= pending.length; index++) {
      yield pending.subarray(0, size);
      pending = pending.subarray(size);
    }
    if (length === 0) break;
  }
  if (pending.length > 0 || index === 0) yield pending;
}

function compress(piece: Buffer): Buffer | Promise<Buffer> {
  if (piece.length < SMALL_BLOCK) return zlib.brotliCompressSync(piece, BROTLI);
  return compressAsync(piece, { ...BROTLI, chunkSize: piece.length >> 1 });
}

function spillBlock(block: Omit<BlockRow, 'file'>, packed: Buffer, spill: SpillFile): LogCopyUpdate['added'][0] {
  const at = spill.length;
  const bytes = packed.length;
  spill.append(packed);
  return { ...block, data: () => spill.read(at, bytes) };
}

/** The updates that make the copy hold exactly the files that were read, up to the lengths that were read. */
export async function planLogCopy(
  library: Library,
  session: string,
  log: string,
  read: { files: LogFiles; lengths: Map<string, number> },
  progress: Progress,
  spill: SpillFile,
): Promise<LogCopyUpdate[]> {
  const stored = readBlockRows(library, session);
  const updates: LogCopyUpdate[] = [];
  for (const [file, length] of read.lengths) {
    const name = relativeToLog(log, file);
    const old = stored.get(name) ?? [];
    stored.delete(name);
    const update: LogCopyUpdate = { file: name, keepUntil: 0, added: [] };
    const compressing: { block: Omit<BlockRow, 'file'>; packed: Buffer | Promise<Buffer> }[] = [];
    const collect = async (leaving: number): Promise<void> => {
      for (const { block, packed } of compressing.splice(0, Math.max(0, compressing.length - leaving))) {
        update.added.push(spillBlock(block, await packed, spill));
      }
    };
    let start = 0;
    let index = 0;
    let same = true;
    const oldSizes = old.map((block) => block.length);
    for (const piece of splitBlocks(read.files.blocks(file), length, oldSizes)) {
      const sha256 = sha256Hex([piece]);
      same &&= old[index++]?.sha256 === sha256;
      if (same) update.keepUntil = start + Math.max(1, piece.length);
      else compressing.push({ block: { start, length: piece.length, sha256 }, packed: compress(piece) });
      await collect(MAX_PARALLEL_BLOCKS);
      start += piece.length;
      progress.signal.throwIfAborted();
      progress.report(`Copying ${path.basename(file)}`, start / (length || 1));
    }
    await collect(0);
    if (update.added.length > 0 || old.some((block) => block.start >= update.keepUntil)) updates.push(update);
  }
  return [...updates, ...[...stored.keys()].map((file) => ({ file, keepUntil: 0, added: [] }))];
}

export function writeLogCopy({ db }: Library, session: string, updates: LogCopyUpdate[]): void {
  const remove = db.prepare('DELETE FROM log_blocks WHERE session = ? AND file = ? AND start >= ?');
  const insert = db.prepare('INSERT INTO log_blocks VALUES (@session, @file, @start, @length, @sha256, @data)');
  for (const { file, keepUntil, added } of updates) {
    remove.run(session, file, keepUntil);
    for (const block of added) insert.run({ session, file, ...block, data: block.data() });
  }
}
