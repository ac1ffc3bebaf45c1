// A job identifies its tasks by a content hash, so it imports into any library that has them, whatever their ids.
import { comparePaths } from '../../../lib/paths';
import { sha256Hex } from '../../../platform/folders/folder';
import type { Library } from '../../../platform/library/library';
import { listTestsChecks } from '../../grading/shared/rubric';
import { requireRubric } from '../../grading/shared/rubric-text';
import { computeFingerprints } from '../../tasks/hand-edits';
import { renderInstruction } from '../../tasks/shared/instruction';
import { listTasks, listTaskVersions, loadTask } from '../../tasks/store';
import { type Task, taskPart } from '../../tasks/task';
import type { Arm } from '../shared/arms';
import type { TaskPin } from '../shared/suite';
import { DIGEST_LENGTH } from './contract';

export const trimmedSetupCommand = ({ text }: Task): string | undefined => text.setup?.command.trim() || undefined;

/** Hashes all that the agent sees and the grader uses. The reference counts only if it says which tests must pass. */
export function computeTaskDigest(task: Task, arm: Arm = 'shown'): string {
  const { items } = requireRubric(task.text.rubric);
  const reference = task.parts.reference && listTestsChecks(items).length > 0 ? (['reference'] as const) : [];
  const parts = (['workspace', 'attachments', 'checks', ...reference] as const).map((part) =>
    Object.entries(computeFingerprints(taskPart(task, part))).sort(([a], [b]) => comparePaths(a, b)),
  );
  const content = [renderInstruction(task.text), items, trimmedSetupCommand(task), parts];
  const dialogue = arm === 'history' ? [task.provenance.dialogue] : [];
  return sha256Hex([JSON.stringify([...content, ...dialogue])]).slice(0, DIGEST_LENGTH);
}

export type PinnedTask = Task & { version: number };

/** Searches the `preferred` versions, then all others from the newest down, and stops once every digest is found. */
export async function findTasksByDigest(
  library: Library,
  digests: Set<string>,
  preferred: TaskPin[],
): Promise<Map<string, PinnedTask>> {
  const all = listTasks(library).flatMap(({ id }) =>
    listTaskVersions(library, id)
      .map(({ version }) => ({ task: id, version }))
      .reverse(),
  );
  const found = new Map<string, PinnedTask>();
  for (const { task: id, version } of [...preferred, ...all]) {
    if (found.size === digests.size) break;
    const task = { ...(await loadTask(library, id, version)), version };
    for (const arm of task.provenance.dialogue ? (['shown', 'history'] as const) : (['shown'] as const)) {
      const digest = computeTaskDigest(task, arm);
      if (digests.has(digest) && !found.has(digest)) found.set(digest, task);
    }
  }
  return found;
}
