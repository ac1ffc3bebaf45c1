// The library's copy of the outside evidence, because projects move on: files, their times and the git history.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../model/job';
import { LIMITS } from '../model/limits';
import type { Session } from '../model/session';
import { byteSize, count } from '../model/words';
import { statOf } from '../platform/disk';
import { type FolderEntry, isLarge } from '../platform/folder';
import { findRepository, type Repository } from '../platform/git/refs';
import type { Library } from '../platform/library/library';
import { contentOnDisk } from '../platform/scan';
import { keepHistory } from './git/kept-history';
import { type ProjectChoice, scanProject } from './project';
import type { ProjectCopy } from './today';

/** `oid` is absent for a file that stays in the project, being too large or beyond what one import copies. */
type KeptEntry = { oid?: string; size: number; executable: boolean } | { target: string };

export interface KeptListing {
  entries: [string, KeptEntry][];
  /** Path, modification time and change time, of files and folders. */
  times: [string, number, number][];
  emptyFolders: string[];
  leftOut: string[];
  unreadable: string[];
  original: boolean;
  /** How far the log went when the copy was taken. */
  logEnd: number;
  repository?: Repository;
}

export interface KeptProject {
  folder: string;
  /** The user named the folder. */
  given: number;
  revision: number;
}

export function keptProject({ db }: Library, id: string): KeptProject | undefined {
  return db
    .prepare<[string], KeptProject>('SELECT folder, given, revision FROM kept_projects WHERE session = ?')
    .get(id);
}

export function keptProjectFolders({ db }: Library): string[] {
  return db.prepare<[], string>('SELECT DISTINCT folder FROM kept_projects').pluck().all();
}

export function keptListing({ db }: Library, id: string): KeptListing | undefined {
  const text = db.prepare<[string], string>('SELECT listing FROM kept_projects WHERE session = ?').pluck().get(id);
  return text === undefined ? undefined : (JSON.parse(text) as KeptListing);
}

async function storeEntries(
  { objects }: Library,
  copy: ProjectCopy,
  before: KeptListing | undefined,
  progress: Progress,
): Promise<KeptListing['entries']> {
  const [oldEntries, oldTimes] = [
    new Map(before?.entries),
    new Map(before?.times.map(([name, ...times]) => [name, times.join()])),
  ];
  const sizeOf = (entry: FolderEntry): number => (entry.kind === 'file' ? entry.content.size : 0);
  const entries: KeptListing['entries'] = [];
  let room = LIMITS.keptProjectBytes;
  for (const [name, entry] of [...copy.entries].sort(([, a], [, b]) => sizeOf(a) - sizeOf(b))) {
    if (entries.length % 200 === 0) {
      progress.report('Copying the project', entries.length / copy.entries.size);
      await pause();
    }
    if (entry.kind === 'link') {
      entries.push([name, { target: entry.target }]);
      continue;
    }
    const { content, executable } = entry;
    const [old, times] = [oldEntries.get(name), copy.times.get(name)];
    const same =
      old && 'size' in old && old.size === content.size && oldTimes.get(name) === `${times?.mtime},${times?.ctime}`;
    room -= content.size;
    // A file that changes while it is copied is listed without its bytes.
    const stable = (): boolean =>
      fs.lstatSync(path.join(copy.root, name), { throwIfNoEntry: false })?.mtimeMs === times?.mtime;
    const oid =
      same && old.oid ? old.oid : room >= 0 && !isLarge(content) && stable() ? objects.writeBlob(content) : undefined;
    entries.push([name, { oid, size: content.size, executable }]);
  }
  return entries;
}

/**
 * Takes a new copy if the log has grown or a folder is named. Otherwise the old one is nearer to the session, and
 * stays. Returns what the user should know.
 */
export async function keepProject(
  library: Library,
  id: string,
  session: Session,
  { project, except, grown, progress }: ProjectChoice & { grown: boolean; progress: Progress },
): Promise<string[]> {
  const kept = keptProject(library, id);
  if (kept && !grown && project === undefined) return [];
  const given = project ?? (kept?.given && statOf(kept.folder)?.isDirectory() ? kept.folder : undefined);
  const copy = scanProject(session, { project: given, except });
  if (typeof copy === 'string') return [...(kept ? [] : [copy]), ...keepHistory(library, session, undefined)];

  const entries = await library.holds.during(() =>
    storeEntries(library, copy, kept?.folder === copy.root ? keptListing(library, id) : undefined, progress),
  );
  const repository = findRepository(copy.root);
  const remarks = keepHistory(library, session, repository);
  const { emptyFolders, leftOut, unreadable, original } = copy;
  const times = [...copy.times].map(([name, { mtime, ctime }]): KeptListing['times'][number] => [name, mtime, ctime]);
  const listing: KeptListing = {
    entries,
    times,
    emptyFolders,
    leftOut,
    unreadable,
    original,
    logEnd: session.lastTime,
    repository,
  };
  library.db
    .prepare(
      `INSERT INTO kept_projects VALUES (@id, @folder, @given, @listing, 1)
       ON CONFLICT (session) DO UPDATE SET folder = @folder, given = @given, listing = @listing, revision = revision + 1`,
    )
    .run({ id, folder: copy.root, given: Number(given !== undefined), listing: JSON.stringify(listing) });

  const left = entries.filter(([, entry]) => 'size' in entry && !entry.oid).length;
  const limits = `over ${byteSize(LIMITS.storedFileBytes)} each or ${byteSize(LIMITS.keptProjectBytes)} in all`;
  if (left > 0)
    remarks.push(`${count(left, 'file')} of the project (${limits}) stay where they are, and are needed there.`);
  return remarks;
}

export function loadKeptProject(
  library: Library,
  id: string,
  session: Session,
): { project: ProjectCopy; repository?: Repository } | undefined {
  const [kept, listing] = [keptProject(library, id), keptListing(library, id)];
  if (!kept || !listing) return undefined;
  const { emptyFolders, leftOut, original, logEnd, repository } = listing;
  const times = new Map(listing.times.map(([name, mtime, ctime]) => [name, { mtime, ctime }]));
  const [entries, unreadable] = [new Map<string, FolderEntry>(), [...listing.unreadable]];
  for (const [name, entry] of listing.entries) {
    if ('target' in entry) {
      entries.set(name, { kind: 'link', target: entry.target });
      continue;
    }
    const { oid, size, executable } = entry;
    const [file, mtime = 0] = [path.join(kept.folder, name), times.get(name)?.mtime];
    const now = oid ? undefined : statOf(file);
    if (oid) entries.set(name, { kind: 'file', content: library.objects.content(oid, size), executable });
    else if (now?.size === size && now.mtimeMs === mtime)
      entries.set(name, { kind: 'file', content: contentOnDisk(file, size, mtime), executable });
    else unreadable.push(name);
  }
  const takenAt = session.lastTime > logEnd ? logEnd + 1 : undefined;
  return {
    project: { root: kept.folder, entries, times, emptyFolders, leftOut, unreadable, original, takenAt },
    repository,
  };
}
