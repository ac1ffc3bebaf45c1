// The life cycle of an idea: hypothesis, review, result, review, change set, outcome.
import { mean, sum } from '../../lib/statistics';
import { findAuthorization } from './dispatch';
import { listOutcomeReports } from './history';
import { getLeasedPackage } from './leases';
import {
  callForHypotheses,
  endPackage,
  enqueueLedgerTask,
  listOpenTasks,
  type ReviewSubject,
  revokeLeases,
} from './queue';
import { getUnarchivedObjective, requireMetricValues } from './settings';
import { LedgerError } from './shared/errors';
import type { LedgerAdminInput, LedgerAgentInput } from './shared/inputs';
import { findCurrentReport } from './shared/outcomes';
import { BUILT_IN_ACTORS, type LedgerRecord } from './shared/records';
import { type LedgerWriter, recordNotFound } from './store';

type Scope = Pick<ReviewSubject, 'project' | 'objective' | 'version'>;
type Verdict = Pick<LedgerRecord<'review'>, 'author' | 'package' | 'decision' | 'reason'>;

const pickScope = ({ project, objective, version }: Scope): Scope => ({ project, objective, version });
const isResult = (subject: ReviewSubject): subject is LedgerRecord<'result'> => 'trials' in subject;
const getSubject = (writes: LedgerWriter, id: string): ReviewSubject =>
  writes.getOneOf(['hypothesis', 'result'], id)[1];
const getLeasedSubjectId = (writes: LedgerWriter, { tasks }: LedgerRecord<'package'>): string | null =>
  writes.get('task', tasks[0] ?? '').subject;
const getGate = (writes: LedgerWriter, subject: ReviewSubject): string =>
  writes.get('project', subject.project)[isResult(subject) ? 'resultGate' : 'hypothesisGate'];

const REFUSED_AS = { reject: 'rejected', 'request-changes': 'changes-requested' } as const;

function recordReview(writes: LedgerWriter, subject: ReviewSubject, verdict: Verdict): LedgerRecord<'review'> {
  const review = writes.create('review', { ...pickScope(subject), subject: subject.id, ...verdict });
  const { decision } = verdict;
  if (decision !== 'approve') {
    writes.update(isResult(subject) ? 'result' : 'hypothesis', subject.id, { state: REFUSED_AS[decision] });
    if (decision === 'request-changes')
      enqueueLedgerTask(writes, isResult(subject) ? 'experimenter' : 'proposer', subject);
  } else if (isResult(subject)) {
    const accepted = writes.update('result', subject.id, { state: 'accepted', acceptedEvent: writes.event });
    enqueueLedgerTask(writes, 'integrator', accepted);
  } else enqueueLedgerTask(writes, 'experimenter', writes.update('hypothesis', subject.id, { state: 'approved' }));
  return review;
}

function queueReviewOrApprove(writes: LedgerWriter, subject: ReviewSubject): void {
  if (getGate(writes, subject) === 'required') return enqueueLedgerTask(writes, 'reviewer', subject);
  const reason = `The ${isResult(subject) ? 'result' : 'hypothesis'} gate was off, so nobody reviewed it.`;
  recordReview(writes, subject, { author: BUILT_IN_ACTORS.ledger, package: null, decision: 'approve', reason });
}

function addHypothesis(
  writes: LedgerWriter,
  scope: Scope,
  idea: Pick<LedgerRecord<'hypothesis'>, 'title' | 'rationale' | 'package' | 'revises'>,
): LedgerRecord<'hypothesis'> {
  const fresh = { author: writes.actor, state: 'proposed', hold: null, answeredBy: null } as const;
  const hypothesis = writes.create('hypothesis', { ...pickScope(scope), ...fresh, ...idea });
  if (idea.revises) writes.update('hypothesis', idea.revises, { answeredBy: hypothesis.id });
  queueReviewOrApprove(writes, hypothesis);
  return writes.get('hypothesis', hypothesis.id);
}

export function proposeHypothesis(
  writes: LedgerWriter,
  { title, rationale, ...input }: LedgerAgentInput<'propose'>,
): LedgerRecord<'hypothesis'> {
  const pkg = getLeasedPackage(writes, input, 'proposer');
  const revises = getLeasedSubjectId(writes, pkg);
  const hypothesis = addHypothesis(writes, pkg, { title, rationale, package: pkg.id, revises });
  endPackage(writes, pkg, { state: 'completed', produced: hypothesis.id });
  if (revises === null) callForHypotheses(writes, pkg.project, pkg.objective);
  return hypothesis;
}

export function proposeAsAdministrator(
  writes: LedgerWriter,
  { objective, ...idea }: LedgerAdminInput<'propose'>,
): LedgerRecord<'hypothesis'> {
  const scope = { ...getUnarchivedObjective(writes, objective), objective };
  return addHypothesis(writes, scope, { ...idea, package: null, revises: null });
}

/** The mean, which stays finite even if the sum overflows. */
function safeMean(values: number[]): number {
  const plain = mean(values);
  const scaled = Number.isFinite(plain) ? plain : sum(values.map((value) => value / values.length));
  return Math.min(Math.max(scaled, Math.min(...values)), Math.max(...values));
}

export function submitResult(
  writes: LedgerWriter,
  { summary, trials, failure, evidence, ...input }: LedgerAgentInput<'submit'>,
): LedgerRecord<'result'> {
  const pkg = getLeasedPackage(writes, input, 'experimenter');
  if ((failure === undefined) === (trials.length === 0)) {
    throw new LedgerError('bad-input', 'A result has either `trials` or a `failure`.');
  }
  requireMetricValues(
    writes.getVersion(pkg),
    trials.flatMap(({ candidate, baseline }) => [candidate, baseline]),
  );
  const subject = getSubject(writes, getLeasedSubjectId(writes, pkg) ?? '');
  const result = writes.create('result', {
    ...pickScope(pkg),
    author: writes.actor,
    package: pkg.id,
    hypothesis: isResult(subject) ? subject.hypothesis : subject.id,
    state: failure === undefined ? 'submitted' : 'failed',
    summary,
    failure: failure ?? null,
    value: failure === undefined ? safeMean(trials.map(({ candidate }) => candidate)) : null,
    trials: trials.map(({ candidate, baseline = null, conditions, setup = null, time = writes.now }) => ({
      ...{ candidate, baseline, conditions, setup },
      time: new Date(time).toISOString(),
    })),
    evidence,
    hold: null,
    revises: isResult(subject) ? subject.id : null,
    answeredBy: null,
    acceptedEvent: null,
    changeSet: null,
  });
  if (result.revises) writes.update('result', result.revises, { answeredBy: result.id });
  writes.update('hypothesis', result.hypothesis, { state: 'tested' });
  endPackage(writes, pkg, { state: 'completed', produced: result.id });
  if (failure === undefined) queueReviewOrApprove(writes, result);
  return writes.get('result', result.id);
}

export function reviewAsAgent(
  writes: LedgerWriter,
  { subject, decision, reason, ...input }: LedgerAgentInput<'review'>,
): LedgerRecord<'review'> {
  const own = (kind: 'hypothesis' | 'result'): boolean => writes.find(kind, subject)?.author === writes.actor;
  if (own('hypothesis') || own('result')) throw new LedgerError('self-review', `${subject} is this agent’s own work.`);
  const pkg = getLeasedPackage(writes, input, 'reviewer');
  const leased = getLeasedSubjectId(writes, pkg);
  if (leased !== subject) throw new LedgerError('bad-input', `${pkg.id} is for a review of ${leased}.`);
  const verdict = { author: writes.actor, package: pkg.id, decision, reason };
  const made = recordReview(writes, getSubject(writes, subject), verdict);
  endPackage(writes, pkg, { state: 'completed', produced: made.id });
  return made;
}

export function reviewAsAdministrator(
  writes: LedgerWriter,
  { decision, reason, ...input }: LedgerAdminInput<'review'>,
): LedgerRecord<'review'> {
  const subject = getSubject(writes, input.subject);
  getUnarchivedObjective(writes, subject.objective);
  if (subject.state !== 'proposed' && subject.state !== 'submitted') {
    throw new LedgerError('already-reviewed', `${subject.id} is ${subject.state}, and waits for no review.`);
  }
  // Self-review is allowed once the gate is off, or what was already waiting could wait for ever.
  if (subject.author === writes.actor && getGate(writes, subject) === 'required') {
    throw new LedgerError('self-review', `${subject.id} is the administrator’s own, and its gate is required.`);
  }
  writes.about.target = subject.id;
  for (const task of listOpenTasks(writes, subject.id)) {
    revokeLeases(writes, { 'id = ?': task.package }, 'The administrator reviewed it first.');
    writes.update('task', task.id, { state: 'done' });
  }
  return recordReview(writes, subject, { author: writes.actor, package: null, decision, reason });
}

export function integrateResults(
  writes: LedgerWriter,
  { reference, summary, ...input }: LedgerAgentInput<'integrate'>,
): LedgerRecord<'change-set'> {
  const pkg = getLeasedPackage(writes, input, 'integrator');
  const tasks = new Map(pkg.tasks.map((id) => [writes.get('task', id).subject, id]));
  const results = [...new Set(input.results)];
  const done = results.map((id) => {
    const task = tasks.get(id);
    if (!task) throw new LedgerError('bad-input', `${id} is not among the accepted results of ${pkg.id}.`);
    const { hold } = writes.get('result', id);
    if (hold !== null) throw new LedgerError('on-hold', `${id} is on hold: ${hold}`);
    return task;
  });
  const changeSet = writes.create('change-set', {
    ...pickScope(pkg),
    ...{ author: writes.actor, package: pkg.id, results, reference, summary, outcome: null },
  });
  for (const id of results) writes.update('result', id, { changeSet: changeSet.id });
  endPackage(writes, pkg, { state: 'completed', produced: changeSet.id, done });
  return changeSet;
}

/** Needs no lease, since the target project decides long after the lease has ended. */
export function reportOutcome(
  writes: LedgerWriter,
  { outcome, reason, corrects, ...input }: LedgerAdminInput<'report'>,
): LedgerRecord<'outcome'> {
  const { id, project, author } = writes.get('change-set', input.changeSet);
  if (writes.actor !== BUILT_IN_ACTORS.administrator) {
    const roles = findAuthorization(writes, writes.actor, project)?.roles;
    if (!roles && author !== writes.actor) throw recordNotFound('change set', id);
    if (author !== writes.actor) throw new LedgerError('not-integrator');
    if (!roles?.includes('integrator'))
      throw new LedgerError('not-authorized', 'The agent is no longer an integrator of that project.');
  }
  if (corrects !== undefined && writes.find('outcome', corrects)?.changeSet !== id)
    throw recordNotFound('report', `${corrects} on ${id}`);
  const report = writes.create('outcome', {
    project,
    author: writes.actor,
    changeSet: id,
    outcome,
    reason,
    corrects: corrects ?? null,
  });
  writes.update('change-set', id, { outcome: findCurrentReport(listOutcomeReports(writes, id))?.outcome });
  return report;
}
