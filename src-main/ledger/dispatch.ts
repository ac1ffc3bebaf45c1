// Decides what a request for work gets. Leasing and "Why no work?" both ask here, so they cannot disagree.
import type { NoWork, Role, Stored } from '../model/ledger';
import { count } from '../model/words';
import { missing, type Records } from './records';
import { lockout } from './tokens';

/** An integrator chooses among this many results. Any other package holds one task. */
const INTEGRATED_AT_ONCE = 20;

export interface Wish {
  agent: Stored<'agent'>;
  project: Stored<'project'>;
  role: Role;
  objective?: string;
}

export interface Offer {
  objective: Stored<'objective'>;
  version: number;
  tasks: Stored<'task'>[];
}

type Miss = [code: NoWork['code'], reason: string] | undefined;

export function authorizationOf(records: Records, agent: string, project: string): Stored<'authorization'> | undefined {
  return records.first('authorization', `agent = ? AND project = ? AND state = 'active'`, agent, project);
}

function checkProject({ project, objective }: Wish, active: Stored<'objective'>[]): Miss {
  if (project.state !== 'active') return ['project-inactive', `The project is ${project.state}.`];
  if (active.length === 0)
    return ['no-objective', objective ? `${objective} is not active.` : 'The project has no active objective.'];
  return project.context === '' ? ['no-context', 'The project has no saved context.'] : undefined;
}

function checkAgent(records: Records, { agent, project, role }: Wish): Miss {
  const locked = lockout(agent, records.now);
  if (locked) return ['agent-inactive', locked.reason];
  const authorization = authorizationOf(records, agent.id, project.id);
  if (!authorization) return ['not-authorized', 'The agent is not authorized for the project.'];
  if (!authorization.roles.includes(role)) return ['role-not-assigned', `The agent does not have the role ${role}.`];
  return project.roles.includes(role) ? undefined : ['role-disabled', `The project has disabled the role ${role}.`];
}

function hasEnoughHypotheses(records: Records, project: Stored<'project'>, objective: string): boolean {
  const open = `objective = ? AND state IN ('proposed', 'approved', 'changes-requested') AND answeredBy IS NULL`;
  return records.count('hypothesis', open, objective) >= project.maxOpenHypotheses;
}

function offerOf(records: Records, { agent, project, role }: Wish, objective: Stored<'objective'>): Offer | [] {
  if (objective.hold !== null) return [];
  const onlyRevisions = role === 'proposer' && hasEnoughHypotheses(records, project, objective.id);
  const eligible = `objective = ? AND role = ? AND state = 'queued' AND NOT held AND author IS NOT ?`;
  const values = [objective.id, role, agent.id];
  const oldest = records.first(
    'task',
    `${eligible} ${onlyRevisions ? 'AND subject IS NOT NULL' : ''} ORDER BY seq`,
    ...values,
  );
  if (!oldest) return [];
  const version = oldest.version ?? objective.version;
  if (role !== 'integrator') return { objective, version, tasks: [oldest] };
  const tasks = records.all(
    'task',
    `${eligible} AND version = ? ORDER BY seq LIMIT ?`,
    ...values,
    version,
    INTEGRATED_AT_ONCE,
  );
  return { objective, version, tasks };
}

function explainEmptyQueue(
  records: Records,
  { project, role }: Wish,
  active: Stored<'objective'>[],
): NonNullable<Miss> {
  const held = [project, ...active].find(({ hold }) => hold !== null);
  if (held) return ['on-hold', `${held.name} is on hold: ${held.hold}`];
  const total = (kind: 'task' | 'hypothesis' | 'result', clauses: string, ...values: string[]): number =>
    active.reduce((sum, { id }) => sum + records.count(kind, `objective = ? AND ${clauses}`, id, ...values), 0);
  const tasks = (clauses: string): number => total('task', `role = ? AND ${clauses}`, role);

  const onHold = tasks(`state = 'queued' AND held`);
  if (onHold > 0) return ['on-hold', `The work for this role is on hold (${count(onHold, 'task')}).`];
  const gate = role === 'experimenter' ? 'hypothesis' : role === 'integrator' && 'result';
  const waiting = gate ? total(gate, `state IN ('proposed', 'submitted')`) : 0;
  if (waiting > 0) return ['gate-waiting', `The ${gate} gate has ${waiting} waiting for a review.`];
  if (tasks(`state = 'queued'`) > 0) {
    return role === 'proposer'
      ? [
          'enough-hypotheses',
          `Every free objective has its limit of ${count(project.maxOpenHypotheses, 'untested hypothesis', 'untested hypotheses')}.`,
        ]
      : ['own-work', 'Only the agent’s own work waits for a review.'];
  }
  if (tasks(`state = 'leased'`) > 0) return ['all-leased', 'All the work for this role is leased.'];
  return ['nothing-queued', `No earlier work has reached the stage of the ${role}.`];
}

function checkLimits(records: Records, { project, role }: Wish): Miss {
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
export function findWork(records: Records, wish: Wish): Offer | NoWork {
  const fails = (check: number, miss: Miss): NoWork | undefined => miss && { check, code: miss[0], reason: miss[1] };
  const objectives = records
    .all('objective', 'project = ?', wish.project.id)
    .filter(({ id }) => id === (wish.objective ?? id));
  if (wish.objective && objectives.length === 0) throw missing('objective', `${wish.objective} in ${wish.project.id}`);
  const active = objectives.filter(({ state }) => state === 'active');
  const early = fails(1, checkProject(wish, active)) ?? fails(2, checkAgent(records, wish));
  if (early) return early;

  const age = ({ tasks }: Offer): number => tasks[0]?.event ?? 0;
  const offers = wish.project.hold === null ? active.flatMap((objective) => offerOf(records, wish, objective)) : [];
  const [oldest] = offers.sort((a, b) => age(a) - age(b));
  if (oldest) return fails(4, checkLimits(records, wish)) ?? oldest;
  const [code, reason] = explainEmptyQueue(records, wish, active);
  return { check: 3, code, reason };
}
