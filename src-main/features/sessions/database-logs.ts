// A session in an agent's database is written out as a log of its own, so that readers and import handle only logs.
import { badInput, CutpointError, notFound } from '../../lib/errors';
import { count, oneLine } from '../../lib/words';
import type { Database } from '../../platform/library/sqlite';
import { listTables, readAgentDatabase } from './files/agent-database';
import { DISK_FILES, type LogFiles } from './files/log-files';
import { SpillFile } from './files/spill-file';
import { refuseUnreadDatabase } from './files/unread-agents';
import type { DatabaseFormat } from './format';
import { LOG_FORMATS } from './formats';
import type { FoundSession } from './shared/session';

const MAX_LISTED = 20;

function readContents(db: Database, log: string): { database: DatabaseFormat; sessions: FoundSession[] } {
  for (const { name: format, database } of LOG_FORMATS) {
    const sessions = database?.sessions(db)?.map(({ nativeId, root, title, modified }) => {
      return { format, nativeId, log, root, title: oneLine(title ?? '') || 'Untitled session', modified };
    });
    if (database && sessions) return { database, sessions };
  }
  refuseUnreadDatabase(log, listTables(db));
  throw new CutpointError('not-a-session', `${log} is not a session log: it is a database of no known agent.`);
}

export function listDatabaseSessions(log: string): FoundSession[] {
  return readAgentDatabase(log, (db) => readContents(db, log).sessions);
}

function chooseSession(sessions: FoundSession[], log: string, wanted: string | undefined): FoundSession {
  const matching = sessions.filter(({ nativeId }) => wanted === undefined || nativeId === wanted);
  if (matching[0] && matching.length === 1) return matching[0];
  if (sessions.length === 0) throw new CutpointError('not-a-session', `${log} holds no sessions.`);
  const lines = sessions.slice(0, MAX_LISTED).map(({ nativeId, title, root }) => `  ${nativeId}  ${title}  (${root})`);
  if (sessions.length > MAX_LISTED) lines.push(`  and ${count(sessions.length - MAX_LISTED, 'older one')}`);
  const choices = `Pick one with --session:\n${lines.join('\n')}`;
  if (wanted === undefined) throw badInput(`${log} holds ${sessions.length} sessions. ${choices}`);
  throw notFound(`${log} has no session ${wanted}. ${choices}`);
}

/** The files on disk, with one session's records in place of the database `log`. */
export function readDatabaseAsLog(log: string, wanted: string | undefined): LogFiles {
  const records = readAgentDatabase(log, (db) => {
    const { database, sessions } = readContents(db, log);
    const spill = new SpillFile();
    for (const record of database.records(db, chooseSession(sessions, log, wanted).nativeId)) {
      spill.append(`${JSON.stringify(record)}\n`);
    }
    return spill;
  });
  return {
    ...DISK_FILES,
    size: (file) => (file === log ? records.length : DISK_FILES.size(file)),
    blocks: (file) => (file === log ? records.blocks() : DISK_FILES.blocks(file)),
  };
}
