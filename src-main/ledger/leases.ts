// Leasing a work package, renewing the lease, and releasing it.
import { type Brief, COMPLETED_BY, Definition, type NoWork, type Role, type Stored } from '../model/ledger';
import { LedgerError } from '../model/ledger/errors';
import type { AgentInput, Leased } from '../model/ledger/inputs';
import { count } from '../model/words';
import { authorizationOf, findWork, type Offer } from './dispatch';
import { standingsOf } from './progress';
import { endPackage } from './queue';
import { missing, type Records, type Writes } from './records';
import { keepToken, leaseTokenOf, ownerOf } from './tokens';

const RECENT_HYPOTHESES = 20;

/** A project that does not exist gets the same refusal, so an agent cannot enumerate projects. */
export function authorizedProject(records: Records, agent: string, given: string): Stored<'project'> {
  const project = records.find('project', given);
  if (project && authorizationOf(records, agent, project.id)) return project;
  throw new LedgerError('not-authorized');
}

const leaseExpiry = (now: string, { leaseMinutes }: Stored<'project'>): string =>
  new Date(Date.parse(now) + leaseMinutes * 60_000).toISOString();

function buildSnapshot(
  records: Records,
  project: Stored<'project'>,
  role: Role,
  { objective, version, tasks }: Offer,
): Brief {
  const definition = records.versionOf({ objective: objective.id, version });
  const recent = records.all('hypothesis', 'objective = ? ORDER BY seq DESC LIMIT ?', objective.id, RECENT_HYPOTHESES);
  return {
    completeWith: COMPLETED_BY[role],
    project: { id: project.id, name: project.name, context: project.context },
    objective: { id: objective.id, name: objective.name, version, ...Definition.parse(definition) },
    progress: standingsOf(records, definition),
    reviewInstructions: project.reviewInstructions,
    tasks: tasks.map(({ id, subject }) => {
      const result = records.first('result', 'id = ?', subject) ?? null;
      const hypothesis = records.first('hypothesis', 'id = ?', result?.hypothesis ?? subject) ?? null;
      return { id, subject, hypothesis, result, review: records.first('review', 'subject = ?', subject) ?? null };
    }),
    recent: recent.map(({ id, title, state }) => ({ id, title, state })),
  };
}

function formatPackageTitle({ tasks, objective }: Brief): string {
  if (tasks.length > 1) return `${count(tasks.length, 'result')} of ${objective.name}`;
  return tasks[0]?.hypothesis?.title ?? `A hypothesis for ${objective.name}`;
}

export type Granted = { package: Stored<'package'> } | { noWork: NoWork };

export function lease(writes: Writes, input: AgentInput<'lease'>, agentToken: string): Granted {
  const project = authorizedProject(writes, writes.actor, input.project);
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
  keepToken(writes, pkg.id, leaseTokenOf(agentToken, pkg.id));
  return { package: pkg };
}

export function snapshotOf(records: Records, pkg: string): Brief {
  const snapshot = records.first('snapshot', 'package = ?', pkg);
  if (!snapshot) throw missing('package', pkg);
  return snapshot.brief;
}

/** Another agent's package is reported as not found. */
export function ownPackage(records: Records, agent: string, id: string): Stored<'package'> {
  const pkg = records.find('package', id);
  if (pkg?.agent !== agent) throw missing('package', `${id} of this agent`);
  authorizedProject(records, agent, pkg.project);
  return pkg;
}

/** The package, if the lease token is right and has not expired. It may have been completed or released. */
export function provenPackage(records: Records, agent: string, input: Leased): Stored<'package'> {
  const pkg = ownPackage(records, agent, input.package);
  if (ownerOf(records, input.leaseToken) !== pkg.id) throw new LedgerError('wrong-lease-token');
  if (pkg.state === 'expired' || (pkg.state === 'leased' && records.now >= pkg.expires)) {
    throw new LedgerError('lease-expired', `The lease on ${pkg.id} expired at ${pkg.expires}.`);
  }
  return pkg;
}

export function livePackage(writes: Writes, input: Leased, role?: Role): Stored<'package'> {
  const pkg = provenPackage(writes, writes.actor, input);
  if (pkg.state === 'completed')
    throw new LedgerError('already-submitted', `${pkg.id} was completed with ${pkg.produced}.`);
  if (pkg.state === 'released') throw new LedgerError('lease-ended', `${pkg.id} was released: ${pkg.reason}`);
  if (role && pkg.role !== role) throw new LedgerError('wrong-role', `${pkg.id} was leased for the role ${pkg.role}.`);
  return pkg;
}

export function renew(writes: Writes, input: AgentInput<'renew'>): Stored<'package'> {
  const { id, project } = livePackage(writes, input);
  const expires = leaseExpiry(writes.now, writes.get('project', project));
  writes.about.target = id;
  writes.create('renewal', { project, package: id, expires });
  return writes.update('package', id, { expires });
}

export function release(writes: Writes, input: AgentInput<'release'>): Stored<'package'> {
  return endPackage(writes, livePackage(writes, input), { state: 'released', reason: input.reason });
}

export function attachablePackage(records: Records, agent: string, input: Leased): Stored<'package'> {
  const pkg = provenPackage(records, agent, input);
  if (records.first('attachment', 'package = ?', pkg.id)) throw new LedgerError('already-attached');
  return pkg;
}
