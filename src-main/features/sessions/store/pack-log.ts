// Writes a session's log and the files beside it to a pack, and imports them from one.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Progress } from '../../../lib/progress';
import { readBlocks } from '../../../platform/folders/folder';
import type { Library } from '../../../platform/library/library';
import { DISK_FILES } from '../files/log-files';
import { readSession } from '../read';
import type { Session } from '../shared/session';
import { type ImportedLog, importLog } from './import-log';
import { openLogCopy } from './log-copy';
import { readLogPaths, setLogPath, type StoredSession } from './store';

/** This file would let a repository borrow from any other on the machine. */
const isAlternates = (name: string): boolean => /info[\\/]alternates$/i.test(name);

const isPlain = (part: string): boolean => !/^\.{0,2}$|\0/.test(part);

const Name = z
  .string()
  .refine((name) => name.split(/[\\/]/).every(isPlain) && !isAlternates(name), 'leads out of the pack');

/** A name is the file's whole path without its root, because readers find side files by the folders above a log. */
export const PackedLog = z.object({ log: Name, scripted: z.boolean(), files: z.array(z.tuple([Name, z.string()])) });
export type PackedLog = z.infer<typeof PackedLog>;

const toPackName = (file: string): string => file.slice(path.parse(file).root.length).replaceAll(path.sep, '/');

/**
 * A stand-in for a path on the machine that made a pack. Nothing ever exists there, so a pack cannot make Cutpoint
 * read or watch this machine's own files.
 */
export function toPackedPath({ folder }: Library, name: string): string {
  return path.join(folder, 'packed', ...name.split(/[\\/:]/).filter(isPlain));
}

/** `put` adds bytes to the pack and returns their hash. */
export async function packLog(
  library: Library,
  { id, log, scripted }: StoredSession,
  put: (blocks: Iterable<Uint8Array>) => string,
  progress: Progress,
): Promise<{ packed: PackedLog; session: Session }> {
  const copy = openLogCopy(library, id, log);
  const files = new Map(copy.all.map((file) => [toPackName(file), put(copy.blocks(file))]));
  const repositories = new Map<string, string>();
  const repository = (gitdir: string): string | undefined => {
    const found = copy.repository(gitdir);
    if (found) repositories.set(gitdir, found);
    return found;
  };
  const session = await readSession(log, { ...copy, repository }, progress);
  for (const [gitdir, found] of repositories) {
    for (const file of [path.join(found, 'HEAD'), ...DISK_FILES.list(path.join(found, 'objects'), 1)]) {
      const name = toPackName(path.join(gitdir, path.relative(found, file)));
      if (!isAlternates(name) && !files.has(name)) files.set(name, put(readBlocks(file)));
    }
  }
  return { packed: { log: toPackName(log), scripted, files: [...files] }, session };
}

/** Extracts the files under `folder` and reads them, without changing a library. `locate` finds a hash's file. */
export function unpackLog(
  { log, files }: PackedLog,
  locate: (hash: string) => string,
  folder: string,
  progress: Progress,
): Promise<Session> {
  for (const [name, hash] of files) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.linkSync(locate(hash), path.join(folder, name));
  }
  return readSession(path.join(folder, log), DISK_FILES, progress);
}

/**
 * Imports a log from a scratch folder, and records `place` as its path.
 * A session that is already in the library keeps following its own log.
 */
export async function importCopiedLog(
  library: Library,
  { file, place, scripted }: { file: string; place: string; scripted?: boolean },
  progress: Progress,
): Promise<ImportedLog> {
  const logs = readLogPaths(library);
  const imported = await importLog(library, file, progress, { scripted });
  const known = logs.get(imported.id);
  // The copy's files are named relative to the log, so a log under another name cannot stand for them.
  const log = known && (imported.status === 'older' || path.basename(known) === path.basename(file)) ? known : place;
  setLogPath(library, imported.id, log);
  return imported;
}

/** Imports what `unpackLog` laid out in `folder`. */
export function importPackedLog(
  library: Library,
  { log, scripted }: PackedLog,
  folder: string,
  progress: Progress,
): Promise<ImportedLog> {
  const place = toPackedPath(library, log);
  return importCopiedLog(library, { file: path.join(folder, log), place, scripted }, progress);
}
