// What the administrator sets: projects, objectives, baselines and holds.
import { type Definition, ROLES, type Stored } from '../model/ledger';
import { LedgerError } from '../model/ledger/errors';
import type { AdminInput } from '../model/ledger/inputs';
import type { Library } from '../platform/library/library';
import { suiteNamed, suiteScore } from './links';
import { callForHypotheses, openTasksOn, takeBack } from './queue';
import { differences, kindOf, type Records, type Writes } from './records';

const DEFAULTS: Omit<Stored<'project'>, 'id' | 'created' | 'event' | 'name'> = {
  state: 'active',
  hold: null,
  context: '',
  roles: [...ROLES],
  hypothesisGate: 'required',
  resultGate: 'required',
  reviewInstructions: '',
  leaseMinutes: 30,
  maxLeases: null,
  maxPackages: null,
  maxOpenHypotheses: 5,
  intervals: {},
  scripted: false,
};

export function openProject(records: Records, given: string): Stored<'project'> {
  const project = records.get('project', given);
  if (project.state === 'archived') throw new LedgerError('closed', `The project ${project.name} is archived.`);
  return project;
}

export function openObjective(records: Records, id: string): Stored<'objective'> {
  const objective = records.get('objective', id);
  openProject(records, objective.project);
  if (objective.state === 'archived') throw new LedgerError('closed', `The objective ${objective.name} is archived.`);
  return objective;
}

/** A name can be given in place of an id, so it must not look like an id or like a built-in actor. */
export function requireFreeName(records: Records, kind: 'project' | 'agent', name: string): void {
  if ((kindOf(name) && /^[a-z]+-\d+$/.test(name)) || /^(administrator|ledger|anonymous)$/i.test(name)) {
    throw new LedgerError('name-taken', `${name} has a meaning of its own in the ledger.`);
  }
  if (records.find(kind, name))
    throw new LedgerError('name-taken', `There is ${kind === 'agent' ? 'an' : 'a'} ${kind} named ${name}.`);
}

export function addProject(
  writes: Writes,
  input: AdminInput<'addProject'> & { scripted?: boolean },
): Stored<'project'> {
  const { name, ...given } = input;
  requireFreeName(writes, 'project', name);
  return writes.create('project', { name, ...DEFAULTS, ...differences(DEFAULTS, given) });
}

export function editProject(writes: Writes, { project, ...changes }: AdminInput<'editProject'>): Stored<'project'> {
  const { id, name } = openProject(writes, project);
  if (changes.name !== undefined && changes.name !== name) requireFreeName(writes, 'project', changes.name);
  const edited = writes.update('project', id, changes);
  if (edited.state === 'archived') takeBack(writes, { 'project = ?': id }, 'The project was archived.');
  return edited;
}

export function limitAccount(writes: Writes, limits: AdminInput<'limitAccount'>): Stored<'account'> {
  const account = writes.first('account', 'TRUE');
  return account ? writes.update('account', account.id, limits) : writes.create('account', limits);
}

const SCORE_NAMES = { isr: 'ISR', csr: 'CSR', request: 'request score', context: 'context score' };

type DefinitionInput = Omit<AdminInput<'addObjective'>, 'project' | 'name'>;

function buildDefinition(library: Library, given: DefinitionInput, old?: Definition): Definition {
  const named =
    given.suite === undefined || given.suite === old?.suite
      ? (old?.suite ?? null)
      : given.suite && suiteNamed(library, given.suite);
  if (!named && given.score) throw new LedgerError('bad-input', 'A `score` needs a `suite`.');
  const score = named ? (given.score ?? old?.score ?? 'isr') : null;
  const implied = score !== null && score !== old?.score;
  const metric = given.metric ?? (implied ? `The suite’s ${SCORE_NAMES[score]}` : old?.metric);
  const direction = given.direction ?? (implied ? 'higher' : old?.direction);
  if (!metric || !direction)
    throw new LedgerError('bad-input', 'An objective needs a `metric` and a `direction`, or a `suite`.');
  if (score && direction !== 'higher') throw new LedgerError('bad-input', 'For a suite’s score, higher is better.');
  return {
    metric,
    unit: given.unit ?? (implied ? '' : (old?.unit ?? '')),
    direction,
    procedure: given.procedure ?? old?.procedure ?? '',
    constraints: given.constraints ?? old?.constraints ?? [],
    suite: named,
    score,
  };
}

export function addObjective(
  writes: Writes,
  { name, ...input }: AdminInput<'addObjective'>,
  library: Library,
): Stored<'objective'> {
  const project = openProject(writes, input.project).id;
  const definition = buildDefinition(library, input);
  const objective = writes.create('objective', { project, version: 1, name, state: 'active', hold: null });
  writes.create('version', { project, objective: objective.id, version: 1, ...definition });
  callForHypotheses(writes, project, objective.id);
  return objective;
}

/** Any change to the definition makes a new version, which starts with no baseline and no results. */
export function editObjective(
  writes: Writes,
  { name, state, ...input }: AdminInput<'editObjective'>,
  library: Library,
): Stored<'objective'> {
  const { id, project, version } = openObjective(writes, input.objective);
  const old = writes.versionOf({ objective: id, version });
  const definition = buildDefinition(library, input, old);
  const next = Object.keys(differences<Definition>(old, definition)).length > 0 ? version + 1 : version;
  const edited = writes.update('objective', id, { name, state, version: next });
  if (next > version) writes.create('version', { project, objective: id, version: next, ...definition });
  if (state === 'archived') takeBack(writes, { 'objective = ?': id }, 'The objective was archived.');
  return edited;
}

export function setBaseline(
  writes: Writes,
  { setup, note, ...input }: AdminInput<'setBaseline'>,
  library: Library,
): Stored<'baseline'> {
  const current = openObjective(writes, input.objective);
  const definition = writes.versionOf({ objective: current.id, version: input.version ?? current.version });
  const { project, objective, version } = definition;
  if ((setup === undefined) === (input.value === undefined))
    throw new LedgerError('bad-input', 'Give either a `value` or a `setup`.');
  if (setup === undefined)
    return writes.create('baseline', { project, objective, version, value: input.value ?? null, note });
  const scored = suiteScore(library, definition)(setup);
  if ('problem' in scored) throw new LedgerError('bad-input', scored.problem);
  const source = note || `The score of ${setup}.`;
  return writes.create('baseline', { project, objective, version, value: scored.value, note: source });
}

/** Sets a hold, or without a reason lifts it. A hold blocks new leases, and live ones continue. */
export function setHold(
  writes: Writes,
  { id, reason: hold = null }: { id: string; reason?: string | null },
): { id: string; hold: string | null } {
  const [kind, record] = writes.oneOf(['project', 'objective', 'hypothesis', 'result'], id);
  if (kind === 'project') openProject(writes, id);
  else openObjective(writes, kind === 'objective' ? id : record.objective);
  writes.update(kind, id, { hold });
  for (const task of openTasksOn(writes, id)) writes.update('task', task.id, { held: hold !== null });
  return { id, hold };
}
