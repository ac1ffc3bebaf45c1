// Erasing: deleting trashed items for good, down to their bytes in the library's files.
import { badInput, CutpointError, errorMessage } from '../../lib/errors';
import { errorCode } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import type { Library } from '../../platform/library/library';
import { READ_ONLY_MESSAGE } from '../../platform/library/read-only';
import type { Erasure, TrashEntry } from '../../platform/library/shared/trash';
import { dropFromTrash, listRowsWithTrash, readTrashedRows } from '../../platform/library/trash';
import { toUserError } from '../../rpc/errors';
import { clearCachedAnswers } from '../models/store';
import { pruneSnapshots } from '../recorder/prune';
import type { SessionRow } from '../sessions/store/store';
import { reclaimSpace, UnfinishedWipe } from './garbage-collection';
import { listRetainedAnswers, listRetainedData } from './retained-data';

/** The recorder files snapshots under the agent's own session id, which a session that is not erased may share. */
async function dropSnapshots(library: Library, sessions: SessionRow[], progress: Progress): Promise<void> {
  const countWithId = (list: SessionRow[], nativeId: string): number =>
    list.filter((row) => row.native_id === nativeId).length;
  const all = listRowsWithTrash<SessionRow>(library, 'sessions');
  for (const session of new Set(sessions.map((row) => row.native_id))) {
    if (countWithId(all, session) > countWithId(sessions, session)) continue;
    await pruneSnapshots(library.folder, { session }, progress).catch((error: unknown) => {
      if (errorCode(error) !== 'not-found') throw error;
    });
  }
}

/** The entries have left the trash, so only the error can say that bytes are still to be wiped. */
function throwUnfinished(error: unknown): never {
  if (error instanceof UnfinishedWipe) throw error;
  const left = "What was to be erased has left the trash, but may still be in the library's files";
  const message = `${errorMessage(error).replace(/\.$/, '')}. ${left}. \`cutpoint library reclaim\` finishes that.`;
  throw new CutpointError(toUserError(error)?.code ?? 'bad-input', message);
}

/** Takes entries out of the trash, and their bytes out of every file of the library. Runs as a job. */
export async function eraseTrashed(library: Library, entries: TrashEntry[], progress: Progress): Promise<Erasure> {
  if (library.db.readonly) throw badInput(READ_ONLY_MESSAGE);
  const sessions = entries
    .flatMap(({ entry }) => [...readTrashedRows(library, { entry, sources: ['sessions'] })])
    .flatMap(({ was, became }) => (became ? [] : (was as unknown as SessionRow)));
  const listRetained = listRetainedData(library, entries, sessions);

  // Files that can be found only through the rows go first, so that an interrupted erasure can be repeated.
  await dropSnapshots(library, sessions, progress);
  // A cached LLM answer without an owner might quote any session.
  const answers = sessions.length > 0 ? clearCachedAnswers(library, { unowned: true }) : 0;
  const erased = dropFromTrash(library, entries);
  const freed = await reclaimSpace(library, progress).catch(throwUnfinished);
  return { erased, freed, answers, stays: [...listRetained(), ...listRetainedAnswers(library, entries)] };
}
