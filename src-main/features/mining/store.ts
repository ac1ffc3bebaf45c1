// What became of each work unit, and which suite a session's tasks go to.
import type { Library } from '../../platform/library/library';
import type { UnitKey } from './shared/mining';
import type { RejectionKind } from './shared/rejections';

export interface UnitRow extends UnitKey {
  stamp: string;
  title: string;
  task: string | null;
  rejection: RejectionKind | null;
  detail: string;
}

export const unitKey = ({ session, request }: UnitKey): string => `${session} ${request}`;

export function listUnitRows({ db }: Library): Map<string, UnitRow> {
  const rows = db.prepare<[], UnitRow>('SELECT * FROM mined_units').all();
  return new Map(rows.map((row) => [unitKey(row), row]));
}

/** Does nothing if the session was removed meanwhile. */
export function saveUnitRow({ db }: Library, row: UnitRow): void {
  db.prepare(
    `INSERT OR REPLACE INTO mined_units
     SELECT id, @request, @stamp, @title, @task, @rejection, @detail FROM sessions WHERE id = @session`,
  ).run(row);
}

export function findUnitRow({ db }: Library, task: string): UnitRow | undefined {
  return db.prepare<[string], UnitRow>('SELECT * FROM mined_units WHERE task = ?').get(task);
}

/** The tasks that were rejected in review. */
export function listRejectedTasks({ db }: Library): string[] {
  return db.prepare<[], string>("SELECT task FROM mined_units WHERE rejection = 'reviewed'").pluck().all();
}

export function addMinedSessions({ db }: Library, suite: string, sessions: string[]): void {
  db.prepare(
    'INSERT OR REPLACE INTO mined_sessions SELECT ?, id FROM sessions WHERE id IN (SELECT value FROM json_each(?))',
  ).run(suite, JSON.stringify(sessions));
}

export function listMinedSessions({ db }: Library, suite: string): string[] {
  return db.prepare<[string], string>('SELECT session FROM mined_sessions WHERE suite = ?').pluck().all(suite);
}

/** The suites that were mined, the last one first. With a `session`, only those that it was mined for. */
export function listMinedSuites({ db }: Library, session?: string): string[] {
  const query = `SELECT suite FROM mined_sessions WHERE session = ifnull(?, session)
    GROUP BY suite ORDER BY max(rowid) DESC`;
  return db
    .prepare<[string | null], string>(query)
    .pluck()
    .all(session ?? null);
}
