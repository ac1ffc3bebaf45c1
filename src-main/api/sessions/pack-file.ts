// A pack is a gzipped tar of one manifest, then files named by their SHA-256. Every other name is in the manifest, so
// nothing that an archive says about its entries ever becomes a path.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import type { ReadEntry } from 'tar';
import { CutpointError, messageOf } from '../../model/errors';
import type { Progress } from '../../model/job';
import { LIMITS } from '../../model/limits';
import { errorCode, realPath, statOf } from '../../platform/disk';
import { blocksOf, sha256Of } from '../../platform/folder';

const MANIFEST = 'cutpoint-pack.json';
const FORMAT = 1;
const HASH = /^[\da-f]{64}$/;

export function damagedPack(file: string, why: string): CutpointError {
  return new CutpointError(
    'damaged',
    `The pack ${file} is damaged: ${why}. Nothing was imported. Copy or pack it again.`,
  );
}

/** Told by its first entry, whatever the file is called. */
export function isPack(file: string): boolean {
  if (!statOf(file)?.isFile()) return false;
  const [start] = blocksOf(file);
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
  if (!fs.lstatSync(target, { throwIfNoEntry: false })) return target;
  throw new CutpointError('bad-input', `${out} exists already. Choose a new name for the pack.`);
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

/** Whole or not at all. Only its owner may read it, since it holds whatever the logs and the project do. */
export async function writePack(folder: string, contents: object, out: string, { signal }: Progress): Promise<void> {
  const { create } = await import('tar');
  const names = fs.readdirSync(folder);
  fs.writeFileSync(path.join(folder, MANIFEST), JSON.stringify({ format: FORMAT, ...contents }));
  const temporary = path.join(path.dirname(out), `.cutpoint-${randomUUID()}`);
  fs.mkdirSync(path.dirname(out), { recursive: true });
  try {
    const archive = create({ cwd: folder, portable: true, strict: true }, [MANIFEST, ...names]);
    await pipeline(archive, zlib.createGzip({ level: 3 }), fs.createWriteStream(temporary, { mode: 0o600 }), {
      signal,
    });
    fs.renameSync(temporary, checkPackTarget(out));
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

function readManifest(file: string, folder: string): unknown {
  let manifest: { format?: unknown } | null;
  try {
    manifest = JSON.parse(fs.readFileSync(path.join(folder, MANIFEST), 'utf8')) as typeof manifest;
  } catch {
    throw damagedPack(file, 'its manifest cannot be read');
  }
  if (manifest?.format === FORMAT) return manifest;
  if (typeof manifest?.format !== 'number' || manifest.format < FORMAT) throw damagedPack(file, 'it names no format');
  const formats = `format ${manifest.format}; this one reads up to ${FORMAT}`;
  throw new CutpointError('newer-format', `A newer Cutpoint wrote the pack ${file} (${formats}). Update Cutpoint.`);
}

/** Unpacks into the empty `folder`, checks every file against its name, and returns the manifest. */
export async function readPack(file: string, folder: string, progress: Progress): Promise<unknown> {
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
    throw /^(Z_|TAR_)/.test(errorCode(error) ?? '') ? damagedPack(file, messageOf(error)) : error;
  }
  // The format comes first, because a newer pack may well have entries of other kinds.
  const manifest = readManifest(file, folder);
  if (foreign !== undefined) throw damagedPack(file, `it has an entry, ${foreign}, that no pack has`);
  const names = fs.readdirSync(folder).filter((name) => name !== MANIFEST);
  for (const [index, name] of names.entries()) {
    progress.report('Checking the pack', index / names.length);
    if (sha256Of(blocksOf(path.join(folder, name))) !== name) throw damagedPack(file, `its file ${name} was altered`);
  }
  return manifest;
}
