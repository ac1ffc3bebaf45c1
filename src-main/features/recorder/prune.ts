// Removes the snapshots of whole sessions, then garbage-collects the objects. Part of a session is never removed:
// without its own mark, a request could be matched to its neighbour's.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CutpointError, notFound } from '../../lib/errors';
import { isWithin, realPath, tryStat } from '../../lib/node/disk';
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { sum } from '../../lib/statistics';
import { DAY_MS } from '../../lib/time';
import { measureBytes } from './status';
import { ReachableObjects } from './store/listing';
import { type StoreLock, tryPruneLock } from './store/locks';
import { listMarkFolders, listMarks, type PromptMark } from './store/marks';
import { listIfExists, randomFileName, readIfExists, SnapshotStore } from './store/snapshot-store';
import { readStatCache, statCacheFile } from './store/stat-cache';

/** Long enough for a waiting hook to take the lock. */
const YIELD_MS = 100;
const MAX_IDLE_ROUNDS = 20;
const STALE_TEMPORARY_MS = 60_000;

/** A session has to meet every condition that is given. With none, only leftovers go. */
export interface PruneOptions {
  all?: boolean;
  /** Days since its last prompt. */
  olderThan?: number;
  /** Its project is this folder, or lies in it. */
  project?: string;
  /** The agent's own id for it. */
  session?: string;
  dryRun?: boolean;
}

export interface PruneResult {
  sessions: number;
  snapshots: number;
  bytes: number;
}

function readMarks(folder: string): PromptMark[] {
  return listMarks(folder).flatMap(({ file, read }) => {
    const mark = read();
    if (mark || !/^\{"version":(?!1\b)\d/.test(readIfExists(file)?.toString() ?? '')) return mark ?? [];
    throw new CutpointError('newer-format', `A newer Cutpoint recorded ${file}. Update Cutpoint before pruning.`);
  });
}

function isChosen(marks: PromptMark[], { all, olderThan, project, session }: PruneOptions): boolean {
  const conditions = [
    all || undefined,
    olderThan === undefined ? undefined : marks.every(({ start }) => start <= Date.now() - olderThan * DAY_MS),
    project === undefined ? undefined : marks.some(({ root }) => isWithin(realPath(project), realPath(root))),
    session === undefined ? undefined : marks.some((mark) => mark.session === session),
  ];
  return conditions.includes(true) && !conditions.includes(false);
}

/** Marks what these sessions need. Their stat caches count too, or a slow first snapshot would have to start over. */
function markReachable(reach: ReachableObjects, store: SnapshotStore, marks: PromptMark[]): Set<string> {
  const caches = new Set([...new Set(marks.map(({ root }) => root))].map((root) => statCacheFile(store, root)));
  for (const { snapshot } of marks) if (snapshot) reach.add(snapshot);
  for (const file of caches) for (const { listing } of readStatCache(file).values()) reach.addListing(listing);
  return caches;
}

async function waitForPruneLock(store: SnapshotStore, progress: Progress): Promise<StoreLock> {
  for (;;) {
    const lock = tryPruneLock(store);
    if (lock) return lock;
    progress.report('Waiting for a snapshot to finish');
    await sleep(YIELD_MS, undefined, { signal: progress.signal });
  }
}

/** Deletes unreachable objects. Hooks record whenever the lock is released, so each round first marks their objects. */
async function sweep(
  store: SnapshotStore,
  reach: ReachableObjects,
  hashes: string[],
  known: Set<string>,
  progress: Progress,
): Promise<number> {
  const total = hashes.length;
  let freed = 0;
  let idleRounds = 0;
  for (;;) {
    const left = hashes.length;
    const lock = await waitForPruneLock(store, progress);
    try {
      const added = listMarkFolders(store)
        .flatMap(listMarks)
        .filter(({ file }) => !known.has(file));
      for (const { file, read } of added) {
        const snapshot = read()?.snapshot;
        if (!snapshot) continue;
        reach.add(snapshot);
        known.add(file);
      }
      for (let hash; lock.isValid() && (hash = hashes.pop());) {
        if (reach.objects.has(hash)) continue;
        freed += measureBytes(store.objectFile(hash));
        fs.rmSync(store.objectFile(hash), { force: true });
      }
    } finally {
      lock.release();
    }
    if (hashes.length === 0) return freed;
    idleRounds = hashes.length < left ? 0 : idleRounds + 1;
    if (idleRounds > MAX_IDLE_ROUNDS) {
      const message = `${store.folder} is too slow to prune without holding up hooks. Try again later.`;
      throw new CutpointError('too-large', message);
    }
    progress.report('Removing unused content', 1 - hashes.length / total);
    await sleep(YIELD_MS, undefined, { signal: progress.signal });
  }
}

export async function pruneSnapshots(
  library: string,
  options: PruneOptions,
  progress = NO_PROGRESS,
): Promise<PruneResult> {
  const store = new SnapshotStore(library);
  const sessions = listMarkFolders(store).map((folder) => {
    // Listed first, so that a mark which is completed in between is not taken as already marked.
    const finished = listMarks(folder).filter(({ read }) => read()?.snapshot);
    const marks = readMarks(folder);
    return { folder, marks, finished, chosen: isChosen(marks, options) };
  });
  const chosen = sessions.filter((session) => session.chosen);
  const kept = sessions.filter((session) => !session.chosen);
  if (options.session !== undefined && !sessions.some(({ marks }) => isChosen(marks, { session: options.session }))) {
    throw notFound(`Nothing is recorded for a session with the id ${options.session}.`);
  }
  const reach = new ReachableObjects(store);
  const keptMarks = kept.flatMap(({ marks }) => marks);
  const caches = markReachable(reach, store, keptMarks);
  const inside = (dir: string): string[] => listIfExists(store.resolve(dir)).map((name) => store.resolve(dir, name));
  const leftovers = [
    ...inside('caches').filter((file) => !caches.has(file)),
    ...inside('tmp').filter((file) => (tryStat(file)?.ctimeMs ?? Infinity) < Date.now() - STALE_TEMPORARY_MS),
  ];
  const unneeded = inside('objects')
    .flatMap((folder) => listIfExists(folder).map((name) => path.basename(folder) + name))
    .filter((hash) => !reach.objects.has(hash));
  const totalBytes = (places: string[]): number => sum(places.map(measureBytes));
  const pruned = {
    sessions: chosen.filter(({ marks }) => marks.length > 0).length,
    snapshots: sum(chosen.map(({ finished }) => finished.length)),
    bytes: totalBytes([...chosen.map(({ folder }) => folder), ...leftovers]),
  };
  if (options.dryRun || !tryStat(store.folder)) {
    return { ...pruned, bytes: pruned.bytes + totalBytes(unneeded.map((hash) => store.objectFile(hash))) };
  }

  store.makeFolder(store.resolve('tmp'));
  for (const { folder } of chosen) {
    const aside = store.resolve('tmp', randomFileName());
    if (tryStat(folder)) fs.renameSync(folder, aside);
    leftovers.push(aside);
  }
  for (const place of leftovers) fs.rmSync(place, { recursive: true, force: true });
  const known = new Set(kept.flatMap(({ finished }) => finished.map(({ file }) => file)));
  return { ...pruned, bytes: pruned.bytes + (await sweep(store, reach, unneeded, known, progress)) };
}
