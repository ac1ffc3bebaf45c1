// Runs each operation in one transaction: its writes, public changes, audit event and stored reply commit together.
// A refused operation leaves only its audit event.
import { randomUUID } from 'node:crypto';
import { errorCode } from '../../lib/node/disk';
import { oneLine } from '../../lib/words';
import { inTransaction, type Library } from '../../platform/library/library';
import { endPackage } from './queue';
import { LedgerError, type RefusalCode, REFUSALS } from './shared/errors';
import { BUILT_IN_ACTORS, type LedgerEvent, type LedgerRecord } from './shared/records';
import { kindFromLedgerId, LedgerReader, LedgerWriter, owningProject } from './store';
import { findLockout, findTokenOwner, hashBase64Url, maskLedgerTokens } from './tokens';

/** Caps the audit events of one caller without a valid token. All callers with an unknown token count as one. */
export const MAX_UNAUTHENTICATED_EVENTS = { anHour: 20, ever: 5000 };
const SEEN_EVERY_MS = 5000;
const TARGET_FIELDS = ['package', 'changeSet', 'subject', 'id', 'objective', 'project', 'agent'];

/** `input` may be anything that a caller sent. */
export interface OperationRequest {
  operation: string;
  input?: unknown;
}

export interface AgentCaller {
  agent: LedgerRecord<'agent'>;
  token: string;
}

type Outcome<Reply> = { reply: Reply } | { refusal: LedgerError };
type StoredOutcome = { reply: unknown } | { code: RefusalCode; reason: string };

function textField(input: unknown, name: string): string | undefined {
  const value = (input as Record<string, unknown> | null | undefined)?.[name];
  return typeof value === 'string' ? oneLine(value, 200) : undefined;
}

/** The record that the input names, so that a refusal too is filed under its project. */
function findInputTarget(records: LedgerReader, input: unknown): LedgerWriter['about'] {
  const field = TARGET_FIELDS.find((name) => textField(input, name) !== undefined);
  const target = field && textField(input, field);
  const kind = field === 'project' ? field : kindFromLedgerId(target ?? '');
  const record = kind && target ? records.find(kind, target) : undefined;
  return { target: record?.id ?? target, project: record && owningProject(record) };
}

function writeAuditEvent(
  records: LedgerReader,
  actor: string,
  attempt: OperationRequest,
  about: LedgerWriter['about'],
  refusal?: LedgerError,
): void {
  const named = findInputTarget(records, attempt.input);
  const event: Omit<LedgerEvent, 'seq'> = {
    time: records.now,
    request: textField(attempt.input, 'requestId') ?? randomUUID(),
    actor,
    operation: oneLine(maskLedgerTokens(attempt.operation), 60),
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
  attempt: OperationRequest,
  work: (writes: LedgerWriter) => Reply,
): Outcome<Reply> {
  const event =
    new LedgerReader(db).sql<number>('SELECT coalesce(max(seq), 0) + 1 FROM ledger_events').pluck().get() ?? 1;
  const writes = new LedgerWriter(db, actor, event);
  try {
    const reply = db.transaction(work)(writes);
    writeAuditEvent(writes, actor, attempt, writes.about);
    return { reply };
  } catch (error) {
    const refusal = errorCode(error) === 'conflict' ? new LedgerError('conflict') : error;
    if (!(refusal instanceof LedgerError)) throw error;
    writeAuditEvent(writes, actor, attempt, {}, refusal);
    return { refusal };
  }
}

function unwrap<Reply>(outcome: Outcome<Reply>): Reply {
  if ('refusal' in outcome) throw outcome.refusal;
  return outcome.reply;
}

/** Expiry is an operation of the ledger itself, so no request's event is blamed for it. Returns how many expired. */
export function expireLeases(library: Library): number {
  const due = (records = new LedgerReader(library.db)): LedgerRecord<'package'>[] =>
    records.all('package', `state = 'leased' AND expires <= ? ORDER BY expires`, records.now);
  if (due().length === 0) return 0;
  const expire = (pkg: LedgerRecord<'package'>): unknown =>
    runOperation(library, BUILT_IN_ACTORS.ledger, { operation: 'expire' }, (writes) =>
      endPackage(writes, pkg, { state: 'expired' }),
    );
  return inTransaction(library, () => due().map(expire).length);
}

/** Reads one consistent state, after expiring overdue leases. */
export function readLedger<T>(library: Library, read: (records: LedgerReader) => T): T {
  expireLeases(library);
  return library.db.transaction(read).deferred(new LedgerReader(library.db));
}

/** Runs an operation of the administrator. */
export function runAsAdministrator<Reply>(
  library: Library,
  attempt: OperationRequest,
  work: (writes: LedgerWriter) => Reply,
): Reply {
  expireLeases(library);
  return unwrap(inTransaction(library, () => runOperation(library, BUILT_IN_ACTORS.administrator, attempt, work)));
}

/** Records a refusal that came before any operation ran, and returns it. */
export function recordRefusal(
  library: Library,
  actor: string,
  attempt: OperationRequest,
  refusal: LedgerError,
): LedgerError {
  inTransaction(library, () => writeAuditEvent(new LedgerReader(library.db), actor, attempt, {}, refusal));
  return refusal;
}

/** Records a failed authentication. Beyond the cap it is only counted, so that a flood cannot fill the disk. */
function recordFailedAuth(
  library: Library,
  actor: string,
  attempt: OperationRequest,
  refusal: LedgerError,
): LedgerError {
  inTransaction(library, () => {
    const records = new LedgerReader(library.db);
    const hour = records.now.slice(0, 13);
    const old = records
      .sql<{ hour: string; in_hour: number; listed: number; unlisted: number }>(
        'SELECT * FROM ledger_strangers WHERE actor = ?',
      )
      .get(actor);
    const inHour = old?.hour === hour ? old.in_hour : 0;
    const listed = old?.listed ?? 0;
    const unlisted = old?.unlisted ?? 0;
    const lists = Number(inHour < MAX_UNAUTHENTICATED_EVENTS.anHour && listed < MAX_UNAUTHENTICATED_EVENTS.ever);
    if (lists) writeAuditEvent(records, actor, attempt, {}, refusal);
    records
      .sql('INSERT OR REPLACE INTO ledger_strangers VALUES (?, ?, ?, ?, ?)')
      .run(actor, hour, inHour + lists, listed + lists, unlisted + 1 - lists);
  });
  return refusal;
}

function identify(
  records: LedgerReader,
  token: string | undefined,
): AgentCaller | { actor: string; refusal: LedgerError } {
  const owner = token && findTokenOwner(records, token);
  const agent = owner ? records.first('agent', 'id = ?', owner) : undefined;
  if (!token || !agent)
    return { actor: BUILT_IN_ACTORS.anonymous, refusal: new LedgerError(token ? 'bad-token' : 'no-token') };
  const refusal = findLockout(agent, records.now);
  return refusal ? { actor: agent.id, refusal } : { agent, token };
}

export function readLastSeen(records: LedgerReader, agent: string): string | null {
  return records.sql<string>('SELECT time FROM ledger_last_seen WHERE agent = ?').pluck().get(agent) ?? null;
}

export function authenticateAgent(library: Library, token: string | undefined, attempt: OperationRequest): AgentCaller {
  const records = new LedgerReader(library.db);
  const caller = identify(records, token);
  if ('refusal' in caller) throw recordFailedAuth(library, caller.actor, attempt, caller.refusal);
  const seen = readLastSeen(records, caller.agent.id);
  if (seen === null || Math.abs(Date.now() - Date.parse(seen)) >= SEEN_EVERY_MS) {
    records.sql('INSERT OR REPLACE INTO ledger_last_seen VALUES (?, ?)').run(caller.agent.id, records.now);
  }
  return caller;
}

/** The same for the same JSON, whatever the order of its keys. */
function hashRequest(token: string, { operation, input }: OperationRequest): string {
  const sorted = (_: string, value: unknown): unknown =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return hashBase64Url(JSON.stringify([token, operation, input], sorted));
}

export function hasStoredReply({ db }: Library, requestId: string | undefined): boolean {
  return (
    new LedgerReader(db).sql('SELECT 1 FROM ledger_replies WHERE request = ?').get(requestId ?? null) !== undefined
  );
}

/** Runs an agent's operation, idempotently for each request id. The reply is stored, so it must contain no token. */
export function runAsAgent<Reply>(
  library: Library,
  { token }: AgentCaller,
  attempt: OperationRequest,
  work: (writes: LedgerWriter) => Reply,
): Reply {
  expireLeases(library);
  const outcome = inTransaction(library, (): Outcome<Reply> => {
    const records = new LedgerReader(library.db);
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
        return { refusal: recordRefusal(library, actor, attempt, new LedgerError('request-conflict')) };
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
