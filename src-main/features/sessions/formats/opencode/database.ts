// Writes a session of the SQLite store, and the sessions of its sub-agents, as records in the shape of an export.
import { groupBy } from '../../../../lib/collections';
import { CutpointError } from '../../../../lib/errors';
import type { Database } from '../../../../platform/library/sqlite';
import { listTables } from '../../files/agent-database';
import { epochMs, fields, type JsonFields, parseFields, string } from '../../files/json';
import type { DatabaseFormat } from '../../format';
import { createdAt, opencodeRoot } from './stores';
import { mergeVersions } from './upgrade';
import { findFirstFolder, Version2Translator } from './version-2';

const VERSIONED_TABLE = /^(session|session_message|session_part|message|part)_v([2-9]|\d\d+)$/;

interface DataRow {
  id: string;
  data: string;
}

/** What a revert deleted, by id. */
interface Reverted {
  messages: Map<string, { info: JsonFields; undoneBefore?: string }>;
  parts: Map<string, Map<string, JsonFields>>;
}

const hasVersion1 = (tables: Set<unknown>): boolean => ['session', 'message', 'part'].every((name) => tables.has(name));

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

function* readVersion2Messages(db: Database, session: string, folder: string): Generator<JsonFields> {
  const rows = db.prepare<[string], DataRow & { type: string; created: number }>(
    'SELECT id, type, data, time_created AS created FROM session_message WHERE session_id = ? ORDER BY seq',
  );
  // Later releases keep an answer's content in a table of its own.
  const partRows = listTables(db).has('session_part')
    ? db.prepare<[string], DataRow>(
        'SELECT message_id AS id, data FROM session_part WHERE message_id = ? ORDER BY ordinal',
      )
    : undefined;
  const translator = new Version2Translator(folder);
  for (const row of rows.iterate(session)) {
    const message = parseRow(row);
    const parts = (partRows?.all(row.id) ?? []).map((part) => ({ ...parseRow(part), ...parseFields(part.data) }));
    const content = parts.length > 0 ? parts : message.content;
    yield translator.translate({ time: { created: row.created }, ...message, type: row.type, content });
  }
}

/** A session as a record, and then its messages from the tables of both versions. */
function* readSessionRecords(db: Database, row: JsonFields): Generator<JsonFields> {
  const tables = listTables(db);
  const id = String(row.id);
  const query = (sql: string): unknown[] => db.prepare(sql).pluck().all(id);
  const hasOlder = hasVersion1(tables) && query('SELECT 1 FROM message WHERE session_id = ? LIMIT 1').length > 0;
  // The last releases of version 1 have `session_message` too, but their conversation is in `message`.
  const hasNewer = tables.has('session_message') && (row.isVersion2 === true || !hasOlder);
  const moves = hasNewer
    ? query("SELECT data FROM session_message WHERE session_id = ? AND type = 'location-switched' ORDER BY seq LIMIT 1")
    : [];
  const directory =
    findFirstFolder(moves.map((data) => ({ ...parseFields(data), type: 'location-switched' }))) ?? row.directory;
  const info = {
    id,
    directory,
    title: row.title,
    version: row.version,
    projectID: row.project_id,
    parentID: row.parent_id,
  };
  const pending = string(parseFields(row.revert).messageID);
  yield {
    info: { ...info, time: { created: row.time_created }, revert: pending && { messageID: pending } },
    messages: [],
  };

  const older = hasVersion1(tables) ? readMessages(db, id) : [];
  const newer = hasNewer ? readVersion2Messages(db, id, opencodeRoot(info)) : [];
  if (hasOlder && hasNewer) {
    // Copies are numbered from 0, so a higher first number shows that all of them were deleted.
    const [first] = query('SELECT min(seq) FROM session_message WHERE session_id = ?');
    yield* mergeVersions([...older], [...newer], Number(first) > 0);
  } else for (const messages of [older, newer]) yield* messages;
}

/** Sessions by id, oldest first. One that both versions have is described by the version that used it last. */
function readSessionRows(db: Database, tables: Set<unknown>): Map<unknown, JsonFields> {
  const sessions = new Map<unknown, JsonFields>();
  for (const table of ['session', 'session_v2'].filter((name) => tables.has(name))) {
    for (const row of db.prepare<[], JsonFields>(`SELECT * FROM ${table} ORDER BY time_created`).iterate()) {
      const older = sessions.get(row.id);
      const latest = older && Number(older.time_updated) > Number(row.time_updated) ? older : row;
      sessions.set(row.id, { ...latest, isVersion2: table === 'session_v2' });
    }
  }
  return sessions;
}

/** Only the tables of sessions are read. The same file holds the user's credentials. */
export const opencodeDatabase: DatabaseFormat = {
  fileName: /^opencode[\w.-]*\.db$/,

  sessions(db) {
    const tables = listTables(db);
    const versioned = [...tables].map(String).filter((name) => VERSIONED_TABLE.test(name));
    const hasVersion2 = tables.has('session_message');
    if (!hasVersion1(tables) && !hasVersion2 && !(tables.has('project') && versioned.length > 0)) return undefined;
    // An upgrade leaves the old tables behind, and they would pass for the whole history.
    const newer = versioned.find((name) => name !== 'session_v2' || !hasVersion2);
    if (newer !== undefined) {
      const cause = `A newer OpenCode wrote the database (Cutpoint cannot read its table ${newer})`;
      throw new CutpointError('newer-format', `${cause}. Update Cutpoint.`);
    }
    return [...readSessionRows(db, tables).values()]
      .filter((row) => row.parent_id === null)
      .map((row) => ({
        nativeId: String(row.id),
        root: opencodeRoot(row),
        title: string(row.title),
        modified: epochMs(row.time_updated) ?? 0,
        subAgent: false,
      }))
      .sort((a, b) => b.modified - a.modified);
  },

  *records(db, id) {
    const sessions = readSessionRows(db, listTables(db));
    const children = groupBy(sessions.values(), (row) => row.parent_id);
    const rows = new Set([sessions.get(id) ?? { id }]);
    for (const row of rows) {
      yield* readSessionRecords(db, row);
      for (const child of children.get(row.id) ?? []) rows.add(child);
    }
  },
};
