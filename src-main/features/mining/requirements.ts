// Completes a mined task's instruction, and rejects one that a stranger could not act on or that gives the work away.
import { createTaskCheckContext } from '../authoring/check/context';
import { findGivenSolution, findUnclearRequest } from '../authoring/check/standalone';
import type { Task } from '../tasks/task';
import { readBrief } from './fairness/given';
import { listUntoldBehaviour } from './fairness/told';
import type { HiddenTests } from './hidden-tests';
import { UnitRejected } from './shared/rejections';

export function addRequirements({ text }: Pick<Task, 'text'>, ...sections: (string | false)[]): void {
  text.requirements = [text.requirements, ...sections].filter(Boolean).join('\n\n');
}

/** A plan that spells the solution out is left unsaid. */
export function statePlan(task: Task, plan: string): void {
  const withPlan = { ...task, text: { ...task.text } };
  addRequirements(withPlan, plan);
  if (plan && findGivenSolution(createTaskCheckContext(withPlan)).length === 0) task.text = withPlan.text;
}

export function requireStandalone(task: Task): void {
  const context = createTaskCheckContext(task);
  const [unclear] = findUnclearRequest(context);
  if (unclear) throw new UnitRejected('unclear', unclear.message);
  const [given] = findGivenSolution(context);
  if (given) throw new UnitRejected('solution-given', given.message);
}

/** Tells the agent what the tests need of it. Of a reported fault it says nothing, since that is for the agent to find. */
export function stateTestNeeds(task: Task, hidden: HiddenTests, contractTests: string[]): void {
  // A quoted reply often reports earlier work on the same things, and so has a test's words without asking for it.
  const told = `${readBrief({ ...task, text: { ...task.text, inReplyTo: '' } })}\n${hidden.interface}`;
  const untold = hidden.hidesDiagnosis ? [] : listUntoldBehaviour(contractTests, hidden.cases, told);
  addRequirements(
    task,
    hidden.interface && `Provide this interface.\n\n${hidden.interface}`,
    untold.length > 0 && `Cover these cases:\n\n${untold.map((line) => `- ${line}`).join('\n')}`,
    'Keep the other names and signatures that the existing tests use.',
  );
}
