// Grades a delivery against a rubric's items. It takes folders and returns verdicts, and knows nothing of the library.
import { setImmediate as pause } from 'node:timers/promises';
import { errorMessage } from '../../lib/errors';
import { NO_PROGRESS } from '../../lib/progress';
import type { JudgingEstimate } from '../../platform/llm/shared/settings';
import { checkCommand } from './checks/command';
import { checkChange, checkPresence } from './checks/paths';
import { checkTests } from './checks/tests';
import { checkText } from './checks/text';
import { checkValue } from './checks/value';
import type { Delivery, GradingContext } from './context';
import { CommandRunner } from './execution/runner';
import { ungraded } from './finding';
import { type JudgeCheck, LlmJudge } from './judge/judge';
import { PathSelector } from './select';
import type { Check, Item } from './shared/rubric';
import { type Finding, type GradedItem, NOT_JUDGED } from './shared/verdict';

function listJudgeChecks(items: Item[]): JudgeCheck[] {
  return items.flatMap((item) =>
    [item.when, item.check].flatMap((check) => (check?.kind === 'judge' ? { item, check } : [])),
  );
}

export const isJudged = (item: Item): boolean => listJudgeChecks([item]).length > 0;

export function estimateJudging(
  items: Item[],
  delivery: Delivery,
  { panel = { models: [], votes: 0 }, progress = NO_PROGRESS, ...task }: Omit<GradingContext, 'checks' | 'sandbox'>,
): Promise<JudgingEstimate> {
  return new LlmJudge(panel, task, delivery, progress.signal).estimate(listJudgeChecks(items));
}

/** Gives every item a verdict, in order. Rejects only when it is cancelled. */
export async function gradeItems(items: Item[], delivery: Delivery, context: GradingContext): Promise<GradedItem[]> {
  const progress = context.progress ?? NO_PROGRESS;
  const selector = new PathSelector(context.workspace, delivery.files);
  const input = { delivery, task: context, selector, signal: progress.signal };
  const runner = new CommandRunner(context, progress.signal);
  runner.spare = delivery.spare;
  const judge = context.panel && new LlmJudge(context.panel, context, delivery.masked ?? delivery, progress.signal);

  // `Check` (shared/rubric.ts) says how to add a kind. A check that cannot tell, or that throws, gives `ungraded`.
  const runCheck = (check: Check, item: Item): Finding | Promise<Finding> => {
    switch (check.kind) {
      case 'exists':
      case 'absent':
        return checkPresence(check.kind, check.path, selector);
      case 'unchanged':
      case 'changed':
        return checkChange(check.kind, check.path, selector);
      case 'contains':
      case 'lacks':
        return checkText(check, input);
      case 'value':
        return checkValue(check, selector);
      case 'command':
        return checkCommand(check, delivery.files, runner, check === item.when);
      case 'tests':
        return checkTests(check, input);
      case 'judge':
        return judge?.decide({ item, check }) ?? ungraded(NOT_JUDGED);
      case 'person':
        return ungraded('A person has to decide this item.');
    }
  };

  const tryCheck = async (check: Check, item: Item): Promise<Finding> => {
    try {
      return await runCheck(check, item);
    } catch (error) {
      progress.signal.throwIfAborted();
      return ungraded(`The check could not be completed: ${errorMessage(error)}`);
    }
  };

  /** The item's finding if its `when` does not pass. Votes on a condition are not votes on the item, so they go. */
  const checkCondition = async (item: Item): Promise<Finding | undefined> => {
    if (!item.when) return undefined;
    const { votes, ...condition } = await tryCheck(item.when, item);
    if (condition.verdict === 'pass') return undefined;
    return condition.verdict === 'fail'
      ? { ...condition, verdict: 'not-applicable', evidence: `Its condition does not hold. ${condition.evidence}` }
      : { ...condition, evidence: `Its condition could not be decided. ${condition.evidence}` };
  };

  const gradeItem = async (item: Item, unmet: Finding | undefined): Promise<GradedItem> => {
    const { id, text, source, dimension } = item;
    const finding = unmet ?? (await tryCheck(item.check, item));
    const decider = unmet ? item.when?.kind : item.check.kind;
    const reviewable = decider === 'judge' || decider === 'person' ? { reviewable: true as const } : {};
    return { id, text, source, dimension, ...finding, evidence: finding.evidence.toWellFormed(), ...reviewable };
  };

  try {
    const graded: Promise<GradedItem>[] = [];
    let done = 0;
    for (const item of items) {
      progress.report(`Checking ${item.id}`, done / items.length);
      await pause();
      progress.signal.throwIfAborted();
      const grading = gradeItem(item, await checkCondition(item)).finally(() => done++);
      graded.push(grading);
      // The judge runs in the background during the other checks. If it is cancelled, the loop below rethrows that.
      if (item.check.kind === 'judge') grading.catch(() => undefined);
      else await grading;
    }
    for (const [index, item] of items.entries()) {
      if (judge && item.check.kind === 'judge') progress.report(`Judging ${item.id}`, done / items.length);
      await graded[index];
    }
    return await Promise.all(graded);
  } finally {
    runner.close();
  }
}
