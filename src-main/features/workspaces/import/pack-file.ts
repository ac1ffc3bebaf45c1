// A pack is a gzipped tar of one manifest, then files named by their SHA-256. Every other name is in the manifest, so
// nothing that an archive says about its entries ever becomes a path.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import type { ReadEntry } from 'tar';
import { z } from 'zod';
import { badInput, CutpointError, errorMessage, newerFormatError, notFound } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { writeAtomic } from '../../../lib/node/atomic-write';
import { errorCode, isDiskFull, realPath, tryLstat, tryStat } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import { readBlocks, sha256Hex } from '../../../platform/folders/folder';

const MANIFEST = 'cutpoint-pack.json';
const FORMAT = 1;
/** Only for a suite with rollouts of the history arm, so that earlier releases still open every other pack. */
export const HISTORY_PACK_FORMAT = 2;
const HASH = /^[\da-f]{64}$/;

export function damagedPack(file: string, why: string): CutpointError {
  return new CutpointError(
    'damaged',
    `The pack ${file} is damaged: ${why}. Nothing was imported. Copy or pack it again.`,
  );
}

/** Looks at the first entry, whatever the file is called. */
export function isPack(file: string): boolean {
  if (!tryStat(file)?.isFile()) return false;
  const [start] = readBlocks(file);
  if (start?.[0] !== 0x1f || start[1] !== 0x8b) return false;
  try {
    const header = zlib.gunzipSync(start.subarray(0, 1024), { finishFlush: zlib.constants.Z_SYNC_FLUSH });
    return header.toString('latin1', 0, MANIFEST.length + 1) === `${MANIFEST}\0`;
  } catch {
    return false;
  }
}

export function checkPackTarget(out: string): string {
  const target = realPath(out);
  if (!tryLstat(target)) return target;
  throw badInput(`${out} exists already. Choose a new name for the pack.`);
}

/** Adds a file to the pack that is being put together in `folder`, and returns its hash. */
export function addToPack(folder: string, blocks: Iterable<Uint8Array>): string {
  const hash = createHash('sha256');
  const temporary = path.join(folder, 'next');
  const descriptor = fs.openSync(temporary, 'w');
  try {
    for (const block of blocks) {
      hash.update(block);
      fs.writeFileSync(descriptor, block);
    }
  } finally {
    fs.closeSync(descriptor);
  }
  const name = hash.digest('hex');
  fs.renameSync(temporary, path.join(folder, name));
  return name;
}

/** Atomic. Only its owner may read the pack, since it holds whatever the logs and the project do. */
export async function writePack(folder: string, contents: object, out: string, { signal }: Progress): Promise<void> {
  const { create } = await import('tar');
  const names = fs.readdirSync(folder);
  fs.writeFileSync(path.join(folder, MANIFEST), JSON.stringify({ format: FORMAT, ...contents }));
  fs.mkdirSync(path.dirname(out), { recursive: true });
  await writeAtomic(out, async (temporary) => {
    const archive = create({ cwd: folder, portable: true, strict: true }, [MANIFEST, ...names]);
    const file = fs.createWriteStream(temporary, { mode: 0o600 });
    await pipeline(archive, zlib.createGzip({ level: 3 }), file, { signal });
    checkPackTarget(out);
  });
}

function readManifest(file: string, folder: string): Record<string, unknown> {
  let manifest: { format?: unknown; suite?: unknown } | null;
  try {
    manifest = JSON.parse(fs.readFileSync(path.join(folder, MANIFEST), 'utf8')) as typeof manifest;
  } catch {
    throw damagedPack(file, 'its manifest cannot be read');
  }
  const newest = manifest?.suite === undefined ? FORMAT : HISTORY_PACK_FORMAT;
  if (manifest?.format === FORMAT || manifest?.format === newest) return manifest;
  if (typeof manifest?.format !== 'number' || manifest.format < FORMAT) throw damagedPack(file, 'it names no format');
  throw newerFormatError(`the pack ${file}`, manifest.format, newest);
}

export interface OpenedPack {
  manifest: Record<string, unknown>;
  /** The unpacked file that has this hash. */
  locate: (hash: string) => string;
}

/** Unpacks into a new folder in `scratch`, and checks every file against its hash. */
export async function readPack(file: string, scratch: string, progress: Progress): Promise<OpenedPack> {
  const folder = path.join(scratch, 'files');
  fs.mkdirSync(folder);
  const { Unpack } = await import('tar');
  let foreign: string | undefined;
  const filter = (name: string, entry: unknown): boolean => {
    const { type, size } = entry as ReadEntry;
    const own = type === 'File' && (name === MANIFEST ? size <= LIMITS.lineBytes : HASH.test(name));
    if (!own) foreign ??= name;
    return own;
  };
  const unpack = new Unpack({ cwd: folder, filter, strict: true, preserveOwner: false, noMtime: true });
  try {
    await pipeline(fs.createReadStream(file), zlib.createGunzip(), unpack, { signal: progress.signal });
  } catch (error) {
    progress.signal.throwIfAborted();
    throw /^(Z_|TAR_)/.test(errorCode(error) ?? '') ? damagedPack(file, errorMessage(error)) : error;
  }
  // The format comes first, because a newer pack may well have entries of other kinds.
  const manifest = readManifest(file, folder);
  if (foreign !== undefined) throw damagedPack(file, `it has an entry, ${foreign}, that no pack has`);
  const names = fs.readdirSync(folder).filter((name) => name !== MANIFEST);
  for (const [index, name] of names.entries()) {
    progress.report('Checking the pack', index / names.length);
    if (sha256Hex(readBlocks(path.join(folder, name))) !== name)
      throw damagedPack(file, `its file ${name} was altered`);
  }
  const present = new Set(names);
  const locate = (hash: string): string => {
    if (present.has(hash)) return path.join(folder, hash);
    throw new Error(`it lacks its file ${hash}`);
  };
  return { manifest, locate };
}

/** Turns an error from reading a pack's contents into one that blames the pack, unless this machine is at fault. */
export function toPackError(error: unknown, file: string, scratch: string): unknown {
  if (isDiskFull(error) || errorCode(error) === 'cancelled') return error;
  if (errorMessage(error) === 'git is not installed')
    return notFound(`${file} is a pack with a git history. Install git, and import it again.`);
  const [issue] = error instanceof z.ZodError ? error.issues : [];
  const why = issue ? `in its manifest, ${issue.path.join('.')}: ${issue.message}` : errorMessage(error);
  return damagedPack(file, why.replaceAll(scratch, '').replace(/\.$/, ''));
}
