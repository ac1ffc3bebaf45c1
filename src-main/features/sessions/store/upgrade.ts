// Reads the sessions that Cutpoint 0.1.0 stored again, since today's readers hear other requests in the same log.
import { isDeepStrictEqual } from 'node:util';
import { isSkippable } from '../../../lib/errors';
import type { Progress } from '../../../lib/progress';
import { inTransaction, type Library } from '../../../platform/library/library';
import { hasOldNumbers, saveNumbering } from './numbering';
import { indexSession } from './search';
import { findSession, hashRequests, listSessionRows, loadSession, parseRequestHashes, saveSessionRow } from './store';

/** A session whose copy cannot be read is left as it is, and says why when it is opened. */
export async function upgradeSession(library: Library, id: string, progress: Progress): Promise<void> {
  const stored = hasOldNumbers(library, id) && findSession(library, id);
  if (!stored) return;
  const session = await loadSession(library, stored, progress).catch((error: unknown) => {
    if (!isSkippable(error)) throw error;
  });
  if (!session) return;
  inTransaction(library, () => {
    // Another process may have upgraded or removed it meanwhile.
    if (findSession(library, id)?.revision !== stored.revision) return;
    const hashes = hashRequests(session);
    const row = listSessionRows(library, stored.format, stored.nativeId).find((other) => other.id === id);
    const before = row && [parseRequestHashes(row), row.entries, row.notices];
    const after = [hashes, session.entries.length, JSON.stringify(session.notices)];
    if (isDeepStrictEqual(before, after)) saveNumbering(library, id, session);
    else saveSessionRow(library, session, { ...stored, hashes });
    indexSession(library, id, session);
  });
}
