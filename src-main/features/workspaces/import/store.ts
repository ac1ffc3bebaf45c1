// Each log's size and time at its last import, so that an unchanged log is not read again.
import { tryStat } from '../../../lib/node/disk';
import type { Library } from '../../../platform/library/library';
import { perEngine } from '../../../rpc/engine';
import { isLineLogName } from '../../sessions/discovery/log-names';
import { type ScanCache, SessionFinder } from '../../sessions/discovery/session-finder';
import type { FoundSession } from '../../sessions/shared/session';
import { createSourcesCheck, type LogSources } from '../../sessions/store/sources';

export interface ImportState {
  /** Of the log itself, without the files beside it. */
  stamp: string;
  /** Absent if the library holds more of the session than these files do. */
  sources?: LogSources;
  /** Why a project could not be copied. */
  remarks: string[];
}

export function saveImportState({ db }: Library, id: string, { stamp, sources, remarks }: ImportState): void {
  db.prepare('INSERT OR REPLACE INTO followed_logs SELECT id, ?, revision, ?, ? FROM sessions WHERE id = ?').run(
    stamp,
    sources ? JSON.stringify(sources) : null,
    JSON.stringify(remarks),
    id,
  );
}

const CURRENT = 'followed_logs f JOIN sessions s ON s.id = f.session AND s.revision = f.revision AND sources NOT NULL';

/** Saves a scan from opening each imported log. A database is still opened, since it holds other sessions too. */
export function loadScanCache(library: Library | undefined): ScanCache {
  type Row = Omit<FoundSession, 'modified'> & { stamp: string };
  const columns = 'stamp, format, native_id AS nativeId, root, log, title';
  const rows = library?.db.prepare<[], Row>(`SELECT ${columns} FROM ${CURRENT}`).all() ?? [];
  const known = new Map(rows.filter(({ log }) => isLineLogName(log)).map((row) => [row.log, row]));
  return (log, stamp) => {
    const row = known.get(log);
    if (row?.stamp !== stamp) return undefined;
    const { format, nativeId, root, title } = row;
    return [{ format, nativeId, root, log, title, modified: tryStat(log)?.mtimeMs ?? 0 }];
  };
}

/** For one pass over many logs. The function finds the session that importing a log would leave unchanged, if any. */
export function unchangedFinder({
  db,
}: Library): (found: FoundSession) => { id: string; remarks: string[] } | undefined {
  const select = db.prepare<
    [FoundSession],
    { id: string; root: string; sources: string; remarks: string; kept: number }
  >(
    `SELECT id, root, sources, remarks, EXISTS (SELECT 1 FROM kept_projects WHERE session = id) AS kept FROM ${CURRENT}
     WHERE format = @format AND native_id = @nativeId AND log = @log`,
  );
  const areSourcesUnchanged = createSourcesCheck();
  return (found) => {
    // A project that was missing at the last import and exists now has to be copied.
    const row = select
      .all(found)
      .find(
        ({ kept, root, sources }) => (kept || !tryStat(root)) && areSourcesUnchanged(JSON.parse(sources) as LogSources),
      );
    return row && { id: row.id, remarks: row.kept ? [] : (JSON.parse(row.remarks) as string[]) };
  };
}

/** Scans folders for logs, and remembers what it saw for as long as the engine lives. */
export const sessionFinder = perEngine((engine) => new SessionFinder(() => loadScanCache(engine.openedLibrary)));

/** By session id, the stamp that its log had when it was last imported. */
export function listImportStamps({ db }: Library): Map<string, string> {
  return new Map(db.prepare<[], [string, string]>('SELECT session, stamp FROM followed_logs').raw().all());
}
