// Moves what Cutpoint 0.1.0 stored under a session's request numbers to today's numbers for the same requests.
import type { Library } from '../../../platform/library/library';
import { type Renumbering, renumber, type Session } from '../shared/session';

/** The tables that hold the author's choices for one cut. */
const CUT_TABLES = ['cut_decisions', 'remade_files', 'cut_bases'];

export function hasOldNumbers({ db }: Library, id: string): boolean {
  return !db.prepare('SELECT 1 FROM session_numberings WHERE session = ?').get(id);
}

export function listOldSessions({ db }: Library): string[] {
  const sql = 'SELECT id FROM sessions WHERE id NOT IN (SELECT session FROM session_numberings)';
  return db.prepare<[], string>(sql).pluck().all();
}

/** By session id, for the sessions whose numbers have changed. */
export function readRenumberings({ db }: Library): Map<string, Renumbering> {
  const sql = 'SELECT session, renumbered FROM session_numberings WHERE renumbered NOT NULL';
  const rows = db.prepare<[], [string, string]>(sql).raw().all();
  return new Map(rows.map(([id, numbers]) => [id, JSON.parse(numbers) as Renumbering]));
}

function moveRows({ db }: Library, id: string, { renumbered, requests }: Session): void {
  db.function('renumber', (n: unknown) => renumber(renumbered, Number(n)));
  for (const table of CUT_TABLES) {
    db.prepare(`DELETE FROM ${table} WHERE session = ? AND renumber(request) = 0`).run(id);
    // In two steps, since a row may take the number that another still has.
    db.prepare(`UPDATE ${table} SET request = -renumber(request) WHERE session = ?`).run(id);
    db.prepare(`UPDATE ${table} SET request = -request WHERE session = ?`).run(id);
  }
  db.function('request_at', (time: unknown) => requests.findLast((request) => request.time <= Number(time))?.n ?? 0);
  db.prepare(
    `UPDATE audit_steps SET step = json_set(step, '$.request', CAST(request_at(step ->> 'time') AS INTEGER))
     WHERE audit IN (SELECT id FROM audits WHERE session = @id OR rollout IN (SELECT id FROM rollouts WHERE session = @id))`,
  ).run({ id });
}

/** Call it in the transaction that saves the session. */
export function saveNumbering(library: Library, id: string, session: Session): void {
  const { renumbered } = session;
  if (renumbered && hasOldNumbers(library, id)) moveRows(library, id, session);
  const numbers = renumbered ? JSON.stringify(renumbered) : null;
  library.db.prepare('INSERT OR REPLACE INTO session_numberings VALUES (?, ?)').run(id, numbers);
}
