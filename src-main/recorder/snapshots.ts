// Finds the snapshots that the hook took for a session's requests.
import type { Session } from '../model/session';
import { agentOf } from './agents';
import { loadSnapshot } from './load';
import { type MarkFile, marksIn, sessionFolder, sessionFolders } from './marks';
import { type Match, Matcher } from './match';
import type { RecordedCut } from './recorded-cut';
import { Store } from './store';

export function matchesOf(store: Store, session: Session): Match[] {
  const agent = agentOf(session.format);
  if (!agent || !session.timesHold) return [];
  const own = marksIn(sessionFolder(store, agent.id, session.nativeId));
  const inherits = agent.logsFirst && session.requests.some((request) => request.inherited);
  const others: MarkFile[][] = inherits ? sessionFolders(store).map(marksIn) : [];
  if (own.length + others.length === 0) return [];
  const matcher = new Matcher(session, agent);
  return session.requests.flatMap(
    (request) => (request.inherited ? matcher.matchInherited(request, others) : matcher.match(request, own)) ?? [],
  );
}

/**
 * The cuts of a session that the hook recorded, in order. Only reads, and needs no database.
 * `project` is where the project lies today, if it has moved: large files are looked for there first.
 */
export function recordedCuts(libraryFolder: string, session: Session, project?: string): RecordedCut[] {
  const store = new Store(libraryFolder);
  return matchesOf(store, session).map((match) => ({
    request: match.request,
    start: match.mark.start,
    end: match.snapshot.end,
    load: () => loadSnapshot(store, match, project),
  }));
}
