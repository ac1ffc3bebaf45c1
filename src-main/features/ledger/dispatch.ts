// Decides which work a lease request gets, or why it gets none. `lease` and `why` both use it, so they always agree.
import { sum } from '../../lib/statistics';
import { count } from '../../lib/words';
import type { LedgerRecord, LedgerRole, NoWork } from './shared/records';
import { type LedgerReader, recordNotFound } from './store';
import { findLockout } from './tokens';

/** An integrator chooses among this many results. Any other package has one task. */
const MAX_RESULTS_PER_PACKAGE = 20;

export interface WorkRequest {
  agent: LedgerRecord<'agent'>;
  project: LedgerRecord<'project'>;
  role: LedgerRole;
  objective?: string;
}

export interface WorkOffer {
  objective: LedgerRecord<'objective'>;
  version: number;
  tasks: LedgerRecord<'task'>[];
}

/** Why a check fails, or undefined if it passes. */
type Blocker = [code: NoWork['code'], reason: string] | undefined;

export function findAuthorization(
  records: LedgerReader,
  agent: string,
  project: string,
): LedgerRecord<'authorization'> | undefined {
  return records.first('authorization', `agent = ? AND project = ? AND state = 'active'`, agent, project);
}

function checkProject({ project, objective }: WorkRequest, active: LedgerRecord<'objective'>[]): Blocker {
  if (project.state !== 'active') return ['project-inactive', `The project is ${project.state}.`];
  if (active.length === 0)
    return ['no-objective', objective ? `${objective} is not active.` : 'The project has no active objective.'];
  return project.context === '' ? ['no-context', 'The project has no saved context.'] : undefined;
}

function checkAgent(records: LedgerReader, { agent, project, role }: WorkRequest): Blocker {
  const locked = findLockout(agent, records.now);
  if (locked) return ['agent-inactive', locked.reason];
  const authorization = findAuthorization(records, agent.id, project.id);
  if (!authorization) return ['not-authorized', 'The agent is not authorized for the project.'];
  if (!authorization.roles.includes(role)) return ['role-not-assigned', `The agent does not have the role ${role}.`];
  return project.roles.includes(role) ? undefined : ['role-disabled', `The project has disabled the role ${role}.`];
}

function hasEnoughHypotheses(records: LedgerReader, project: LedgerRecord<'project'>, objective: string): boolean {
  const open = `objective = ? AND state IN ('proposed', 'approved', 'changes-requested') AND answeredBy IS NULL`;
  return records.count('hypothesis', open, objective) >= project.maxOpenHypotheses;
}

function findOffer(
  records: LedgerReader,
  { agent, project, role }: WorkRequest,
  objective: LedgerRecord<'objective'>,
): WorkOffer | [] {
  if (objective.hold !== null) return [];
  const onlyRevisions = role === 'proposer' && hasEnoughHypotheses(records, project, objective.id);
  const eligible = `objective = ? AND role = ? AND state = 'queued' AND NOT held AND author IS NOT ?`;
  const values = [objective.id, role, agent.id];
  const filter = `${eligible} ${onlyRevisions ? 'AND subject IS NOT NULL' : ''}`;
  const oldest = records.first('task', `${filter} ORDER BY seq`, ...values);
  if (!oldest) return [];
  const version = oldest.version ?? objective.version;
  if (role !== 'integrator') return { objective, version, tasks: [oldest] };
  const batch = `${eligible} AND version = ? ORDER BY seq LIMIT ${MAX_RESULTS_PER_PACKAGE}`;
  return { objective, version, tasks: records.all('task', batch, ...values, version) };
}

/** Why these objectives, none of which is on hold, have no work. */
function explainFreeObjectives(
  records: LedgerReader,
  { agent, project, role }: WorkRequest,
  free: LedgerRecord<'objective'>[],
): NonNullable<Blocker> {
  const total = (kind: 'task' | 'hypothesis' | 'result', clauses: string, ...values: string[]): number =>
    sum(free.map(({ id }) => records.count(kind, `objective = ? AND ${clauses}`, id, ...values)));
  const tasks = (clauses: string): number => total('task', `role = ? AND ${clauses}`, role);

  const gate = role === 'experimenter' ? 'hypothesis' : role === 'integrator' && 'result';
  const atGate = (clauses: string): number =>
    gate ? total(gate, `state IN ('proposed', 'submitted') AND ${clauses}`) : 0;
  const waiting = atGate('TRUE');
  const heldAtGate = atGate('hold IS NOT NULL');
  const gated = `The ${gate} gate has ${waiting} waiting for a review${heldAtGate > 0 ? `, ${heldAtGate} of them on hold` : ''}.`;
  const onHold = total('task', `role = ? AND state = 'queued' AND held AND author IS NOT ?`, role, agent.id);
  if (onHold > 0)
    return [
      'on-hold',
      `The work for this role is on hold (${count(onHold, 'task')}).${waiting > 0 ? ` ${gated}` : ''}`,
    ];
  if (waiting > 0) return ['gate-waiting', gated];
  if (tasks(`state = 'queued'`) > 0) {
    if (role !== 'proposer') return ['own-work', 'Only the agent’s own work waits for a review.'];
    const limit = count(project.maxOpenHypotheses, 'untested hypothesis', 'untested hypotheses');
    return ['enough-hypotheses', `Every free objective has its limit of ${limit}.`];
  }
  if (tasks(`state = 'leased'`) > 0) return ['all-leased', 'All the work for this role is leased.'];
  return ['nothing-queued', `No earlier work has reached the stage of the ${role}.`];
}

function describeStop({ name, state, hold }: LedgerRecord<'project'> | LedgerRecord<'objective'>): string {
  if (hold === null) return `${name} is ${state}.`;
  return `${name} is ${state === 'paused' ? 'paused, and ' : ''}on hold: ${hold}`;
}

/** An objective's hold or pause is a cause only if no objective is free, or if ending it would give the agent work. */
function explainEmptyQueue(
  records: LedgerReader,
  request: WorkRequest,
  objectives: LedgerRecord<'objective'>[],
): NonNullable<Blocker> {
  if (request.project.hold !== null) return ['on-hold', describeStop(request.project)];
  const unarchived = objectives.filter(({ state }) => state !== 'archived');
  const free = unarchived.filter(({ state, hold }) => state === 'active' && hold === null);
  if (free.length === 0) return ['on-hold', unarchived.map(describeStop).join(' ')];
  const [code, reason] = explainFreeObjectives(records, request, free);
  const blocking = unarchived.filter(
    (objective) => 'tasks' in findOffer(records, request, { ...objective, hold: null }),
  );
  if (blocking.length === 0) return [code, reason];
  const stops = blocking.map(describeStop).join(' ');
  if (code !== 'nothing-queued') return [code, `${reason} ${stops}`];
  return [blocking.some(({ state }) => state === 'active') ? 'on-hold' : code, stops];
}

function checkLimits(records: LedgerReader, { project, role }: WorkRequest): Blocker {
  const { id, maxLeases, maxPackages, intervals } = project;
  if (maxLeases !== null && records.count('package', `project = ? AND state = 'leased'`, id) >= maxLeases) {
    return ['project-limit', `The project allows ${count(maxLeases, 'lease')} at once.`];
  }
  if (maxPackages !== null && records.count('package', 'project = ?', id) >= maxPackages) {
    return ['budget-spent', `The project’s budget of ${count(maxPackages, 'package')} is spent.`];
  }
  const overAll = records.first('account', 'TRUE')?.maxLeases ?? null;
  if (overAll !== null && records.count('package', `state = 'leased'`) >= overAll) {
    return ['account-limit', `The account allows ${count(overAll, 'lease')} at once.`];
  }
  const seconds = intervals[role];
  const last = seconds ? records.first('package', 'project = ? AND role = ? ORDER BY seq DESC', id, role) : undefined;
  const next = last && seconds && new Date(Date.parse(last.created) + seconds * 1000).toISOString();
  return next && records.now < next ? ['too-soon', `The role ${role} may lease again at ${next}.`] : undefined;
}

/** The oldest eligible task, or the first check that fails. */
export function findWork(records: LedgerReader, request: WorkRequest): WorkOffer | NoWork {
  const fails = (check: number, blocker: Blocker): NoWork | undefined =>
    blocker && { check, code: blocker[0], reason: blocker[1] };
  const objectives = records
    .all('objective', 'project = ?', request.project.id)
    .filter(({ id }) => id === (request.objective ?? id));
  if (request.objective && objectives.length === 0)
    throw recordNotFound('objective', `${request.objective} in ${request.project.id}`);
  const active = objectives.filter(({ state }) => state === 'active');
  const early = fails(1, checkProject(request, active)) ?? fails(2, checkAgent(records, request));
  if (early) return early;

  const age = ({ tasks }: WorkOffer): number => tasks[0]?.event ?? 0;
  const offers =
    request.project.hold === null ? active.flatMap((objective) => findOffer(records, request, objective)) : [];
  const [oldest] = offers.sort((a, b) => age(a) - age(b));
  if (oldest) return fails(4, checkLimits(records, request)) ?? oldest;
  const [code, reason] = explainEmptyQueue(records, request, objectives);
  return { check: 3, code, reason };
}
