// The queue of ledger tasks (not eval tasks), and how they return to it when a package ends.
import type { LedgerRecord, LedgerRole } from './shared/records';
import { buildWhere, type LedgerWriter, type SqlFilters } from './store';

export type ReviewSubject = LedgerRecord<'hypothesis'> | LedgerRecord<'result'>;

/** Queues a call for new hypotheses. An objective always has one open. */
export function callForHypotheses(writes: LedgerWriter, project: string, objective: string): void {
  const task = { project, objective, subject: null, author: null, version: null, held: false, package: null };
  writes.create('task', { ...task, role: 'proposer', state: 'queued' });
}

export function enqueueLedgerTask(
  writes: LedgerWriter,
  role: LedgerRole,
  { id, project, objective, version, author, hold }: ReviewSubject,
): void {
  // A review or integration uses its subject's version of the objective. New work uses the current one.
  const keepsVersion = role === 'reviewer' || role === 'integrator';
  writes.create('task', {
    project,
    objective,
    role,
    state: 'queued',
    subject: id,
    author: role === 'reviewer' ? author : null,
    version: keepsVersion ? version : null,
    held: hold !== null,
    package: null,
  });
}

type End =
  | { state: 'expired' }
  | { state: 'released'; reason: string }
  | { state: 'completed'; produced: string; done?: string[] };

/** Completing closes its tasks, or those that are `done`. All others go back to the queue. */
export function endPackage(writes: LedgerWriter, pkg: LedgerRecord<'package'>, end: End): LedgerRecord<'package'> {
  const ended = writes.update('package', pkg.id, {
    state: end.state,
    ended: end.state === 'expired' ? pkg.expires : writes.now,
    endEvent: writes.event,
    reason: 'reason' in end ? end.reason : null,
    produced: 'produced' in end ? end.produced : null,
  });
  const done = end.state === 'completed' ? (end.done ?? pkg.tasks) : [];
  for (const task of pkg.tasks) {
    writes.update('task', task, done.includes(task) ? { state: 'done' } : { state: 'queued', package: null });
  }
  return ended;
}

/** Releases the live leases that match, because their agents have lost the right to them. */
export function revokeLeases(writes: LedgerWriter, filters: SqlFilters, reason: string): void {
  const [where, values] = buildWhere(filters);
  for (const pkg of writes.all('package', `state = 'leased' AND ${where}`, ...values)) {
    endPackage(writes, pkg, { state: 'released', reason });
  }
}

export const listOpenTasks = (writes: LedgerWriter, subject: string): LedgerRecord<'task'>[] =>
  writes.all('task', `subject = ? AND state != 'done'`, subject);
