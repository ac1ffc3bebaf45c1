// Finds the snapshots that the hook took for a session's requests.
import type { Session } from '../../sessions/shared/session';
import { findHookAgent } from '../agents/agents';
import { listMarkFolders, listMarks, type MarkFile, markFolder } from '../store/marks';
import { SnapshotStore } from '../store/snapshot-store';
import { loadSnapshot } from './load-snapshot';
import { type SnapshotMatch, SnapshotMatcher } from './match-requests';
import type { RecordedCut } from './recorded-cut';

export function matchSnapshots(store: SnapshotStore, session: Session): SnapshotMatch[] {
  const agent = findHookAgent(session.format);
  if (!agent || !session.timesReliable) return [];
  const own = listMarks(markFolder(store, agent.id, session.nativeId));
  const inherits = agent.logsFirst && session.requests.some((request) => request.inherited);
  const others: MarkFile[][] = inherits ? listMarkFolders(store).map(listMarks) : [];
  if (own.length + others.length === 0) return [];
  const matcher = new SnapshotMatcher(session, agent);
  return session.requests.flatMap(
    (request) => (request.inherited ? matcher.matchInherited(request, others) : matcher.match(request, own)) ?? [],
  );
}

/**
 * The cuts of a session that the hook recorded, in order. Only reads, and needs no database.
 * `project` is where the project lies today, if it has moved: large files are looked for there first.
 */
export function listRecordedCuts(libraryFolder: string, session: Session, project?: string): RecordedCut[] {
  const store = new SnapshotStore(libraryFolder);
  return matchSnapshots(store, session).map((match) => ({
    request: match.request,
    start: match.mark.start,
    end: match.snapshot.end,
    load: () => loadSnapshot(store, match, project),
  }));
}
