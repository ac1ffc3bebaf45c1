// Runs the item checks on proposals, before the author accepts them.
import type { Progress } from '../../../lib/progress';
import { listSome } from '../../../lib/words';
import { toFileEntry, toFolder } from '../../../platform/folders/folder';
import type { Check } from '../../grading/shared/rubric';
import { findWrittenTests } from '../../grading/test-runners/restore';
import { type Task, taskPart } from '../../tasks/task';
import { checkItems } from '../check/check-task';
import { createTaskCheckContext } from '../check/context';
import type { Advice, ProposedAdvice, ProposedItem } from '../shared/drafts';
import type { HiddenTest } from './hidden-tests';

function runsTest(check: Check, { path, text }: HiddenTest): boolean {
  if (check.kind === 'command') return check.run.includes(path);
  return (
    check.kind === 'tests' &&
    findWrittenTests(toFolder([[path, toFileEntry(text)]]), toFolder(), check).entries.size > 0
  );
}

function flagTest(task: Task, test: HiddenTest, checks: Check[]): string[] {
  const isRun = checks.some((check) => check.kind === 'tests' && runsTest(check, test));
  const isTaken = taskPart(task, 'workspace').entries.has(test.path);
  return [
    ...(isRun ? [] : ['No `tests` item covers this file, so it would not be run.']),
    ...(isTaken ? ['In grading, it takes the place of the workspace’s file of this name.'] : []),
  ];
}

/** Tells the author now what `check` would say of each item once it is accepted, and which items and tests go together. */
export async function flagProposals(
  task: Task,
  drafts: ProposedItem['item'][],
  advice: Advice[],
  progress: Progress,
): Promise<(ProposedItem | ProposedAdvice)[]> {
  const context = createTaskCheckContext(task);
  const items = drafts.map((item, at) => ({ id: `#${at}#`, ...item }));
  const problems = await checkItems({ ...context, items }, progress);
  const tests = advice.filter((entry) => entry.kind === 'test');
  const checks = [...context.items, ...drafts].map(({ check }) => check);
  const flagItem = (item: ProposedItem['item'], at: number): ProposedItem => {
    const flags = problems
      .filter((problem) => problem.item === `#${at}#`)
      .map(({ message }) => message.replace(/^Item #\d+#/, 'This item').replace(/item #\d+#/, 'this item'));
    const needed = tests.filter((test) => runsTest(item.check, test)).map(({ path }) => path);
    if (needed.length > 0) flags.push(`This item needs these hidden tests to be accepted too: ${listSome(needed)}.`);
    return { item, flags };
  };
  return [
    ...drafts.map(flagItem),
    ...advice.map((entry) => ({ advice: entry, flags: entry.kind === 'test' ? flagTest(task, entry, checks) : [] })),
  ];
}
