// Moves what Cutpoint 0.1.0 stored under a session's request numbers to today's numbers for the same requests.
import type { Library } from '../../../platform/library/library';
import { toNewNumber } from '../shared/renumbering';
import type { Renumbering, Session } from '../shared/session';

/** The tables that hold the author's choices for one cut. */
const CUT_TABLES = ['cut_decisions', 'remade_files', 'cut_bases'];

/** Something that was stored for one entry of a transcript, such as a search hit or the step of an audit. */
export interface EntryPlace {
  key: string;
  request: number;
}

export function hasOldNumbers({ db }: Library, id: string): boolean {
  return !db.prepare('SELECT 1 FROM session_numberings WHERE session = ?').get(id);
}

export function listOldSessions({ db }: Library): string[] {
  const sql = 'SELECT id FROM sessions WHERE id NOT IN (SELECT session FROM session_numberings)';
  return db.prepare<[], string>(sql).pluck().all();
}

export function readRenumbering({ db }: Library, id: string): Renumbering | undefined {
  const sql = 'SELECT renumbered FROM session_numberings WHERE session = ?';
  const numbers = db.prepare<[string], string | null>(sql).pluck().get(id);
  return numbers ? (JSON.parse(numbers) as Renumbering) : undefined;
}

/** Goes by the entry, since a request that is newly heard splits the turn that it was part of. */
export function createRequestFinder({ entries, renumbered }: Session): (old: EntryPlace) => number {
  const requests = new Map(renumbered && entries.map(({ key, request }) => [key, request]));
  return ({ key, request }) => requests.get(key) ?? toNewNumber(renumbered, request);
}

function moveRows({ db }: Library, id: string, session: Session): void {
  db.function('new_number', (n: unknown) => toNewNumber(session.renumbered, Number(n)));
  for (const table of CUT_TABLES) {
    db.prepare(`DELETE FROM ${table} WHERE session = ? AND new_number(request) = 0`).run(id);
    // In two steps, since a row may take the number that another still has.
    db.prepare(`UPDATE ${table} SET request = -new_number(request) WHERE session = ?`).run(id);
    db.prepare(`UPDATE ${table} SET request = -request WHERE session = ?`).run(id);
  }
  const findRequest = createRequestFinder(session);
  db.function('find_request', (step: unknown) => findRequest(JSON.parse(String(step)) as EntryPlace));
  db.prepare(
    `UPDATE audit_steps SET step = json_set(step, '$.request', CAST(find_request(step) AS INTEGER))
     WHERE audit IN (SELECT id FROM audits WHERE session = ?)`,
  ).run(id);
}

/** Call it in the transaction that saves the session. */
export function saveNumbering(library: Library, id: string, session: Session): void {
  const { renumbered } = session;
  if (renumbered && hasOldNumbers(library, id)) moveRows(library, id, session);
  const numbers = renumbered ? JSON.stringify(renumbered) : null;
  library.db.prepare('INSERT OR REPLACE INTO session_numberings VALUES (?, ?)').run(id, numbers);
}
