// Runs each operation in one transaction: its writes, public changes, audit event and stored reply commit together.
// A refused operation leaves only its audit event.
import { randomUUID } from 'node:crypto';
import { ACTORS, type AuditEvent, type Stored } from '../model/ledger';
import { LedgerError, type RefusalCode, REFUSALS } from '../model/ledger/errors';
import { oneLine } from '../model/words';
import { inTransaction, type Library } from '../platform/library/library';
import { endPackage } from './queue';
import { kindOf, projectOf, Records, Writes } from './records';
import { hashOf, lockout, ownerOf, withoutTokens } from './tokens';

/** Caps the audit events of one caller without a valid token. All callers with an unknown token count as one. */
export const STRANGER_EVENTS = { anHour: 20, ever: 5000 };
const SEEN_EVERY_MS = 5000;
const TARGET_FIELDS = ['package', 'changeSet', 'subject', 'id', 'objective', 'project', 'agent'];

/** `input` may be anything that a caller sent. */
export interface Attempt {
  operation: string;
  input?: unknown;
}

export interface Caller {
  agent: Stored<'agent'>;
  token: string;
}

type Outcome<Reply> = { reply: Reply } | { refusal: LedgerError };
type StoredOutcome = { reply: unknown } | { code: RefusalCode; reason: string };

function textField(input: unknown, name: string): string | undefined {
  const value = (input as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === 'string' ? oneLine(value, 200) : undefined;
}

/** The record that the input names, so that a refusal too is filed under its project. */
function findInputTarget(records: Records, input: unknown): Writes['about'] {
  const field = TARGET_FIELDS.find((name) => textField(input, name) !== undefined);
  const target = field && textField(input, field);
  const kind = field === 'project' ? field : kindOf(target ?? '');
  const record = kind && target ? records.find(kind, target) : undefined;
  return { target: record?.id ?? target, project: record && projectOf(record) };
}

function writeAuditEvent(
  records: Records,
  actor: string,
  attempt: Attempt,
  about: Writes['about'],
  refusal?: LedgerError,
): void {
  const named = findInputTarget(records, attempt.input);
  const event: Omit<AuditEvent, 'seq'> = {
    time: records.now,
    request: textField(attempt.input, 'requestId') ?? randomUUID(),
    actor,
    operation: oneLine(withoutTokens(attempt.operation), 60),
    project: about.project === undefined ? (named.project ?? null) : about.project,
    target: about.target ?? named.target ?? null,
    outcome: refusal ? REFUSALS[refusal.code].outcome : 'ok',
    code: about.code ?? refusal?.code ?? null,
    message: refusal ? oneLine(refusal.reason, 500) : (about.message ?? null),
  };
  records
    .sql(
      'INSERT INTO ledger_events VALUES (NULL, @time, @request, @actor, @operation, @project, @target, @outcome, @code, @message)',
    )
    .run(event);
}

/** Call it within a transaction. A refusal rolls back whatever `work` wrote. */
function runOperation<Reply>(
  { db }: Library,
  actor: string,
  attempt: Attempt,
  work: (writes: Writes) => Reply,
): Outcome<Reply> {
  const event = new Records(db).sql<number>('SELECT coalesce(max(seq), 0) + 1 FROM ledger_events').pluck().get() ?? 1;
  const writes = new Writes(db, actor, event);
  try {
    const reply = db.transaction(work)(writes);
    writeAuditEvent(writes, actor, attempt, writes.about);
    return { reply };
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    writeAuditEvent(writes, actor, attempt, {}, error);
    return { refusal: error };
  }
}

function unwrap<Reply>(outcome: Outcome<Reply>): Reply {
  if ('refusal' in outcome) throw outcome.refusal;
  return outcome.reply;
}

/** Expiry is an operation of the ledger itself, so no request's event is blamed for it. Returns how many expired. */
export function expireLeases(library: Library): number {
  const due = (records = new Records(library.db)): Stored<'package'>[] =>
    records.all('package', `state = 'leased' AND expires <= ? ORDER BY expires`, records.now);
  if (due().length === 0) return 0;
  const expire = (pkg: Stored<'package'>): unknown =>
    runOperation(library, ACTORS.ledger, { operation: 'expire' }, (writes) =>
      endPackage(writes, pkg, { state: 'expired' }),
    );
  return inTransaction(library, () => due().map(expire).length);
}

/** Reads one consistent state, after expiring overdue leases. */
export function view<T>(library: Library, read: (records: Records) => T): T {
  expireLeases(library);
  return library.db.transaction(read).deferred(new Records(library.db));
}

/** Runs an operation of the administrator. */
export function administer<Reply>(library: Library, attempt: Attempt, work: (writes: Writes) => Reply): Reply {
  expireLeases(library);
  return unwrap(inTransaction(library, () => runOperation(library, ACTORS.administrator, attempt, work)));
}

/** Records a refusal that came before any operation ran, and returns it. */
export function refuse(library: Library, actor: string, attempt: Attempt, refusal: LedgerError): LedgerError {
  inTransaction(library, () => writeAuditEvent(new Records(library.db), actor, attempt, {}, refusal));
  return refusal;
}

/** Records a failed authentication. Beyond the cap it is only counted, so that a flood cannot fill the disk. */
function recordFailedAuth(library: Library, actor: string, attempt: Attempt, refusal: LedgerError): LedgerError {
  inTransaction(library, () => {
    const records = new Records(library.db);
    const hour = records.now.slice(0, 13);
    const old = records
      .sql<{ hour: string; in_hour: number; listed: number; unlisted: number }>(
        'SELECT * FROM ledger_strangers WHERE actor = ?',
      )
      .get(actor);
    const inHour = old?.hour === hour ? old.in_hour : 0;
    const listed = old?.listed ?? 0;
    const unlisted = old?.unlisted ?? 0;
    const lists = Number(inHour < STRANGER_EVENTS.anHour && listed < STRANGER_EVENTS.ever);
    if (lists) writeAuditEvent(records, actor, attempt, {}, refusal);
    records
      .sql('INSERT OR REPLACE INTO ledger_strangers VALUES (?, ?, ?, ?, ?)')
      .run(actor, hour, inHour + lists, listed + lists, unlisted + 1 - lists);
  });
  return refusal;
}

function identify(records: Records, token: string | undefined): Caller | { actor: string; refusal: LedgerError } {
  const owner = token && ownerOf(records, token);
  const agent = owner ? records.first('agent', 'id = ?', owner) : undefined;
  if (!token || !agent) return { actor: ACTORS.anonymous, refusal: new LedgerError(token ? 'bad-token' : 'no-token') };
  const refusal = lockout(agent, records.now);
  return refusal ? { actor: agent.id, refusal } : { agent, token };
}

export function lastSeen(records: Records, agent: string): string | null {
  return records.sql<string>('SELECT time FROM ledger_last_seen WHERE agent = ?').pluck().get(agent) ?? null;
}

export function authenticate(library: Library, token: string | undefined, attempt: Attempt): Caller {
  const records = new Records(library.db);
  const caller = identify(records, token);
  if ('refusal' in caller) throw recordFailedAuth(library, caller.actor, attempt, caller.refusal);
  const seen = lastSeen(records, caller.agent.id);
  if (seen === null || Math.abs(Date.now() - Date.parse(seen)) >= SEEN_EVERY_MS) {
    records.sql('INSERT OR REPLACE INTO ledger_last_seen VALUES (?, ?)').run(caller.agent.id, records.now);
  }
  return caller;
}

/** The same for the same JSON, whatever the order of its keys. */
function hashRequest(token: string, { operation, input }: Attempt): string {
  const sorted = (_: string, value: unknown): unknown =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return hashOf(JSON.stringify([token, operation, input], sorted));
}

export function isAnswered({ db }: Library, requestId: string | undefined): boolean {
  return new Records(db).sql('SELECT 1 FROM ledger_replies WHERE request = ?').get(requestId ?? null) !== undefined;
}

/** Runs an agent's operation, idempotently for each request id. The reply is stored, so it must contain no token. */
export function act<Reply>(
  library: Library,
  { token }: Caller,
  attempt: Attempt,
  work: (writes: Writes) => Reply,
): Reply {
  expireLeases(library);
  const outcome = inTransaction(library, (): Outcome<Reply> => {
    const records = new Records(library.db);
    // Another process may have revoked the agent since it was authenticated.
    const caller = identify(records, token);
    if ('refusal' in caller) return { refusal: recordFailedAuth(library, caller.actor, attempt, caller.refusal) };
    const actor = caller.agent.id;
    const request = textField(attempt.input, 'requestId');
    if (request === undefined) return runOperation(library, actor, attempt, work);

    const fingerprint = hashRequest(token, attempt);
    const first = records
      .sql<{ fingerprint: string; reply: string }>('SELECT * FROM ledger_replies WHERE request = ?')
      .get(request);
    if (first) {
      if (first.fingerprint !== fingerprint)
        return { refusal: refuse(library, actor, attempt, new LedgerError('request-conflict')) };
      const stored = JSON.parse(first.reply) as StoredOutcome;
      const refusal = 'code' in stored ? new LedgerError(stored.code, stored.reason) : undefined;
      writeAuditEvent(records, actor, attempt, { code: 'repeated' }, refusal);
      return refusal ? { refusal } : (stored as { reply: Reply });
    }
    const fresh = runOperation(library, actor, attempt, work);
    const stored: StoredOutcome =
      'refusal' in fresh ? { code: fresh.refusal.code, reason: fresh.refusal.reason } : fresh;
    records.sql('INSERT INTO ledger_replies VALUES (?, ?, ?)').run(request, fingerprint, JSON.stringify(stored));
    return fresh;
  });
  return unwrap(outcome);
}
