// The library's copy of a session's project (files, mtimes and git history), since the original keeps changing.
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { LIMITS } from '../../../lib/limits';
import { tryLstat, tryStat } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import { count, formatBytes } from '../../../lib/words';
import { type FolderEntry, isLarge } from '../../../platform/folders/folder';
import { contentOnDisk } from '../../../platform/folders/scan';
import type { Repository } from '../../../platform/git/refs';
import type { WriteBatch } from '../../../platform/library/flush';
import type { Library } from '../../../platform/library/library';
import type { Session } from '../../sessions/shared/session';
import type { ProjectCopy } from '../evidence/todays-project';
import {
  asRemovedWorktree,
  LOG_ONLY_ADVICE,
  type ProjectCheckout,
  type ProjectChoice,
  ProjectFinder,
  type ProjectLocation,
} from '../project/project-finder';
import type { ProjectSource } from '../session-replays';
import { findWorkFolders, type WorkFolder } from '../work-folders';
import { storeHistory } from './stored-history';

/** `oid` is absent for a file that was not copied, because it is too large or the import's limit was reached. */
type StoredEntry = { oid?: string; size: number; executable: boolean } | { target: string };

export interface StoredCopy {
  entries: [string, StoredEntry][];
  /** Path, modification time and change time, of files and folders. */
  times: [string, number, number][];
  emptyFolders: string[];
  leftOut: string[];
  unreadable: string[];
  original: boolean;
  repository?: Repository;
  /** The work folder that it is a copy of, as recorded. By default, the one in which the session began. */
  root?: string;
  /** Only its repository was available, so it lists no files. */
  bare?: boolean;
}

/** With the folder on this machine that it was taken from. */
type SourcedCopy = StoredCopy & { folder: string };

export interface StoredListing extends StoredCopy {
  /** How far the log went when the copy was taken. */
  logEnd: number;
  /** The worktrees that the repository listed, as recorded. */
  worktrees?: string[];
  /** The further folders that the session worked in. */
  others?: SourcedCopy[];
}

export interface StoredProject {
  folder: string;
  /** The user named the folder. */
  given: number;
  revision: number;
}

export function findStoredProject({ db }: Library, id: string): StoredProject | undefined {
  return db
    .prepare<[string], StoredProject>('SELECT folder, given, revision FROM kept_projects WHERE session = ?')
    .get(id);
}

export function listStoredProjectFolders({ db }: Library): string[] {
  const query = `SELECT folder FROM kept_projects
    UNION SELECT value ->> 'folder' FROM kept_projects, json_each(listing, '$.others') WHERE instr(listing, '"others":')`;
  return db.prepare<[], string>(query).pluck().all();
}

export function saveStoredProject(
  { db }: Library,
  id: string,
  { folder, given }: Omit<StoredProject, 'revision'>,
  listing: StoredListing,
): void {
  db.prepare(
    `INSERT INTO kept_projects VALUES (@id, @folder, @given, @listing, 1)
     ON CONFLICT (session) DO UPDATE SET folder = @folder, given = @given, listing = @listing, revision = revision + 1`,
  ).run({ id, folder, given, listing: JSON.stringify(listing) });
}

export function loadStoredListing({ db }: Library, id: string): StoredListing | undefined {
  const text = db.prepare<[string], string>('SELECT listing FROM kept_projects WHERE session = ?').pluck().get(id);
  return text === undefined ? undefined : (JSON.parse(text) as StoredListing);
}

async function storeEntries(
  { objects }: Library,
  copy: ProjectCopy,
  before: StoredCopy | undefined,
  progress: Progress,
  batch: WriteBatch,
): Promise<StoredCopy['entries']> {
  const oldEntries = new Map(before?.entries);
  const oldTimes = new Map(before?.times.map(([name, ...times]) => [name, times.join()]));
  const sizeOf = (entry: FolderEntry): number => (entry.kind === 'file' ? entry.content.size : 0);
  const entries: StoredCopy['entries'] = [];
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
    const old = oldEntries.get(name);
    const times = copy.times.get(name);
    const same =
      old && 'size' in old && old.size === content.size && oldTimes.get(name) === `${times?.mtime},${times?.ctime}`;
    room -= content.size;
    // A file that changes while it is copied is listed without its bytes.
    const stable = (): boolean => tryLstat(path.join(copy.root, name))?.mtimeMs === times?.mtime;
    let oid = same && old.oid ? old.oid : undefined;
    if (!oid && room >= 0 && !isLarge(content) && stable()) oid = objects.writeBlob(content, batch);
    entries.push([name, { oid, size: content.size, executable }]);
  }
  return entries;
}

async function storeCopy(
  library: Library,
  { project, repository }: ProjectCheckout,
  before: StoredCopy | undefined,
  progress: Progress,
): Promise<StoredCopy> {
  const empty = { entries: [], times: [], emptyFolders: [], leftOut: [], unreadable: [], original: false };
  if (!project) return { ...empty, repository, bare: true };
  const { emptyFolders, leftOut, unreadable, original } = project;
  const entries = await library.objects.inBatch((batch) => storeEntries(library, project, before, progress, batch));
  const times = [...project.times].map(([name, { mtime, ctime }]): StoredCopy['times'][number] => [name, mtime, ctime]);
  return { entries, times, emptyFolders, leftOut, unreadable, original, repository };
}

export interface StoreProjectInput extends ProjectChoice {
  grown: boolean;
  progress: Progress;
  /** Shared by the sessions of one import, so that a project is listed and hashed once. */
  copies?: Map<string, StoredCopy>;
}

/**
 * Takes a new copy if the log has grown or a folder is named. Otherwise the old copy stays, as it is closer in time to
 * the session. Returns warnings for the user.
 */
export function storeProject(
  library: Library,
  id: string,
  session: Session,
  input: StoreProjectInput,
): Promise<string[]> {
  return library.gcLock.withShared(async () => {
    const { project, grown, progress, copies } = input;
    const stored = findStoredProject(library, id);
    if (stored && !grown && project === undefined) return [];
    const given = project ?? (stored?.given && tryStat(stored.folder)?.isDirectory() ? stored.folder : undefined);
    const finder = new ProjectFinder(session, {
      ...input,
      project: given,
      isLogsRepository: input.isLogsRepository ?? project === undefined,
    });
    const old = stored ? listCopies(stored, loadStoredListing(library, id), session) : [];

    const takeCopy = async (
      site: ProjectLocation,
      folder: WorkFolder,
      before?: SourcedCopy,
    ): Promise<SourcedCopy | string> => {
      const key = JSON.stringify([site, folder.root]);
      let copy = copies?.get(key);
      if (!copy) {
        const found = finder.read(site, folder);
        if (typeof found === 'string') return found;
        copy = await storeCopy(library, found, before?.folder === site.folder ? before : undefined, progress);
        copies?.set(key, copy);
      }
      return { ...copy, root: folder.root, folder: site.folder };
    };

    const warnings: string[] = [];
    const taken: SourcedCopy[] = [];
    const { all, byRequest } = finder.folders;
    for (const folder of all.filter((worked) => byRequest.length === 0 || byRequest.includes(worked))) {
      const site = finder.locate(folder);
      const before = old.find((copy) => copy.root === folder.root);
      // A worktree that has been removed since is best known from its earlier copy.
      if (before && project === undefined && (typeof site === 'string' || (!site.hasFiles && !before.bare))) {
        taken.push(before);
        continue;
      }
      const copy = typeof site === 'string' ? site : await takeCopy(site, folder, before);
      if (typeof copy === 'string') warnings.push(copy);
      else taken.push(copy);
    }

    const repositories = new Map(taken.map(({ repository }) => [repository?.folders[0], repository]));
    for (const repository of taken.length > 0 ? repositories.values() : [undefined])
      warnings.push(...storeHistory(library, session, repository));
    const [first, ...others] = taken;
    if (!first || taken.every((copy) => old.includes(copy))) return warnings;
    const { folder, ...copy } = first;
    const listing: StoredListing = {
      ...copy,
      logEnd: session.lastTime,
      worktrees: finder.worktrees,
      ...(others.length > 0 && { others }),
    };
    saveStoredProject(library, id, { folder, given: Number(given !== undefined) }, listing);

    const left = taken.flatMap(({ entries }) => entries).filter(([, entry]) => 'size' in entry && !entry.oid).length;
    const limits = `over ${formatBytes(LIMITS.storedFileBytes)} each or ${formatBytes(LIMITS.keptProjectBytes)} in all`;
    if (left > 0)
      warnings.push(`${count(left, 'file')} of the project (${limits}) stay where they are, and are needed there.`);
    return warnings;
  });
}

function listCopies({ folder }: StoredProject, listing: StoredListing | undefined, session: Session): SourcedCopy[] {
  if (!listing) return [];
  const { logEnd, worktrees, others = [], ...first } = listing;
  return [{ root: session.root, ...first, folder }, ...others];
}

function loadCopy({ objects }: Library, copy: SourcedCopy, takenAt: number | undefined): ProjectCopy {
  const { folder, emptyFolders, leftOut, original } = copy;
  const times = new Map(copy.times.map(([name, mtime, ctime]) => [name, { mtime, ctime }]));
  const entries = new Map<string, FolderEntry>();
  const unreadable = [...copy.unreadable];
  for (const [name, entry] of copy.entries) {
    if ('target' in entry) {
      entries.set(name, { kind: 'link', target: entry.target });
      continue;
    }
    const { oid, size, executable } = entry;
    const file = path.join(folder, name);
    const mtime = times.get(name)?.mtime ?? 0;
    const now = oid ? undefined : tryStat(file);
    if (oid) entries.set(name, { kind: 'file', content: objects.content(oid, size), executable });
    else if (now?.size === size && now.mtimeMs === mtime)
      entries.set(name, { kind: 'file', content: contentOnDisk(file, size, mtime), executable });
    else unreadable.push(name);
  }
  return { root: folder, entries, times, emptyFolders, leftOut, unreadable, original, takenAt };
}

export function loadStoredProject(library: Library, id: string, session: Session): ProjectSource | undefined {
  const stored = findStoredProject(library, id);
  const listing = loadStoredListing(library, id);
  if (!stored || !listing) return undefined;
  const copies = listCopies(stored, listing, session);
  const takenAt = session.lastTime > listing.logEnd ? listing.logEnd + 1 : undefined;
  return {
    folders: findWorkFolders(session, listing.worktrees ?? []),
    checkout({ root, isWorktree }) {
      const copy = copies.find((listed) => listed.root === root);
      if (copy) {
        const project = copy.bare ? undefined : loadCopy(library, copy, takenAt);
        return { source: copy.folder, repository: copy.repository, project };
      }
      if (isWorktree && listing.repository)
        return { source: stored.folder, repository: asRemovedWorktree(listing.repository) };
      return `The library has no copy of ${root}, where this request was worked, ${LOG_ONLY_ADVICE}`;
    },
  };
}
