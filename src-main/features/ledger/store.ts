// Reads and writes the ledger's records. A write is possible only within an operation, and always logs its change.
import { isDeepStrictEqual } from 'node:util';
import type Sqlite from 'better-sqlite3';
import { oneLine } from '../../lib/words';
import type { Database } from '../../platform/library/sqlite';
import { LedgerError } from './shared/errors';
import type { PageInput } from './shared/inputs';
import {
  type LedgerPage,
  type LedgerRecord,
  type PublicChange,
  RECORD_KINDS,
  type RecordKind,
  type RecordStamp,
} from './shared/records';

const TABLES: Record<RecordKind, [prefix: string, table: string]> = {
  account: ['acct', 'accounts'],
  project: ['prj', 'projects'],
  objective: ['obj', 'objectives'],
  version: ['ver', 'versions'],
  baseline: ['base', 'baselines'],
  agent: ['agt', 'agents'],
  authorization: ['auth', 'authorizations'],
  task: ['task', 'tasks'],
  package: ['pkg', 'packages'],
  snapshot: ['snap', 'snapshots'],
  renewal: ['ren', 'renewals'],
  hypothesis: ['hyp', 'hypotheses'],
  result: ['res', 'results'],
  review: ['rev', 'reviews'],
  'change-set': ['cs', 'change_sets'],
  outcome: ['out', 'outcomes'],
  attachment: ['att', 'attachments'],
};

export const ledgerTable = (kind: RecordKind): string => `ledger_${TABLES[kind][1]}`;
export const kindFromLedgerId = (id: string): RecordKind | undefined =>
  RECORD_KINDS.find((kind) => id.startsWith(`${TABLES[kind][0]}-`));
const seqFromId = (id: string): number => Number(id.slice(id.indexOf('-') + 1));

export type LedgerSqlValue = string | number | null;
/** Conditions in SQL, each with its one parameter. Those whose value is undefined are left out. */
export type SqlFilters = Record<string, LedgerSqlValue | undefined>;

export function buildWhere(filters: SqlFilters): [sql: string, values: LedgerSqlValue[]] {
  const given = Object.entries(filters).filter((entry): entry is [string, LedgerSqlValue] => entry[1] !== undefined);
  return [given.map(([condition]) => `(${condition})`).join(' AND ') || 'TRUE', given.map(([, value]) => value)];
}

/** Makes a page of `rows`, which were read with a limit one higher than the page's. */
export function toLedgerPage<Row>(rows: Row[], limit: number, cursorFor: (row: Row) => number): LedgerPage<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), next: last === undefined ? null : cursorFor(last) };
}

const prepared = new WeakMap<Database, Map<string, Sqlite.Statement>>();

export class LedgerReader {
  readonly now = new Date().toISOString();

  constructor(readonly db: Database) {}

  /** A cached prepared statement. Values go in parameters, so the cache stays small. */
  sql<Row = unknown>(source: string): Sqlite.Statement<unknown[], Row> {
    const known = prepared.get(this.db) ?? new Map<string, Sqlite.Statement>();
    if (!known.has(source)) prepared.set(this.db, known.set(source, this.db.prepare(source)));
    return known.get(source) as Sqlite.Statement<unknown[], Row>;
  }

  /** `clauses` is what follows WHERE. */
  all<K extends RecordKind>(kind: K, clauses = 'TRUE', ...values: LedgerSqlValue[]): LedgerRecord<K>[] {
    const rows = this.sql<string>(`SELECT data FROM ${ledgerTable(kind)} WHERE ${clauses}`)
      .pluck()
      .all(values);
    return rows.map((data) => JSON.parse(data) as LedgerRecord<K>);
  }

  first<K extends RecordKind>(kind: K, clauses: string, ...values: LedgerSqlValue[]): LedgerRecord<K> | undefined {
    return this.all(kind, `${clauses} LIMIT 1`, ...values)[0];
  }

  count(kind: RecordKind, clauses: string, ...values: LedgerSqlValue[]): number {
    const statement = this.sql<number>(`SELECT count(*) FROM ${ledgerTable(kind)} WHERE ${clauses}`);
    return statement.pluck().get(values) ?? 0;
  }

  page<K extends RecordKind>(kind: K, filters: SqlFilters, { before, limit }: PageInput): LedgerPage<LedgerRecord<K>> {
    const [where, values] = buildWhere({ ...filters, 'seq < ?': before });
    const rows = this.all(kind, `${where} ORDER BY seq DESC LIMIT ?`, ...values, limit + 1);
    return toLedgerPage(rows, limit, ({ id }) => seqFromId(id));
  }

  /** A project or an agent may also be given by name. */
  find<K extends RecordKind>(kind: K, id: string): LedgerRecord<K> | undefined {
    const named = kind === 'project' || kind === 'agent';
    return this.first(kind, 'id = ?', id) ?? (named ? this.first(kind, 'name = ? ORDER BY seq DESC', id) : undefined);
  }

  get<K extends RecordKind>(kind: K, id: string): LedgerRecord<K> {
    const record = this.find(kind, id);
    if (!record) throw recordNotFound(kind, id);
    return record;
  }

  /** The record, if it is of one of these kinds. */
  getOneOf<K extends RecordKind>(kinds: K[], id: string): { [One in K]: [One, LedgerRecord<One>] }[K] {
    const kind = kinds.find((candidate) => candidate === kindFromLedgerId(id));
    const record = kind && this.first(kind, 'id = ?', id);
    if (!kind || !record) throw recordNotFound(kinds.join(' or '), id);
    return [kind, record];
  }

  getVersion({ objective, version }: { objective: string; version: number }): LedgerRecord<'version'> {
    const found = this.first('version', 'objective = ? AND version = ?', objective, version);
    if (!found) throw recordNotFound('version', `${version} of ${objective}`);
    return found;
  }
}

export const recordNotFound = (what: string, id: string): LedgerError =>
  new LedgerError('not-found', `There is no ${what.replace('change-set', 'change set')} ${oneLine(id)}.`);

/** The writes of one operation. */
export class LedgerWriter extends LedgerReader {
  /**
   * For the audit event. Its target is the first record written, unless the operation names one. It has a project only
   * if all its changes belong to that one, so that any project that shows a change also shows its event.
   */
  about: { project?: string | null; target?: string; code?: string; message?: string } = {};

  constructor(
    db: Database,
    readonly actor: string,
    readonly event: number,
  ) {
    super(db);
  }

  create<K extends RecordKind>(kind: K, fields: Omit<LedgerRecord<K>, keyof RecordStamp>): LedgerRecord<K> {
    const seq = this.sql<number>(`SELECT coalesce(max(seq), 0) + 1 FROM ${ledgerTable(kind)}`)
      .pluck()
      .get();
    const record = {
      id: `${TABLES[kind][0]}-${seq}`,
      ...fields,
      created: this.now,
      event: this.event,
    } as LedgerRecord<K>;
    this.sql(`INSERT INTO ${ledgerTable(kind)} (seq, data) VALUES (?, ?)`).run(seq, JSON.stringify(record));
    this.log(kind, record, 'create', record);
    return record;
  }

  /** Fields that are undefined, or the same as before, are left alone. */
  update<K extends RecordKind>(kind: K, id: string, wanted: Partial<LedgerRecord<K>>): LedgerRecord<K> {
    const old = this.get(kind, id);
    const fields = changedFields(old, wanted);
    if (Object.keys(fields).length === 0) return old;
    const record = { ...old, ...fields };
    this.sql(`UPDATE ${ledgerTable(kind)} SET data = ? WHERE id = ?`).run(JSON.stringify(record), old.id);
    this.log(kind, record, 'update', fields);
    return record;
  }

  private log(
    kind: RecordKind,
    record: LedgerRecord<RecordKind>,
    action: PublicChange['action'],
    fields: object,
  ): void {
    const project = owningProject(record);
    this.about.project = this.about.project === undefined || this.about.project === project ? project : null;
    this.about.target ??= record.id;
    this.sql('INSERT INTO ledger_changes VALUES (NULL, ?, ?, ?, ?, ?, ?)').run(
      ...[this.event, project, kind, record.id, action, JSON.stringify(fields)],
    );
  }
}

export function owningProject(record: LedgerRecord<RecordKind>): string | null {
  if ('project' in record) return record.project;
  return kindFromLedgerId(record.id) === 'project' ? record.id : null;
}

/** The fields of `wanted` that are defined and differ from `old`. */
export function changedFields<T extends object>(old: T, wanted: Partial<T>): Partial<T> {
  const changed = Object.entries(wanted).filter(
    ([name, value]) => value !== undefined && !isDeepStrictEqual(value, old[name as keyof T]),
  );
  return Object.fromEntries(changed) as Partial<T>;
}
