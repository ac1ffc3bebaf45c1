// The library's copy of a session's project (files, mtimes and git history), since the original keeps changing.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../model/job';
import { LIMITS } from '../model/limits';
import type { Session } from '../model/session';
import { byteSize, count } from '../model/words';
import { statOf } from '../platform/disk';
import { type FolderEntry, isLarge } from '../platform/folder';
import type { Repository } from '../platform/git/refs';
import type { Staged } from '../platform/library/flush';
import type { Library } from '../platform/library/library';
import { contentOnDisk } from '../platform/scan';
import { keepHistory } from './git/kept-history';
import type { Project } from './open';
import { asWorktreeOf, type Checkout, LOG_ALONE, type ProjectChoice, ProjectFinder, type Site } from './project';
import type { ProjectCopy } from './today';
import { findWorkFolders, type WorkFolder } from './work-folders';

/** `oid` is absent for a file that was not copied, because it is too large or the import's limit was reached. */
type StoredEntry = { oid?: string; size: number; executable: boolean } | { target: string };

export interface KeptCopy {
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
type SourcedCopy = KeptCopy & { folder: string };

export interface KeptListing extends KeptCopy {
  /** How far the log went when the copy was taken. */
  logEnd: number;
  /** The worktrees that the repository listed, as recorded. */
  worktrees?: string[];
  /** The further folders that the session worked in. */
  others?: SourcedCopy[];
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
  const query = `SELECT folder FROM kept_projects
    UNION SELECT value ->> 'folder' FROM kept_projects, json_each(listing, '$.others') WHERE instr(listing, '"others":')`;
  return db.prepare<[], string>(query).pluck().all();
}

export function keptListing({ db }: Library, id: string): KeptListing | undefined {
  const text = db.prepare<[string], string>('SELECT listing FROM kept_projects WHERE session = ?').pluck().get(id);
  return text === undefined ? undefined : (JSON.parse(text) as KeptListing);
}

async function storeEntries(
  { objects }: Library,
  copy: ProjectCopy,
  before: KeptCopy | undefined,
  progress: Progress,
  batch: Staged,
): Promise<KeptCopy['entries']> {
  const oldEntries = new Map(before?.entries);
  const oldTimes = new Map(before?.times.map(([name, ...times]) => [name, times.join()]));
  const sizeOf = (entry: FolderEntry): number => (entry.kind === 'file' ? entry.content.size : 0);
  const entries: KeptCopy['entries'] = [];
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
    const stable = (): boolean =>
      fs.lstatSync(path.join(copy.root, name), { throwIfNoEntry: false })?.mtimeMs === times?.mtime;
    let oid = same && old.oid ? old.oid : undefined;
    if (!oid && room >= 0 && !isLarge(content) && stable()) oid = objects.writeBlob(content, batch);
    entries.push([name, { oid, size: content.size, executable }]);
  }
  return entries;
}

async function storeCopy(
  library: Library,
  { project, repository }: Checkout,
  before: KeptCopy | undefined,
  progress: Progress,
): Promise<KeptCopy> {
  const empty = { entries: [], times: [], emptyFolders: [], leftOut: [], unreadable: [], original: false };
  if (!project) return { ...empty, repository, bare: true };
  const { emptyFolders, leftOut, unreadable, original } = project;
  const entries = await library.objects.inBatch((batch) => storeEntries(library, project, before, progress, batch));
  const times = [...project.times].map(([name, { mtime, ctime }]): KeptCopy['times'][number] => [name, mtime, ctime]);
  return { entries, times, emptyFolders, leftOut, unreadable, original, repository };
}

export interface KeepOrder extends ProjectChoice {
  grown: boolean;
  progress: Progress;
  /** Shared by the sessions of one import, so that a project is listed and hashed once. */
  copies?: Map<string, KeptCopy>;
}

/**
 * Takes a new copy if the log has grown or a folder is named. Otherwise the old copy stays, as it is closer in time to
 * the session. Returns warnings for the user.
 */
export function keepProject(library: Library, id: string, session: Session, input: KeepOrder): Promise<string[]> {
  return library.holds.during(async () => {
    const { project, grown, progress, copies } = input;
    const stored = keptProject(library, id);
    if (stored && !grown && project === undefined) return [];
    const given = project ?? (stored?.given && statOf(stored.folder)?.isDirectory() ? stored.folder : undefined);
    const finder = new ProjectFinder(session, {
      ...input,
      project: given,
      isLogsRepository: input.isLogsRepository ?? project === undefined,
    });
    const old = stored ? listCopies(stored, keptListing(library, id), session) : [];

    const takeCopy = async (site: Site, folder: WorkFolder, before?: SourcedCopy): Promise<SourcedCopy | string> => {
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
    for (const folder of all.filter((one) => byRequest.length === 0 || byRequest.includes(one))) {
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
      warnings.push(...keepHistory(library, session, repository));
    const [first, ...others] = taken;
    if (!first || taken.every((copy) => old.includes(copy))) return warnings;
    const { folder, ...copy } = first;
    const listing: KeptListing = {
      ...copy,
      logEnd: session.lastTime,
      worktrees: finder.worktrees,
      ...(others.length > 0 && { others }),
    };
    library.db
      .prepare(
        `INSERT INTO kept_projects VALUES (@id, @folder, @given, @listing, 1)
         ON CONFLICT (session) DO UPDATE SET folder = @folder, given = @given, listing = @listing, revision = revision + 1`,
      )
      .run({ id, folder, given: Number(given !== undefined), listing: JSON.stringify(listing) });

    const left = taken.flatMap(({ entries }) => entries).filter(([, entry]) => 'size' in entry && !entry.oid).length;
    const limits = `over ${byteSize(LIMITS.storedFileBytes)} each or ${byteSize(LIMITS.keptProjectBytes)} in all`;
    if (left > 0)
      warnings.push(`${count(left, 'file')} of the project (${limits}) stay where they are, and are needed there.`);
    return warnings;
  });
}

function listCopies({ folder }: KeptProject, listing: KeptListing | undefined, session: Session): SourcedCopy[] {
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
    const now = oid ? undefined : statOf(file);
    if (oid) entries.set(name, { kind: 'file', content: objects.content(oid, size), executable });
    else if (now?.size === size && now.mtimeMs === mtime)
      entries.set(name, { kind: 'file', content: contentOnDisk(file, size, mtime), executable });
    else unreadable.push(name);
  }
  return { root: folder, entries, times, emptyFolders, leftOut, unreadable, original, takenAt };
}

export function loadKeptProject(library: Library, id: string, session: Session): Project | undefined {
  const stored = keptProject(library, id);
  const listing = keptListing(library, id);
  if (!stored || !listing) return undefined;
  const copies = listCopies(stored, listing, session);
  const takenAt = session.lastTime > listing.logEnd ? listing.logEnd + 1 : undefined;
  return {
    folders: findWorkFolders(session, listing.worktrees ?? []),
    checkout({ root, isWorktree }) {
      const copy = copies.find((one) => one.root === root);
      if (copy) {
        const project = copy.bare ? undefined : loadCopy(library, copy, takenAt);
        return { source: copy.folder, repository: copy.repository, project };
      }
      if (isWorktree && listing.repository)
        return { source: stored.folder, repository: asWorktreeOf(listing.repository) };
      return `The library has no copy of ${root}, where this request was worked, ${LOG_ALONE}`;
    },
  };
}
