// A backup is a gzipped tar: a header, the library's files under their own names, and their checksums. So `tar` and
// `sha256sum` can read it too.
import { createHash, type Hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import { Header, Parser, type ReadEntry } from 'tar';
import { z } from 'zod';
import { badInput, CutpointError, errorMessage, newerFormatError } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { writeAtomic } from '../../lib/node/atomic-write';
import { errorCode, readFileStart, requireFile } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { formatBytes, oneLine } from '../../lib/words';

const HEADER = 'cutpoint-backup.json';
const SUMS = 'SHA256SUMS';
const FORMAT = 1;
const BLOCK = 512;

const BackupHeader = z.object({ format: z.int().positive(), created: z.number() });

/** An allowlist for backup and restore, so that no backup can bring a git setting, a hook or a path of its own. */
const BACKED_UP_FILES = [
  /^library\.sqlite$/,
  /^placeholders\.key$/,
  /^objects\.git\/objects\/[\da-f]{2}\/[\da-f]{38}$/,
  /^histories\/[\da-f]+\/pack\/pack-[\da-f]+\.(pack|idx)$/,
  /^saved-trees\/s-[\da-f]+\/[\da-f]+\/(HEAD|objects\/([\da-f]{2}\/[\da-f]+|pack\/pack-\w+\.(pack|idx)))$/,
  /^large\/[\da-f]{64}$/,
  /^recorder\/(objects\/[\da-f]{2}\/[\da-f]{62}|sessions\/[\da-f]+\/\d+-[\da-f]+\.json)$/,
];
export const isBackedUpFile = (name: string): boolean => BACKED_UP_FILES.some((pattern) => pattern.test(name));

export function damagedBackup(file: string, why: string): CutpointError {
  return new CutpointError('damaged', `The backup ${file} is damaged: ${why}. Nothing was restored.`);
}

export interface ArchiveMember {
  name: string;
  size: number;
  blocks: Iterable<Buffer>;
}

function* encodeEntry({ name, size, blocks }: ArchiveMember, hash?: Hash): Generator<Buffer> {
  const header = Buffer.alloc(BLOCK);
  if (new Header({ path: name, size, mode: 0o600, type: 'File', mtime: new Date() }).encode(header) && size < 2 ** 33)
    throw new Error(`${name} is too long a name for a backup.`);
  yield header;
  let written = 0;
  for (const block of blocks) {
    hash?.update(block);
    written += block.length;
    yield block;
  }
  if (written !== size) throw badInput(`${name} changed while it was backed up. Try again.`);
  yield Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
}

function* encodeTar(members: Iterable<ArchiveMember>): Generator<Buffer> {
  const text = (name: string, content: string): Generator<Buffer> =>
    encodeEntry({ name, size: Buffer.byteLength(content), blocks: [Buffer.from(content)] });
  yield* text(HEADER, `${JSON.stringify({ format: FORMAT, created: Date.now() })}\n`);
  const sums: string[] = [];
  for (const member of members) {
    const hash = createHash('sha256');
    yield* encodeEntry(member, hash);
    sums.push(`${hash.digest('hex')}  ${member.name}\n`);
  }
  yield* text(SUMS, sums.join(''));
  yield Buffer.alloc(2 * BLOCK);
}

/** Atomic. Only its owner may read the backup, since it holds whatever the logs and the projects do. */
export async function writeArchive(members: Iterable<ArchiveMember>, out: string, { signal }: Progress): Promise<void> {
  await writeAtomic(out, async (temporary) => {
    const file = fs.createWriteStream(temporary, { mode: 0o600, flush: true });
    await pipeline(encodeTar(members), zlib.createGzip({ level: 1, chunkSize: 1 << 18 }), file, { signal });
  }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw error;
  });
}

/** Reads only the start. Returns when the backup was made. */
export function readBackupHeader(file: string): number {
  requireFile(file, 'The backup');
  let header: z.infer<typeof BackupHeader> | undefined;
  try {
    const start = zlib.gunzipSync(readFileStart(file, 4 * BLOCK), { finishFlush: zlib.constants.Z_SYNC_FLUSH });
    const { path: name, size = 0 } = new Header(start);
    if (name === HEADER) header = BackupHeader.parse(JSON.parse(start.toString('utf8', BLOCK, BLOCK + size)));
  } catch {
    // It is no backup, whatever else it is.
  }
  if (!header) throw badInput(`${file} is not a backup. \`cutpoint library backup\` makes one.`);
  if (header.format <= FORMAT) return header.created;
  throw newerFormatError(`the backup ${file}`, header.format, FORMAT);
}

/** Unpacks into the empty `folder`, checks every file against its sum, and returns their names. */
export async function readArchive(file: string, folder: string, progress: Progress): Promise<string[]> {
  const hashes = new Map<string, Hash>();
  let failure: unknown;
  const attempt = (step: () => void): void => {
    try {
      if (failure === undefined) step();
    } catch (error) {
      failure = error;
    }
  };
  const unpack = (entry: ReadEntry): void => {
    const { path: name, type, size } = entry;
    const isOwn = [HEADER, SUMS].includes(name) ? size <= LIMITS.lineBytes : isBackedUpFile(name);
    if (type !== 'File' || !isOwn) throw damagedBackup(file, `it has an entry, ${oneLine(name)}, that no backup has`);
    if (hashes.has(name)) throw damagedBackup(file, `it has ${name} twice`);
    const { bavail, bsize } = fs.statfsSync(folder);
    if (size > bavail * bsize)
      throw new CutpointError('disk-full', `The disk has no room for the backup's ${name}, of ${formatBytes(size)}.`);
    const target = path.join(folder, name);
    const hash = createHash('sha256');
    hashes.set(name, hash);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, '', { mode: 0o600 });
    entry.on('data', (block: Buffer) => attempt(() => (hash.update(block), fs.appendFileSync(target, block))));
  };
  const parser = new Parser({ strict: true, onReadEntry: (entry) => attempt(() => unpack(entry)) });
  parser.on('ignoredEntry', () => (failure ??= damagedBackup(file, 'it has an entry that no backup has')));
  parser.on('error', (error) => (failure ??= damagedBackup(file, errorMessage(error))));

  const source = fs.createReadStream(file);
  const { size } = fs.statSync(file);
  const parse = async (blocks: AsyncIterable<Buffer>): Promise<void> => {
    for await (const block of blocks) {
      attempt(() => progress.report('Unpacking the backup', source.bytesRead / size));
      attempt(() => parser.write(block));
      if (failure !== undefined) return;
    }
    parser.end();
  };
  await pipeline(source, zlib.createGunzip({ chunkSize: 1 << 20 }), parse).catch((error: unknown) => {
    failure ??= errorCode(error)?.startsWith('Z_') ? damagedBackup(file, errorMessage(error)) : error;
  });
  if (failure !== undefined) throw failure as Error;

  if (!hashes.has(SUMS)) throw damagedBackup(file, 'it has no checksums');
  const lines = fs.readFileSync(path.join(folder, SUMS), 'utf8').split('\n').filter(Boolean);
  const sums = new Map(lines.map((line) => [line.slice(66), line.slice(0, 64)]));
  for (const name of [HEADER, SUMS]) hashes.delete(name);
  for (const name of new Set([...sums.keys(), ...hashes.keys()])) {
    if (hashes.get(name)?.digest('hex') !== sums.get(name))
      throw damagedBackup(file, `its ${oneLine(name)} is ${hashes.has(name) ? 'altered' : 'missing'}`);
  }
  return [...hashes.keys()];
}
