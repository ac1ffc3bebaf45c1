// Writes a session of the SQLite store, and the sessions of its sub-agents, as records in the shape of an export.
import type { Database } from '../../../../platform/library/sqlite';
import { epochMs, fields, type JsonFields, parseFields, string } from '../../files/json';
import type { DatabaseFormat } from '../../format';
import { createdAt, opencodeRoot } from './stores';

interface DataRow {
  id: string;
  data: string;
}

/** What a revert deleted, by id. */
interface Reverted {
  messages: Map<string, { info: JsonFields; undoneBefore?: string }>;
  parts: Map<string, Map<string, JsonFields>>;
}

const listTables = (db: Database): Set<unknown> =>
  new Set(db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all());

function parseRow({ id, data }: DataRow): JsonFields {
  const parsed = parseFields(data);
  return Object.keys(parsed).length > 0 ? { ...parsed, id } : { id, damaged: id };
}

/** The request after a revert deletes the reverted rows. Only the table of events still has them. */
function readReverted(db: Database, session: string): Reverted {
  const reverted: Reverted = { messages: new Map(), parts: new Map() };
  if (!listTables(db).has('event')) return reverted;
  const events = db.prepare<[string, string], { type: string; data: string }>(
    'SELECT type, data FROM event WHERE aggregate_id = ? AND type LIKE ? ORDER BY seq',
  );
  const removals = events.all(session, 'message.%removed%').map(({ data }) => parseFields(data));
  const removed = new Set(removals.map(({ partID, messageID }) => partID ?? messageID));
  if (removed.size === 0) return reverted;

  const known = new Set<unknown>();
  let justRemoved: string[] = [];
  for (const event of events.iterate(session, 'message.%')) {
    const data = parseFields(event.data);
    const info = fields(data.info);
    const part = fields(data.part);
    const id = string(info.id);
    const owner = string(part.messageID);
    if (event.type.startsWith('message.removed')) justRemoved.push(string(data.messageID) ?? '');
    else if (owner !== undefined && (removed.has(owner) || removed.has(part.id))) {
      const parts = reverted.parts.get(owner) ?? new Map<string, JsonFields>();
      reverted.parts.set(owner, parts.set(string(part.id) ?? '', part));
    } else if (id !== undefined) {
      if (removed.has(id)) reverted.messages.set(id, { info });
      if (known.has(id)) continue;
      known.add(id);
      for (const message of justRemoved.flatMap((removedId) => reverted.messages.get(removedId) ?? []))
        message.undoneBefore = id;
      justRemoved = [];
    }
  }
  return reverted;
}

function* readMessages(db: Database, session: string): Generator<JsonFields> {
  const reverted = readReverted(db, session);
  const partRows = db.prepare<[string], DataRow>('SELECT id, data FROM part WHERE message_id = ? ORDER BY id');
  const stored = db.prepare<[string], DataRow & { created: number }>(
    'SELECT id, data, time_created AS created FROM message WHERE session_id = ? ORDER BY time_created, id',
  );
  const messages: { id: string; created: number; info: JsonFields; undoneBefore?: string }[] = [];
  // A user message's `summary` repeats the turn's changes as whole-file diffs.
  const brief = (info: JsonFields): JsonFields => (info.role === 'user' ? { ...info, summary: undefined } : info);
  for (const row of stored.iterate(session)) {
    const info = brief(parseRow(row));
    messages.push({ id: row.id, created: createdAt(info) ?? row.created, info });
    reverted.messages.delete(row.id);
  }
  for (const [id, { info, undoneBefore = '' }] of reverted.messages) {
    messages.push({ id, created: createdAt(info) ?? 0, info: brief(info), undoneBefore });
  }
  const byId = (a: JsonFields, b: JsonFields): number => ((string(a.id) ?? '') < (string(b.id) ?? '') ? -1 : 1);
  for (const { id, info, undoneBefore } of messages.sort((a, b) => a.created - b.created || byId(a, b))) {
    const parts = new Map([
      ...(reverted.parts.get(id) ?? []),
      ...partRows.all(id).map((row) => [row.id, parseRow(row)] as const),
    ]);
    yield { info, parts: [...parts.values()].sort(byId), undoneBefore };
  }
}

export const opencodeDatabase: DatabaseFormat = {
  fileName: /^opencode[\w.-]*\.db$/,

  sessions(db) {
    const tables = listTables(db);
    if (!['session', 'message', 'part'].every((name) => tables.has(name))) return undefined;
    return db
      .prepare<[], JsonFields>(
        'SELECT id, directory, title, time_updated FROM session WHERE parent_id IS NULL ORDER BY time_updated DESC',
      )
      .all()
      .map((row) => ({
        nativeId: String(row.id),
        root: opencodeRoot(row),
        title: string(row.title),
        modified: epochMs(row.time_updated) ?? 0,
        subAgent: false,
      }));
  },

  *records(db, id) {
    const session = db.prepare<[string], JsonFields>('SELECT * FROM session WHERE id = ?');
    const children = db
      .prepare<[string], string>('SELECT id FROM session WHERE parent_id = ? ORDER BY time_created')
      .pluck();
    const ids = new Set([id]);
    for (const sessionId of ids) {
      const { directory, title, version, project_id, parent_id, time_created, revert } = session.get(sessionId) ?? {};
      const info = { id: sessionId, directory, title, version, projectID: project_id, parentID: parent_id };
      const pending = string(parseFields(revert).messageID);
      yield {
        info: { ...info, time: { created: time_created }, revert: pending && { messageID: pending } },
        messages: [],
      };
      yield* readMessages(db, sessionId);
      for (const child of children.all(sessionId)) ids.add(child);
    }
  },
};
