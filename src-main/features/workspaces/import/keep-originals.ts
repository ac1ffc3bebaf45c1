// Importing a copy of a log must not end the following of the log itself, which is the one that grows.
import path from 'node:path';
import { isSkippable } from '../../../lib/errors';
import { tryStat } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import type { Engine } from '../../../rpc/engine';
import { defaultLogFolders } from '../../sessions/discovery/session-finder';
import { sessionKey } from '../../sessions/shared/session';
import { getSession, readLogPaths, setLogPath, type StoredSession } from '../../sessions/store/store';
import type { ImportReport } from './import-paths';
import { importSession } from './import-session';
import { sessionFinder } from './store';

type Importer<Input> = (engine: Engine, input: Input, progress: Progress) => Promise<ImportReport>;

async function returnToOriginal(
  engine: Engine,
  { id, nativeId, log }: StoredSession,
  original: string,
  progress: Progress,
): Promise<void> {
  try {
    const again = await importSession(engine, original, { nativeId }, progress);
    // The library names a session's files relative to its log, so only a log of that name can stand for them.
    if (again.id === id && again.status === 'older' && path.basename(original) === path.basename(log))
      setLogPath(engine.library, id, original);
  } catch (error) {
    // The copy is imported, and an original that cannot be read could not be followed either.
    if (!isSkippable(error)) throw error;
  }
}

/**
 * Wraps an import, so that a session which came from a copy points to its original afterwards. An upload is always a
 * copy, and so is a file that adds nothing to a session whose log is still in its place.
 */
export function keepOriginals<Input>(importLogs: Importer<Input>, { isUpload = false } = {}): Importer<Input> {
  return async (engine, input, progress) => {
    const known = engine.existingLibrary && readLogPaths(engine.library);
    const report = await importLogs(engine, input, progress);
    const now = readLogPaths(engine.library);
    const found = isUpload ? sessionFinder(engine).find(defaultLogFolders()).sessions : [];
    for (const imported of report.sessions) {
      const before = known?.get(imported.id);
      if (before === now.get(imported.id) || (!isUpload && imported.status !== 'unchanged')) continue;
      const session = getSession(engine.library, imported.id);
      const places = [before, found.find((other) => sessionKey(other) === sessionKey(session))?.log];
      const original = places.find((place) => place !== undefined && tryStat(place));
      if (original === undefined) continue;
      await returnToOriginal(engine, session, original, progress);
      imported.log = getSession(engine.library, imported.id).log;
    }
    return report;
  };
}
