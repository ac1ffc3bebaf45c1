// Runs the item checks on proposals, before the author accepts them.
import type { Progress } from '../../../lib/progress';
import type { Task } from '../../tasks/task';
import { checkItems } from '../check/check-task';
import { createTaskCheckContext } from '../check/context';
import type { ProposedItem } from '../shared/drafts';

/** Tells the author now what `check` would say of each item once it is accepted. */
export async function flagProposals(
  task: Task,
  drafts: ProposedItem['item'][],
  progress: Progress,
): Promise<ProposedItem[]> {
  const items = drafts.map((item, at) => ({ id: `#${at}#`, ...item }));
  const problems = await checkItems({ ...createTaskCheckContext(task), items }, progress);
  return drafts.map((item, at) => ({
    item,
    flags: problems
      .filter((problem) => problem.item === `#${at}#`)
      .map(({ message }) => message.replace(/^Item #\d+#/, 'This item').replace(/item #\d+#/, 'this item')),
  }));
}
