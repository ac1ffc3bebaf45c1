// Leasing a work package, renewing the lease, and releasing it.
import { count } from '../../lib/words';
import { findAuthorization, findWork, type WorkOffer } from './dispatch';
import { readStandings } from './progress';
import { endPackage } from './queue';
import { LedgerError } from './shared/errors';
import type { LeaseInput, LedgerAgentInput } from './shared/inputs';
import {
  COMPLETED_BY,
  type LedgerRecord,
  type LedgerRole,
  type NoWork,
  ObjectiveDefinition,
  type PackageSnapshot,
} from './shared/records';
import { type LedgerReader, type LedgerWriter, recordNotFound } from './store';
import { deriveLeaseToken, findTokenOwner, saveTokenHash } from './tokens';

const RECENT_HYPOTHESES = 20;

/** A project that does not exist gets the same refusal, so an agent cannot enumerate projects. */
export function getAuthorizedProject(records: LedgerReader, agent: string, given: string): LedgerRecord<'project'> {
  const project = records.find('project', given);
  if (project && findAuthorization(records, agent, project.id)) return project;
  throw new LedgerError('not-authorized');
}

const leaseExpiry = (now: string, { leaseMinutes }: LedgerRecord<'project'>): string =>
  new Date(Date.parse(now) + leaseMinutes * 60_000).toISOString();

function buildSnapshot(
  records: LedgerReader,
  project: LedgerRecord<'project'>,
  role: LedgerRole,
  { objective, version, tasks }: WorkOffer,
): PackageSnapshot {
  const definition = records.getVersion({ objective: objective.id, version });
  const recent = records.all('hypothesis', 'objective = ? ORDER BY seq DESC LIMIT ?', objective.id, RECENT_HYPOTHESES);
  return {
    completeWith: COMPLETED_BY[role],
    project: { id: project.id, name: project.name, context: project.context },
    objective: { id: objective.id, name: objective.name, version, ...ObjectiveDefinition.parse(definition) },
    progress: readStandings(records, definition),
    reviewInstructions: project.reviewInstructions,
    tasks: tasks.map(({ id, subject }) => {
      const result = records.first('result', 'id = ?', subject) ?? null;
      const hypothesis = records.first('hypothesis', 'id = ?', result?.hypothesis ?? subject) ?? null;
      return { id, subject, hypothesis, result, review: records.first('review', 'subject = ?', subject) ?? null };
    }),
    recent: recent.map(({ id, title, state }) => ({ id, title, state })),
  };
}

function formatPackageTitle({ tasks, objective }: PackageSnapshot): string {
  if (tasks.length > 1) return `${count(tasks.length, 'result')} of ${objective.name}`;
  return tasks[0]?.hypothesis?.title ?? `A hypothesis for ${objective.name}`;
}

export type LeaseOutcome = { package: LedgerRecord<'package'> } | { noWork: NoWork };

export function leasePackage(writes: LedgerWriter, input: LedgerAgentInput<'lease'>, agentToken: string): LeaseOutcome {
  const project = getAuthorizedProject(writes, writes.actor, input.project);
  const { role, objective } = input;
  const offer = findWork(writes, { agent: writes.get('agent', writes.actor), project, role, objective });
  if ('check' in offer) {
    writes.about = { code: 'no-work', message: offer.reason };
    return { noWork: offer };
  }
  const brief = buildSnapshot(writes, project, role, offer);
  const pkg = writes.create('package', {
    project: project.id,
    objective: offer.objective.id,
    version: offer.version,
    agent: writes.actor,
    role,
    state: 'leased',
    tasks: offer.tasks.map(({ id }) => id),
    title: formatPackageTitle(brief),
    expires: leaseExpiry(writes.now, project),
    ended: null,
    endEvent: null,
    reason: null,
    produced: null,
  });
  writes.create('snapshot', { project: project.id, package: pkg.id, brief });
  for (const task of pkg.tasks) writes.update('task', task, { state: 'leased', package: pkg.id });
  saveTokenHash(writes, pkg.id, deriveLeaseToken(agentToken, pkg.id));
  return { package: pkg };
}

export function readPackageSnapshot(records: LedgerReader, pkg: string): PackageSnapshot {
  const snapshot = records.first('snapshot', 'package = ?', pkg);
  if (!snapshot) throw recordNotFound('package', pkg);
  return snapshot.brief;
}

/** Another agent's package is reported as not found. */
export function getOwnPackage(records: LedgerReader, agent: string, id: string): LedgerRecord<'package'> {
  const pkg = records.find('package', id);
  if (pkg?.agent !== agent) throw recordNotFound('package', `${id} of this agent`);
  getAuthorizedProject(records, agent, pkg.project);
  return pkg;
}

/** The package, if the lease token is right and has not expired. It may have been completed or released. */
export function verifyLeaseToken(records: LedgerReader, agent: string, input: LeaseInput): LedgerRecord<'package'> {
  const pkg = getOwnPackage(records, agent, input.package);
  if (findTokenOwner(records, input.leaseToken) !== pkg.id) throw new LedgerError('wrong-lease-token');
  if (pkg.state === 'expired' || (pkg.state === 'leased' && records.now >= pkg.expires)) {
    throw new LedgerError('lease-expired', `The lease on ${pkg.id} expired at ${pkg.expires}.`);
  }
  return pkg;
}

export function getLeasedPackage(writes: LedgerWriter, input: LeaseInput, role?: LedgerRole): LedgerRecord<'package'> {
  const pkg = verifyLeaseToken(writes, writes.actor, input);
  if (pkg.state === 'completed')
    throw new LedgerError('already-submitted', `${pkg.id} was completed with ${pkg.produced}.`);
  if (pkg.state === 'released') throw new LedgerError('lease-ended', `${pkg.id} was released: ${pkg.reason}`);
  if (role && pkg.role !== role) throw new LedgerError('wrong-role', `${pkg.id} was leased for the role ${pkg.role}.`);
  return pkg;
}

export function renewLease(writes: LedgerWriter, input: LedgerAgentInput<'renew'>): LedgerRecord<'package'> {
  const { id, project } = getLeasedPackage(writes, input);
  const expires = leaseExpiry(writes.now, writes.get('project', project));
  writes.about.target = id;
  writes.create('renewal', { project, package: id, expires });
  return writes.update('package', id, { expires });
}

export function releasePackage(writes: LedgerWriter, input: LedgerAgentInput<'release'>): LedgerRecord<'package'> {
  return endPackage(writes, getLeasedPackage(writes, input), { state: 'released', reason: input.reason });
}

export function getAttachablePackage(records: LedgerReader, agent: string, input: LeaseInput): LedgerRecord<'package'> {
  const pkg = verifyLeaseToken(records, agent, input);
  if (records.first('attachment', 'package = ?', pkg.id)) throw new LedgerError('already-attached');
  return pkg;
}
