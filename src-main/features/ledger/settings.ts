// What the administrator sets: projects, objectives, baselines and holds.
import { omitUndefined } from '../../lib/collections';
import { requireUnchanged } from '../../lib/precondition';
import type { Library } from '../../platform/library/library';
import { createSuiteScorer, resolveSuiteId } from './links';
import { findBaseline } from './progress';
import { callForHypotheses, listOpenTasks, revokeLeases } from './queue';
import { LedgerError } from './shared/errors';
import type { LedgerAdminInput } from './shared/inputs';
import { isMetricValue, LEDGER_ROLES, type LedgerRecord, type ObjectiveDefinition } from './shared/records';
import { changedFields, kindFromLedgerId, type LedgerReader, type LedgerWriter } from './store';

const DEFAULTS: Omit<LedgerRecord<'project'>, 'id' | 'created' | 'event' | 'name'> = {
  state: 'active',
  hold: null,
  context: '',
  roles: [...LEDGER_ROLES],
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

export function getUnarchivedProject(records: LedgerReader, given: string): LedgerRecord<'project'> {
  const project = records.get('project', given);
  if (project.state === 'archived') throw new LedgerError('closed', `The project ${project.name} is archived.`);
  return project;
}

export function getUnarchivedObjective(records: LedgerReader, id: string): LedgerRecord<'objective'> {
  const objective = records.get('objective', id);
  getUnarchivedProject(records, objective.project);
  if (objective.state === 'archived') throw new LedgerError('closed', `The objective ${objective.name} is archived.`);
  return objective;
}

/** A name can be given in place of an id, so it must not look like an id or like a built-in actor. */
export function requireFreeLedgerName(records: LedgerReader, kind: 'project' | 'agent', name: string): void {
  if ((kindFromLedgerId(name) && /^[a-z]+-\d+$/.test(name)) || /^(administrator|ledger|anonymous)$/i.test(name)) {
    throw new LedgerError('name-taken', `${name} has a meaning of its own in the ledger.`);
  }
  if (records.find(kind, name))
    throw new LedgerError('name-taken', `There is ${kind === 'agent' ? 'an' : 'a'} ${kind} named ${name}.`);
}

export function addLedgerProject(
  writes: LedgerWriter,
  input: LedgerAdminInput<'addProject'> & { scripted?: boolean },
): LedgerRecord<'project'> {
  const { name, ...given } = input;
  requireFreeLedgerName(writes, 'project', name);
  return writes.create('project', { name, ...DEFAULTS, ...changedFields(DEFAULTS, given) });
}

export function editLedgerProject(
  writes: LedgerWriter,
  { project, base, ...changes }: LedgerAdminInput<'editProject'>,
): LedgerRecord<'project'> {
  const saved = getUnarchivedProject(writes, project);
  const { id, name } = saved;
  requireUnchanged(base, saved, Object.keys(omitUndefined(changes)));
  if (changes.name !== undefined && changes.name !== name) requireFreeLedgerName(writes, 'project', changes.name);
  const edited = writes.update('project', id, changes);
  if (edited.state === 'archived') revokeLeases(writes, { 'project = ?': id }, 'The project was archived.');
  return edited;
}

export function limitAccount(
  writes: LedgerWriter,
  { base, ...limits }: LedgerAdminInput<'limitAccount'>,
): LedgerRecord<'account'> {
  const account = writes.first('account', 'TRUE');
  requireUnchanged(base, account, ['maxLeases']);
  return account ? writes.update('account', account.id, limits) : writes.create('account', limits);
}

const SCORE_NAMES = { isr: 'ISR', csr: 'CSR', request: 'request score', context: 'context score' };

type DefinitionInput = Omit<LedgerAdminInput<'addObjective'>, 'project' | 'name'>;

function buildDefinition(library: Library, given: DefinitionInput, old?: ObjectiveDefinition): ObjectiveDefinition {
  const named =
    given.suite === undefined || given.suite === old?.suite
      ? (old?.suite ?? null)
      : given.suite && resolveSuiteId(library, given.suite);
  if (!named && given.score) throw new LedgerError('bad-input', 'A `score` needs a `suite`.');
  const score = named ? (given.score ?? old?.score ?? 'isr') : null;
  const implied = score !== null && score !== old?.score;
  const metric = given.metric ?? (implied ? `The suite’s ${SCORE_NAMES[score]}` : old?.metric);
  const direction = given.direction ?? (implied ? 'higher' : old?.direction);
  if (!metric || !direction)
    throw new LedgerError('bad-input', 'An objective needs a `metric` and a `direction`, or a `suite`.');
  if (score && direction !== 'higher') throw new LedgerError('bad-input', 'For a suite’s score, higher is better.');
  if (score && /%|percent/i.test(given.unit ?? ''))
    throw new LedgerError('bad-input', 'A suite’s score is a fraction from 0 to 1, and not in percent.');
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
  writes: LedgerWriter,
  { name, ...input }: LedgerAdminInput<'addObjective'>,
  library: Library,
): LedgerRecord<'objective'> {
  const project = getUnarchivedProject(writes, input.project).id;
  const definition = buildDefinition(library, input);
  const objective = writes.create('objective', { project, version: 1, name, state: 'active', hold: null });
  writes.create('version', { project, objective: objective.id, version: 1, ...definition });
  callForHypotheses(writes, project, objective.id);
  return objective;
}

/** Any change to the definition makes a new version, which starts with no baseline and no results. */
export function editObjective(
  writes: LedgerWriter,
  { name, state, base, ...input }: LedgerAdminInput<'editObjective'>,
  library: Library,
): LedgerRecord<'objective'> {
  const saved = getUnarchivedObjective(writes, input.objective);
  const { id, project, version } = saved;
  requireUnchanged(base, saved, ['name', 'version']);
  const old = writes.getVersion({ objective: id, version });
  const definition = buildDefinition(library, input, old);
  const next = Object.keys(changedFields<ObjectiveDefinition>(old, definition)).length > 0 ? version + 1 : version;
  const edited = writes.update('objective', id, { name, state, version: next });
  if (next > version) writes.create('version', { project, objective: id, version: next, ...definition });
  if (state === 'archived') revokeLeases(writes, { 'objective = ?': id }, 'The objective was archived.');
  return edited;
}

export function requireMetricValues(definition: ObjectiveDefinition, values: (number | null | undefined)[]): void {
  const stray = values.find((value) => !isMetricValue(definition, value ?? 0));
  if (typeof stray !== 'number') return;
  const hint = stray > 1 && stray <= 100 ? ` For ${stray}%, give ${Number((stray / 100).toPrecision(12))}.` : '';
  throw new LedgerError('bad-input', `A suite’s score is a fraction from 0 to 1, which ${stray} is not.${hint}`);
}

export function setBaseline(
  writes: LedgerWriter,
  { setup, note, base, ...input }: LedgerAdminInput<'setBaseline'>,
  library: Library,
): LedgerRecord<'baseline'> {
  const current = getUnarchivedObjective(writes, input.objective);
  const definition = writes.getVersion({ objective: current.id, version: input.version ?? current.version });
  const { project, objective, version } = definition;
  if ((setup === undefined) === (input.value === undefined))
    throw new LedgerError('bad-input', 'Give either a `value` or a `setup`.');
  requireMetricValues(definition, [input.value]);
  const saved = findBaseline(writes, definition);
  requireUnchanged(base, { baseline: saved?.value, baselineNote: saved?.note ?? '' }, ['baseline', 'baselineNote']);
  if (setup === undefined)
    return writes.create('baseline', { project, objective, version, value: input.value ?? null, note });
  const scored = createSuiteScorer(library, definition)(setup);
  if ('problem' in scored) throw new LedgerError('bad-input', scored.problem);
  const source = note || `The score of ${setup}.`;
  return writes.create('baseline', { project, objective, version, value: scored.value, note: source });
}

/** Sets a hold, or without a reason lifts it. A hold blocks new leases, and live ones continue. */
export function setHold(
  writes: LedgerWriter,
  { id, reason: hold = null }: { id: string; reason?: string | null },
): { id: string; hold: string | null } {
  const [kind, record] = writes.getOneOf(['project', 'objective', 'hypothesis', 'result'], id);
  if (kind === 'project') getUnarchivedProject(writes, id);
  else getUnarchivedObjective(writes, kind === 'objective' ? id : record.objective);
  writes.update(kind, id, { hold });
  for (const task of listOpenTasks(writes, id)) writes.update('task', task.id, { held: hold !== null });
  return { id, hold };
}
