// Exports a session's stored project, history and author's decisions to a pack, and imports them into another library.
import fs from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { LIMITS } from '../../../lib/limits';
import { tryStat } from '../../../lib/node/disk';
import { isWorkspacePath } from '../../../lib/paths';
import { count, listSome } from '../../../lib/words';
import { readBlocks, toContent } from '../../../platform/folders/folder';
import { isOid } from '../../../platform/git/refs';
import { withGit } from '../../../platform/git/run';
import { commitFileSync } from '../../../platform/library/flush';
import { inTransaction, type Library } from '../../../platform/library/library';
import { NUMBERING, toNewNumber } from '../../sessions/shared/renumbering';
import type { Session } from '../../sessions/shared/session';
import { hasOldNumbers } from '../../sessions/store/numbering';
import { storedHistoryFolder } from './stored-history';
import {
  findStoredProject,
  loadStoredListing,
  saveStoredProject,
  type StoredCopy,
  type StoredListing,
} from './stored-project';

const Path = z.string().refine(isWorkspacePath, 'is not a path inside the project');
const Oid = z.string().refine(isOid, 'is not a git id');
const RefLog = z.array(z.object({ from: Oid.optional(), to: Oid, time: z.number(), message: z.string() }));

const Repository = z.looseObject({
  // The other machine's folders. Their objects come in `history`.
  folders: z.array(z.string()).max(0),
  shallow: z.array(Oid),
  sha256: z.boolean(),
  prefix: z.string(),
  branch: z.string().optional(),
  head: Oid.optional(),
  headLog: RefLog,
  refs: z.record(
    Path.refine((name) => /^refs\//.test(name), 'is not a ref'),
    z.object({ oid: Oid, log: RefLog, written: z.number().catch(Infinity) }),
  ),
  submoduleHeads: z.array(Oid).optional(),
  exclude: z.string(),
  excludeWritten: z.number().optional(),
  autocrlf: z.enum(['true', 'input']).optional(),
});

const StoredFile = z.object({ oid: z.string().optional(), size: z.int().nonnegative(), executable: z.boolean() });

const Copy = z.looseObject({
  entries: z.array(z.tuple([Path, z.union([StoredFile, z.object({ target: z.string() })])])).max(LIMITS.workspaceFiles),
  times: z.array(z.tuple([z.string(), z.number(), z.number()])),
  emptyFolders: z.array(Path),
  leftOut: z.array(z.string()),
  unreadable: z.array(z.string()),
  original: z.boolean(),
  repository: Repository.optional(),
  root: z.string().optional(),
  bare: z.boolean().optional(),
});

const Listing = Copy.extend({
  logEnd: z.number(),
  worktrees: z.array(z.string()).optional(),
  others: z.array(Copy.extend({ folder: z.string() })).optional(),
}) satisfies z.ZodType<StoredListing>;

const FileRow = z.object({
  request: z.int().positive(),
  path: Path,
  object: z.string().nullable(),
  executable: z.literal([0, 1]),
});

/** Each `oid` and `object` is the hash of a file in the pack. */
export const PackedEvidence = z.object({
  project: z.object({ folder: z.string(), listing: Listing }).optional(),
  /** Git packs. */
  history: z.array(z.string()),
  decisions: z.array(FileRow.extend({ size: z.int().nullable(), note: z.string() })),
  remade: z.array(FileRow.extend({ command: z.string() })),
  bases: z.array(z.object({ request: z.int().positive(), commit_id: Oid })).default([]),
  /** Absent if the requests have the numbers of Cutpoint 0.1.0. */
  numbering: z.int().optional(),
});
export type PackedEvidence = z.infer<typeof PackedEvidence>;

function mapCopies<Whole extends StoredListing>(
  listing: Whole,
  change: <Stored extends StoredCopy>(copy: Stored) => Stored,
): Whole {
  return { ...change(listing), ...(listing.others && { others: listing.others.map(change) }) };
}

/** The evidence with each stored file's id replaced. `size` is given where the evidence states one. */
function mapObjectIds(evidence: PackedEvidence, rename: (name: string, size?: number) => string): PackedEvidence {
  const { project, history, decisions, remade, bases, numbering } = evidence;
  const mapCopy = <Stored extends StoredCopy>(copy: Stored): Stored => ({
    ...copy,
    entries: copy.entries.map(([name, entry]) => [
      name,
      'size' in entry && entry.oid !== undefined ? { ...entry, oid: rename(entry.oid, entry.size) } : entry,
    ]),
  });
  return {
    project: project && { ...project, listing: mapCopies(project.listing, mapCopy) },
    history,
    bases,
    numbering,
    decisions: decisions.map((row) => ({ ...row, object: row.object && rename(row.object, row.size ?? -1) })),
    remade: remade.map((row) => ({ ...row, object: row.object && rename(row.object) })),
  };
}

function listGitPacks(objects: string): string[] {
  const folder = path.join(objects, 'pack');
  const indexes = tryStat(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith('.idx')) : [];
  return indexes.map((name) => path.join(folder, name.replace(/idx$/, 'pack')));
}

/** `put` adds bytes to the pack and returns their hash. The warnings name what the pack cannot hold. */
export function packEvidence(
  library: Library,
  id: string,
  session: Session,
  put: (blocks: Iterable<Uint8Array>) => string,
): { packed: PackedEvidence; warnings: string[] } {
  const stored = findStoredProject(library, id);
  const listing = loadStoredListing(library, id);
  const withoutFolders = <Stored extends StoredCopy>(copy: Stored): Stored => ({
    ...copy,
    repository: copy.repository && { ...copy.repository, folders: [] },
  });
  const rows = (table: string): unknown[] => library.db.prepare(`SELECT * FROM ${table} WHERE session = ?`).all(id);
  const evidence = PackedEvidence.parse({
    project: stored && listing && { folder: stored.folder, listing: mapCopies(listing, withoutFolders) },
    history: listGitPacks(storedHistoryFolder(library, session)).map((file) => put(readBlocks(file))),
    decisions: rows('cut_decisions'),
    remade: rows('remade_files'),
    bases: rows('cut_bases'),
    numbering: hasOldNumbers(library, id) ? undefined : NUMBERING,
  });

  const left = listing?.entries.flatMap(([name, entry]) => ('size' in entry && !entry.oid ? name : [])) ?? [];
  const warnings = [
    !stored && 'The library has no copy of its project, so the pack has none. Give --project.',
    left.length > 0 && `The pack lacks ${count(left.length, 'file')} too large for the library: ${listSome(left)}.`,
    listing?.repository?.head &&
      evidence.history.length === 0 &&
      'The pack lacks its git history, which the library could not copy.',
  ].filter((warning) => typeof warning === 'string');
  return { packed: mapObjectIds(evidence, (oid) => put([library.objects.readBlob(oid)])), warnings };
}

/**
 * Checks the evidence against the pack's files, and has git check and index each git pack in `folder`. The index is
 * built here, since a foreign one could map any object id in this library's history to other content.
 */
export function unpackEvidence(evidence: PackedEvidence, locate: (hash: string) => string, folder: string): void {
  mapObjectIds(evidence, (hash, stated) => {
    const { size } = fs.statSync(locate(hash));
    if (size > LIMITS.storedFileBytes || (stated ?? size) !== size)
      throw new Error(`its file ${hash} has the wrong size`);
    return hash;
  });
  fs.mkdirSync(path.join(folder, 'pack'), { recursive: true });
  const sha256 = evidence.project?.listing.repository?.sha256 ?? false;
  for (const hash of evidence.history) {
    const named = (stem: string, ending: string): string => path.join(folder, 'pack', `${stem}.${ending}`);
    fs.linkSync(locate(hash), named('new', 'pack'));
    const printed = withGit({ folders: [], shallow: [], sha256 }, (git) => git(['index-pack', named('new', 'pack')]));
    // Git's own name for it, so that a library never holds it twice.
    const stem = `pack-${printed.toString().trim()}`;
    for (const ending of ['pack', 'idx']) fs.renameSync(named('new', ending), named(stem, ending));
  }
}

/** The index is copied last, because git ignores a pack that has none. */
function copyGitPacks(from: string, objects: string): void {
  const existing = new Set(listGitPacks(objects).map((file) => path.basename(file)));
  for (const pack of listGitPacks(from).filter((file) => !existing.has(path.basename(file)))) {
    fs.mkdirSync(path.join(objects, 'pack'), { recursive: true });
    for (const file of [pack, pack.replace(/pack$/, 'idx')]) {
      const partial = path.join(objects, `partial-${process.pid}`);
      fs.rmSync(partial, { force: true });
      fs.copyFileSync(file, partial);
      commitFileSync(partial, path.join(objects, 'pack', path.basename(file)));
    }
  }
}

/** The later copy wins, as it is closer to the session's end. In a tie, a copy that the user chose stays. */
function shouldUsePacked(library: Library, id: string, packed: StoredListing): boolean {
  const own = loadStoredListing(library, id);
  if (own?.logEnd !== packed.logEnd) return !own || own.logEnd < packed.logEnd;
  return !findStoredProject(library, id)?.given && JSON.stringify(own.times) !== JSON.stringify(packed.times);
}

function renumberEvidence(evidence: PackedEvidence, { renumbered }: Session): PackedEvidence {
  if (evidence.numbering !== undefined) return evidence;
  const move = <Row extends { request: number }>(rows: Row[]): Row[] =>
    rows.map((row) => ({ ...row, request: toNewNumber(renumbered, row.request) })).filter(({ request }) => request > 0);
  const { decisions, remade, bases } = evidence;
  return { ...evidence, decisions: move(decisions), remade: move(remade), bases: move(bases) };
}

/** Imports what `unpackEvidence` checked. `place` is stored as the project's folder. Returns warnings for the user. */
export function importEvidence(
  library: Library,
  { id, session }: { id: string; session: Session },
  evidence: PackedEvidence,
  { locate, folder, place }: { locate: (hash: string) => string; folder: string; place: string },
): string[] {
  const { db, objects } = library;
  copyGitPacks(folder, storedHistoryFolder(library, session));
  const { project, decisions, remade, bases } = mapObjectIds(renumberEvidence(evidence, session), (hash) =>
    objects.writeBlob(toContent(fs.readFileSync(locate(hash)))),
  );
  return inTransaction(library, () => {
    if (project && shouldUsePacked(library, id, project.listing)) {
      const others = project.listing.others?.map((copy) => ({ ...copy, folder: place }));
      saveStoredProject(library, id, { folder: place, given: 0 }, { ...project.listing, others });
    }

    const addBase = db.prepare('INSERT OR IGNORE INTO cut_bases VALUES (@id, @request, @commit_id)');
    for (const row of bases) addBase.run({ id, ...row });

    const rerun = new Set(db.prepare('SELECT request FROM remade_files WHERE session = ?').pluck().all(id));
    const addRemade = db.prepare(
      'INSERT OR IGNORE INTO remade_files VALUES (@id, @request, @path, @object, @executable, @command)',
    );
    for (const row of remade) if (!rerun.has(row.request)) addRemade.run({ id, ...row });

    const decide = db.prepare<[object], { object: string | null }>(
      `INSERT INTO cut_decisions VALUES (@id, @request, @path, @object, @size, @executable, @note)
       ON CONFLICT DO UPDATE SET note = note RETURNING object`,
    );
    return decisions
      .filter((row) => decide.get({ id, ...row })?.object !== row.object)
      .map((row) => `The pack decides otherwise about ${row.path} at request ${row.request}. Your decision stays.`);
  });
}
