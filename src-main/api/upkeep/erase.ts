// Deleting for good.
import type { Progress } from '../../model/job';
import type { Erasure, Trashed } from '../../model/upkeep';
import { count, listSome } from '../../model/words';
import { errorCode, statOf } from '../../platform/disk';
import type { Library } from '../../platform/library/library';
import { dropFromTrash, keptRows, type TrashedRow, trashedRows } from '../../platform/library/trash';
import { pruneSnapshots } from '../../recorder/prune';
import { keptHistoryFolder } from '../../replay/git/kept-history';
import type { SessionRow } from '../../sessions/store';
import { reclaim } from './reclaim';

function whatStays(library: Library, session: SessionRow, kept: SessionRow[], results: string[]): string[] {
  const { id, root, log } = session;
  if (kept.some((other) => other.id === id)) return [`${id} was imported again, and that copy is not erased.`];
  const tasks = keptRows<{ id: string; session: string | null }>(library, 'tasks').filter((one) => one.session === id);
  const sharers = kept.filter((other) => other.root === root).map((other) => other.id);
  const history = statOf(keptHistoryFolder(library, session)) ? ' and its git history' : '';
  return [
    tasks.length > 0 &&
      `${count(tasks.length, 'task')} cut from ${id}, with its requests and files up to there: ${listSome(tasks.map((task) => task.id))}.`,
    results.length > 0 &&
      `The log and closing message in the result of the rollout that ${id} was: ${listSome(results)}.`,
    sharers.length > 0 && `The files of ${root}${history}, as kept for other sessions: ${listSome(sharers)}.`,
    statOf(log) !== undefined && `The agent's own log: ${log}.`,
  ].filter((line) => typeof line === 'string');
}

/** Takes entries out of the trash, and their bytes out of every file of the library. Runs as a job. */
export async function erase(library: Library, entries: Trashed[], progress: Progress): Promise<Erasure> {
  const rowsOf = (source: string): TrashedRow[] =>
    entries.flatMap(({ entry }) => [...trashedRows(library, { entry, sources: [source] })]);
  const sessions = rowsOf('sessions').flatMap(({ was, became }) => (became ? [] : (was as unknown as SessionRow)));
  const rollouts = rowsOf('rollouts');

  // What only the rows lead to goes first, so that an erasure which is cut short can be asked for again.
  const namesakes = (list: SessionRow[], nativeId: string): number =>
    list.filter((one) => one.native_id === nativeId).length;
  const all = keptRows<SessionRow>(library, 'sessions');
  for (const session of new Set(sessions.map((one) => one.native_id))) {
    if (namesakes(all, session) > namesakes(sessions, session)) continue;
    await pruneSnapshots(library.folder, { session }, progress).catch((error: unknown) => {
      if (errorCode(error) !== 'not-found') throw error;
    });
  }
  // An answer that has no owner does not say whom it quotes.
  const unowned = library.db.prepare('DELETE FROM model_answers WHERE session IS NULL AND rollout IS NULL');
  const answers = sessions.length > 0 ? unowned.run().changes : 0;
  const erased = dropFromTrash(library, entries);
  const freed = await reclaim(library, progress);

  const kept = keptRows<SessionRow>(library, 'sessions');
  const results = new Set(sessions.length > 0 ? keptRows<{ id: string }>(library, 'results').map(({ id }) => id) : []);
  const stays = sessions.flatMap((session) => {
    const own = rollouts.flatMap(({ was }) => (was.session === session.id ? String(was.result) : []));
    return whatStays(
      library,
      session,
      kept,
      [...new Set(own)].filter((id) => results.has(id)),
    );
  });
  return { erased, freed, answers, stays: [...new Set(stays)] };
}
