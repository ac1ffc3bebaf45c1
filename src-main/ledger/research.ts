// The life cycle of an idea: hypothesis, review, result, review, change set, outcome.
import { ACTORS, type Stored } from '../model/ledger';
import { LedgerError } from '../model/ledger/errors';
import type { AdminInput, AgentInput } from '../model/ledger/inputs';
import { authorizationOf } from './dispatch';
import { livePackage } from './leases';
import { callForHypotheses, endPackage, enqueue, openTasksOn, type Subject, takeBack } from './queue';
import { missing, type Writes } from './records';
import { openObjective } from './settings';

type Scope = Pick<Subject, 'project' | 'objective' | 'version'>;
type Verdict = Pick<Stored<'review'>, 'author' | 'package' | 'decision' | 'reason'>;

const pickScope = ({ project, objective, version }: Scope): Scope => ({ project, objective, version });
const isResult = (subject: Subject): subject is Stored<'result'> => 'trials' in subject;
const getSubject = (writes: Writes, id: string): Subject => writes.oneOf(['hypothesis', 'result'], id)[1];
const getLeasedSubjectId = (writes: Writes, { tasks }: Stored<'package'>): string | null =>
  writes.get('task', tasks[0] ?? '').subject;
const getGate = (writes: Writes, subject: Subject): string =>
  writes.get('project', subject.project)[isResult(subject) ? 'resultGate' : 'hypothesisGate'];

const REFUSED_AS = { reject: 'rejected', 'request-changes': 'changes-requested' } as const;

function recordReview(writes: Writes, subject: Subject, verdict: Verdict): Stored<'review'> {
  const review = writes.create('review', { ...pickScope(subject), subject: subject.id, ...verdict });
  const { decision } = verdict;
  if (decision !== 'approve') {
    writes.update(isResult(subject) ? 'result' : 'hypothesis', subject.id, { state: REFUSED_AS[decision] });
    if (decision === 'request-changes') enqueue(writes, isResult(subject) ? 'experimenter' : 'proposer', subject);
  } else if (isResult(subject)) {
    const accepted = writes.update('result', subject.id, { state: 'accepted', acceptedEvent: writes.event });
    enqueue(writes, 'integrator', accepted);
  } else enqueue(writes, 'experimenter', writes.update('hypothesis', subject.id, { state: 'approved' }));
  return review;
}

function queueReviewOrApprove(writes: Writes, subject: Subject): void {
  if (getGate(writes, subject) === 'required') return enqueue(writes, 'reviewer', subject);
  const reason = `The ${isResult(subject) ? 'result' : 'hypothesis'} gate was off, so nobody reviewed it.`;
  recordReview(writes, subject, { author: ACTORS.ledger, package: null, decision: 'approve', reason });
}

function addHypothesis(
  writes: Writes,
  scope: Scope,
  idea: Pick<Stored<'hypothesis'>, 'title' | 'rationale' | 'package' | 'revises'>,
): Stored<'hypothesis'> {
  const fresh = { author: writes.actor, state: 'proposed', hold: null, answeredBy: null } as const;
  const hypothesis = writes.create('hypothesis', { ...pickScope(scope), ...fresh, ...idea });
  if (idea.revises) writes.update('hypothesis', idea.revises, { answeredBy: hypothesis.id });
  queueReviewOrApprove(writes, hypothesis);
  return writes.get('hypothesis', hypothesis.id);
}

export function propose(writes: Writes, { title, rationale, ...input }: AgentInput<'propose'>): Stored<'hypothesis'> {
  const pkg = livePackage(writes, input, 'proposer');
  const revises = getLeasedSubjectId(writes, pkg);
  const hypothesis = addHypothesis(writes, pkg, { title, rationale, package: pkg.id, revises });
  endPackage(writes, pkg, { state: 'completed', produced: hypothesis.id });
  if (revises === null) callForHypotheses(writes, pkg.project, pkg.objective);
  return hypothesis;
}

export function proposeAsAdministrator(
  writes: Writes,
  { objective, ...idea }: AdminInput<'propose'>,
): Stored<'hypothesis'> {
  const scope = { ...openObjective(writes, objective), objective };
  return addHypothesis(writes, scope, { ...idea, package: null, revises: null });
}

/** The mean, which stays finite even if the sum overflows. */
function safeMean(values: number[]): number {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  const scaled = Number.isFinite(mean) ? mean : values.reduce((sum, value) => sum + value / values.length, 0);
  return Math.min(Math.max(scaled, Math.min(...values)), Math.max(...values));
}

export function submit(
  writes: Writes,
  { summary, trials, failure, evidence, ...input }: AgentInput<'submit'>,
): Stored<'result'> {
  const pkg = livePackage(writes, input, 'experimenter');
  if ((failure === undefined) === (trials.length === 0)) {
    throw new LedgerError('bad-input', 'A result has either `trials` or a `failure`.');
  }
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

export function review(
  writes: Writes,
  { subject, decision, reason, ...input }: AgentInput<'review'>,
): Stored<'review'> {
  const own = (kind: 'hypothesis' | 'result'): boolean => writes.find(kind, subject)?.author === writes.actor;
  if (own('hypothesis') || own('result')) throw new LedgerError('self-review', `${subject} is this agent’s own work.`);
  const pkg = livePackage(writes, input, 'reviewer');
  const leased = getLeasedSubjectId(writes, pkg);
  if (leased !== subject) throw new LedgerError('bad-input', `${pkg.id} is for a review of ${leased}.`);
  const verdict = { author: writes.actor, package: pkg.id, decision, reason };
  const made = recordReview(writes, getSubject(writes, subject), verdict);
  endPackage(writes, pkg, { state: 'completed', produced: made.id });
  return made;
}

export function reviewAsAdministrator(
  writes: Writes,
  { decision, reason, ...input }: AdminInput<'review'>,
): Stored<'review'> {
  const subject = getSubject(writes, input.subject);
  openObjective(writes, subject.objective);
  if (subject.state !== 'proposed' && subject.state !== 'submitted') {
    throw new LedgerError('already-reviewed', `${subject.id} is ${subject.state}, and waits for no review.`);
  }
  // Self-review is allowed once the gate is off, or what was already waiting could wait for ever.
  if (subject.author === writes.actor && getGate(writes, subject) === 'required') {
    throw new LedgerError('self-review', `${subject.id} is the administrator’s own, and its gate is required.`);
  }
  writes.about.target = subject.id;
  for (const task of openTasksOn(writes, subject.id)) {
    takeBack(writes, { 'id = ?': task.package }, 'The administrator reviewed it first.');
    writes.update('task', task.id, { state: 'done' });
  }
  return recordReview(writes, subject, { author: writes.actor, package: null, decision, reason });
}

export function integrate(
  writes: Writes,
  { reference, summary, ...input }: AgentInput<'integrate'>,
): Stored<'change-set'> {
  const pkg = livePackage(writes, input, 'integrator');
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
  writes: Writes,
  { outcome, reason, corrects, ...input }: AdminInput<'report'>,
): Stored<'outcome'> {
  const { id, project, author } = writes.get('change-set', input.changeSet);
  if (writes.actor !== ACTORS.administrator) {
    const roles = authorizationOf(writes, writes.actor, project)?.roles;
    if (!roles && author !== writes.actor) throw missing('change set', id);
    if (author !== writes.actor) throw new LedgerError('not-integrator');
    if (!roles?.includes('integrator'))
      throw new LedgerError('not-authorized', 'The agent is no longer an integrator of that project.');
  }
  if (corrects !== undefined && writes.find('outcome', corrects)?.changeSet !== id)
    throw missing('report', `${corrects} on ${id}`);
  const report = writes.create('outcome', {
    project,
    author: writes.actor,
    changeSet: id,
    outcome,
    reason,
    corrects: corrects ?? null,
  });
  writes.update('change-set', id, { outcome });
  return report;
}
