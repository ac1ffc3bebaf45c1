// Writes OpenCode 2's sessions, as an export or into a database.
export const CREDENTIAL = 'made-up-key-that-must-stay-here';

export function addVersion2Tables(db) {
  db.exec(`
    CREATE TABLE session_v2 (id TEXT PRIMARY KEY, project_id, parent_id, directory, title, version, revert, time_created, time_updated);
    CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id, type, seq, time_created, data);
    CREATE TABLE session_part (message_id, ordinal, data);
    CREATE TABLE credential (value);
    INSERT INTO credential VALUES ('${CREDENTIAL}');`);
}

export class OpenCode2Log {
  messages = [];

  constructor({ id = 'ses_main', cwd = '/work/project', start = Date.UTC(2026, 0, 5), ...info } = {}) {
    this.now = start;
    this.info = { id, projectID: 'p1', location: { directory: cwd }, time: { created: start }, ...info };
  }

  /** The session as an upgrade copies it. Only the text of `older` is copied. */
  static copy(older) {
    const log = new OpenCode2Log({ cwd: older.cwd, id: older.info.id });
    log.messages = older.messages.map(({ info: { id, role, time }, parts }) => {
      const content = parts.filter(({ type }) => type === 'text');
      return { id, type: role, time, ...(role === 'user' ? { text: content[0].text } : { content }) };
    });
    log.now = older.now;
    return log;
  }

  message(type, data) {
    const created = (this.now += 1000);
    const time = { created, completed: created + 500 };
    this.messages.push({ id: `msg_2_${created}_${this.info.id}`, type, time, ...data });
    return this;
  }

  request(text, more) {
    return this.message('user', { text, ...more });
  }

  reply(text) {
    return this.message('assistant', { model: { id: 'model-2' }, content: [{ type: 'text', text }] });
  }

  tool(name, input, { output = 'ok', ...more } = {}) {
    const time = { created: this.now + 1100, completed: this.now + 1200 };
    const state = { status: 'completed', input, content: [{ type: 'text', text: output }], ...more };
    return this.message('assistant', { content: [{ type: 'tool', id: `call_${this.now}`, name, state, time }] });
  }

  /** `splitsParts`: as the releases do that keep an answer's content in `session_part`. */
  saveTo(db, { splitsParts = false } = {}) {
    const { id: session, parentID = null, location, revert = null, version = '2.0.12', time } = this.info;
    const row = [session, 'p1', parentID, location.directory, 'Title', version, JSON.stringify(revert), time.created];
    db.prepare('INSERT INTO session_v2 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)').run(...row, this.now);
    for (const [seq, { id, type, ...data }] of this.messages.entries()) {
      const parts = splitsParts ? (data.content ?? []) : [];
      for (const [ordinal, part] of parts.entries())
        db.prepare('INSERT INTO session_part VALUES (?, ?, ?)').run(id, ordinal, JSON.stringify(part));
      const stored = JSON.stringify(parts.length > 0 ? { ...data, content: [] } : data);
      db.prepare('INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)').run(
        id,
        session,
        type,
        seq,
        data.time.created,
        stored,
      );
    }
    return this;
  }
}
