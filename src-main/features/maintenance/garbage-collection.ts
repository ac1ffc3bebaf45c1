// Garbage collection: removes every file that no row refers to, and every trace of deleted rows.
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { CutpointError, type ErrorCode } from '../../lib/errors';
import { isDiskFull, isWithin, removeScratch } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { listRunningJobs } from '../../platform/jobs';
import { findReferencedHashes, GcMarker } from '../../platform/library/gc-roots';
import type { Library } from '../../platform/library/library';
import { listRowsWithTrash } from '../../platform/library/trash';
import { measureBytes } from '../recorder/status';
import { listIfExists } from '../recorder/store/snapshot-store';
import { storedHistoryFolder } from '../replay/store/stored-history';
import { savedTreesFolder } from '../sessions/store/saved-repositories';
import { compactSearchIndex } from '../sessions/store/search';
import type { SessionRow } from '../sessions/store/store';

/** Writers wait while objects are removed, so that is done in batches. */
const OBJECTS_PER_BATCH = 100_000;

/** Erased text may be left in the library's files. The message says what to do. */
export class UnfinishedWipe extends CutpointError {}

function listUnusedFiles(library: Library, named: Set<string>): string[] {
  const inside = (name: string): string[] =>
    listIfExists(path.join(library.folder, name)).map((child) => path.join(library.folder, name, child));
  const sessions = library.db.transaction(() => listRowsWithTrash<SessionRow>(library, 'sessions'))();
  const used = new Set(
    sessions.flatMap((session) => [savedTreesFolder(library, session.id), storedHistoryFolder(library, session)]),
  );
  const unused = [...inside('saved-trees'), ...inside('histories')].filter((folder) => !used.has(folder));
  const large = inside('large').filter((file) => !named.has(path.basename(file)));
  const leftovers = [...large, ...inside('objects.git/tmp'), ...inside('tmp')];
  // A job may be filling a sample's folder without the GC lock. One running job is this collection itself.
  if (listRunningJobs(library).length > 1) return [...unused, ...leftovers];
  const samples = inside('').filter((folder) => /^sample(-\w{6})?$/.test(path.basename(folder)));
  return [...unused, ...leftovers, ...samples.filter((folder) => !sessions.some(({ log }) => isWithin(folder, log)))];
}

async function sweep(library: Library, progress: Progress): Promise<void> {
  const { objects, gcLock } = library;
  const marker = new GcMarker(library);
  const early = [...findReferencedHashes(library)];
  for (const [index, hash] of early.entries()) {
    marker.add(hash);
    if (index % 500 > 0) continue;
    progress.report('Finding what is in use', index / early.length);
    await pause();
  }
  const unused = objects.list().filter((oid) => !marker.objects.has(oid));
  do {
    progress.report('Removing what is not in use');
    await gcLock.withExclusive(progress, () => {
      const named = findReferencedHashes(library);
      for (const hash of named) marker.add(hash);
      for (const oid of unused.splice(0, OBJECTS_PER_BATCH)) if (!marker.objects.has(oid)) objects.remove(oid);
      for (const place of listUnusedFiles(library, named)) removeScratch(place);
    });
    await pause();
  } while (unused.length > 0);
}

/** False if another process was reading for too long. */
function emptyWriteAheadLog({ db }: Library): boolean {
  const [outcome] = db.pragma('wal_checkpoint(TRUNCATE)') as { busy: number }[];
  return outcome?.busy === 0;
}

/** VACUUM. Freed pages are zeroed anyway, but copies of a moved row can survive in the gaps of pages that are in use. */
function rewriteDatabase(library: Library): void {
  const unfinished = (code: ErrorCode, why: string): CutpointError =>
    new UnfinishedWipe(
      code,
      `Deleted text may still be in ${library.db.name}, because ${why}. Then run \`cutpoint library reclaim\`.`,
    );
  try {
    compactSearchIndex(library);
    library.db.exec('VACUUM');
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    emptyWriteAheadLog(library);
    throw unfinished('disk-full', 'the disk has no room for a second copy of that file. Free some space');
  }
  if (!emptyWriteAheadLog(library)) throw unfinished('locked', 'another program is reading it. Wait for that to end');
}

/** Runs as a job. Returns by how many bytes the library's folder shrank. */
export async function reclaimSpace(library: Library, progress: Progress): Promise<number> {
  const size = (): number => measureBytes(library.folder);
  const before = size();
  await sweep(library, progress);
  progress.report('Rewriting the database');
  await pause();
  rewriteDatabase(library);
  return Math.max(0, before - size());
}
