// A file that is too large to be a git object is kept as it is, in `large/` under its SHA-256.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { badInput, notFound } from '../../lib/errors';
import { errorCode, tryStat } from '../../lib/node/disk';
import { type Content, hashContent, readBlocks, sha256Hex } from '../folders/folder';
import { commitFileSync, type WriteBatch } from './flush';
import type { Library } from './library';
import type { ObjectStore } from './objects';

export interface LargeFile {
  path: string;
  size: number;
  sha256: string;
  executable: boolean;
  /** Where it lay when it was recorded. Library version 8 kept no copy, and relied on that. */
  source: string;
}

const recorded = new WeakMap<Content, LargeFile>();

export const isStoredLarge = (content: Content): boolean => recorded.has(content);

export const largeFilePath = ({ gitdir }: ObjectStore, { sha256 }: Pick<LargeFile, 'sha256'>): string =>
  join(dirname(gitdir), 'large', sha256);

const hasBytes = (place: string, { size, sha256 }: LargeFile): boolean =>
  tryStat(place)?.size === size && sha256Hex(readBlocks(place)) === sha256;

/** The library's copy, else the place that it came from. Undefined if neither has its bytes. */
export function findLargeFile(objects: ObjectStore, file: LargeFile): string | undefined {
  return [largeFilePath(objects, file), file.source].find((place) => hasBytes(place, file));
}

/** Copies it in, unless the library has it. False if its source no longer has those bytes. */
function copyIntoLibrary(objects: ObjectStore, file: LargeFile, batch: WriteBatch): boolean {
  const target = largeFilePath(objects, file);
  if (batch.has(target) || tryStat(target)?.size === file.size) return true;
  if (tryStat(file.source)?.size !== file.size) return false;
  const copy = objects.stage(target, batch);
  fs.copyFileSync(file.source, copy, fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(copy, 0o600);
  if (hasBytes(copy, file)) return true;
  batch.delete(target);
  fs.rmSync(copy);
  return false;
}

/** The large files that tasks and results refer to, and that the library has no copy of. */
export function listUncopiedLargeFiles({ db, objects }: Library): LargeFile[] {
  const named = db.prepare<[], string>(
    `SELECT DISTINCT value FROM
       (SELECT material AS stored FROM tasks UNION SELECT material FROM task_versions UNION SELECT files FROM results),
       json_tree(stored) WHERE instr(stored, '"large":[{') AND path LIKE '%.large' AND type = 'object'`,
  );
  const texts = named.pluck().all();
  const files = texts.map((text) => JSON.parse(text) as LargeFile);
  return files.filter((file) => !tryStat(largeFilePath(objects, file)));
}

/** Copies in the files that an older library knew only by their path. `verify` reports any that are gone. */
export function copyLargeFiles(library: Library): void {
  for (const file of listUncopiedLargeFiles(library)) {
    const batch: WriteBatch = new Map();
    library.gcLock.sharedForTick();
    try {
      copyIntoLibrary(library.objects, file, batch);
      for (const [target, copy] of batch) commitFileSync(copy, target);
    } catch (error) {
      for (const copy of batch.values()) fs.rmSync(copy, { force: true });
      // The library has to open on a full disk too, and with a source that may not be read.
      if (errorCode(error) === undefined) throw error;
    }
  }
}

export function storeLargeFile(
  objects: ObjectStore,
  { path, executable }: Pick<LargeFile, 'path' | 'executable'>,
  content: Content,
  batch: WriteBatch,
): LargeFile {
  const known = recorded.get(content);
  const source = known?.source ?? content.locate?.() ?? '';
  const file = { path, size: content.size, sha256: hashContent(content), executable, source };
  // One that was lost earlier must not stop the rest of its task from being edited.
  if (copyIntoLibrary(objects, file, batch) || known) return file;
  throw badInput(`${source} changed while it was copied. Try again.`);
}

export function openLargeFile(objects: ObjectStore, file: LargeFile): Content {
  let checked: { place: string; at?: number } | undefined;
  const locate = (): string => {
    if (checked && tryStat(checked.place)?.ctimeMs === checked.at) return checked.place;
    const place = findLargeFile(objects, file);
    if (place === undefined) {
      const lost = `The library has no sound copy of ${file.path}, and ${file.source} no longer holds its bytes`;
      throw notFound(`${lost}. Put it back, or drop the file.`);
    }
    checked = { place, at: tryStat(place)?.ctimeMs };
    return place;
  };
  const content = { size: file.size, sha256: file.sha256, locate, read: () => fs.readFileSync(locate()) };
  recorded.set(content, file);
  return content;
}
