// Reads the sessions that Cutpoint 0.1.0 stored again, since today's readers hear other requests in the same log.
// A migration cannot do that, so it happens on a session's first use. A read-only library is corrected as it is read.
import { isDeepStrictEqual } from 'node:util';
import { isSkippable } from '../../../lib/errors';
import { getOrCompute } from '../../../lib/maps';
import { NO_PROGRESS } from '../../../lib/progress';
import { inTransaction, type Library } from '../../../platform/library/library';
import type { Renumbering, Session } from '../shared/session';
import {
  createRequestFinder,
  type EntryPlace,
  hasOldNumbers,
  listOldSessions,
  readRenumbering,
  saveNumbering,
} from './numbering';
import { indexSession } from './search';
import {
  findSession,
  hashRequests,
  listSessionRows,
  listSessions,
  loadSession,
  parseRequestHashes,
  saveSessionRow,
  type StoredSession,
} from './store';

/** What an upgrade would have stored, had the library not been read-only. */
interface Corrections {
  summary: StoredSession;
  renumbered?: Renumbering;
  findRequest: (old: EntryPlace) => number;
}

const upgrades = new WeakMap<Library, Map<string, Promise<Corrections | undefined>>>();

function isReadTheSame(library: Library, { id, format, nativeId }: StoredSession, session: Session): boolean {
  const row = listSessionRows(library, format, nativeId).find((other) => other.id === id);
  const before = row && [parseRequestHashes(row), row.entries, row.notices];
  return isDeepStrictEqual(before, [hashRequests(session), session.entries.length, JSON.stringify(session.notices)]);
}

function saveUpgrade(library: Library, stored: StoredSession, session: Session): void {
  // Another process may have upgraded or removed it meanwhile.
  if (findSession(library, stored.id)?.revision !== stored.revision) return;
  if (isReadTheSame(library, stored, session)) saveNumbering(library, stored.id, session);
  else saveSessionRow(library, session, { ...stored, hashes: hashRequests(session) });
  indexSession(library, stored.id, session);
}

async function readAgain(library: Library, stored: StoredSession): Promise<Corrections | undefined> {
  const session = await loadSession(library, stored).catch((error: unknown) => {
    if (!isSkippable(error)) throw error;
  });
  if (!session) return undefined;
  if (!library.db.readonly) return void inTransaction(library, () => saveUpgrade(library, stored, session));
  const { title, notices, requests, renumbered } = session;
  const revised = { ...stored, title, notices, requests: requests.length, revision: stored.revision + 1 };
  const summary = isReadTheSame(library, stored, session) ? stored : revised;
  return { summary, renumbered, findRequest: createRequestFinder(session) };
}

/** Calls at the same time share one reading. A copy that cannot be read is left as it is, and says why when opened. */
export async function upgradeSession(library: Library, id: string): Promise<Corrections | undefined> {
  const stored = hasOldNumbers(library, id) && findSession(library, id);
  if (!stored) return undefined;
  const running = upgrades.get(library) ?? new Map<string, Promise<Corrections | undefined>>();
  upgrades.set(library, running);
  try {
    return await getOrCompute(running, id, () => readAgain(library, stored));
  } finally {
    if (!library.db.readonly) running.delete(id);
  }
}

/** The library's sessions as today's readers hear them. */
export async function listUpgradedSessions(library: Library, progress = NO_PROGRESS): Promise<StoredSession[]> {
  const old = listOldSessions(library);
  const corrected = new Map<string, StoredSession | undefined>();
  for (const [at, id] of old.entries()) {
    progress.report(`Reading ${id} again`, at / old.length);
    corrected.set(id, (await upgradeSession(library, id))?.summary);
  }
  return listSessions(library).map((stored) => corrected.get(stored.id) ?? stored);
}

/** Undefined if Cutpoint 0.1.0 numbered the session's requests the same, or the library does not have it. */
export async function findRenumbering(library: Library, id: string): Promise<Renumbering | undefined> {
  return (await upgradeSession(library, id))?.renumbered ?? readRenumbering(library, id);
}

/** Gives a row today's request number. The row has to be read after its session's upgrade. */
export async function correctRequest<Row extends EntryPlace>(library: Library, id: string, row: Row): Promise<Row> {
  return { ...row, request: (await upgradeSession(library, id))?.findRequest(row) ?? row.request };
}
