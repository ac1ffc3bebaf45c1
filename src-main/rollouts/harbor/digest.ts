// A job identifies its tasks by a content hash, so it imports into any library that has them, whatever their ids.
import { renderInstruction } from '../../model/instruction';
import { comparePaths } from '../../model/paths';
import { testsChecksOf } from '../../model/rubric';
import { readRubric } from '../../model/rubric-text';
import type { TaskPin } from '../../model/suite';
import { sha256Of } from '../../platform/folder';
import type { Library } from '../../platform/library/library';
import { fingerprintsOf } from '../../tasks/hand-edits';
import { listTasks, loadTask, taskVersions } from '../../tasks/store';
import { partOf, type Task } from '../../tasks/task';
import { DIGEST_LENGTH } from './contract';

export const setupCommandOf = ({ text }: Task): string | undefined => text.setup?.command.trim() || undefined;

/** Hashes all that the agent sees and the grader uses. The reference counts only if it says which tests must pass. */
export function taskDigest(task: Task): string {
  const { items } = readRubric(task.text.rubric);
  const reference = task.parts.reference && testsChecksOf(items).length > 0 ? (['reference'] as const) : [];
  const parts = (['workspace', 'attachments', 'checks', ...reference] as const).map((part) =>
    Object.entries(fingerprintsOf(partOf(task, part))).sort(([a], [b]) => comparePaths(a, b)),
  );
  const content = [renderInstruction(task.text), items, setupCommandOf(task), parts];
  return sha256Of([JSON.stringify(content)]).slice(0, DIGEST_LENGTH);
}

export type PinnedTask = Task & { version: number };

/** Searches the `preferred` versions, then all others from the newest down, and stops once every digest is found. */
export async function tasksWithDigests(
  library: Library,
  digests: Set<string>,
  preferred: TaskPin[],
): Promise<Map<string, PinnedTask>> {
  const all = listTasks(library).flatMap(({ id }) =>
    taskVersions(library, id)
      .map(({ version }) => ({ task: id, version }))
      .reverse(),
  );
  const found = new Map<string, PinnedTask>();
  for (const { task: id, version } of [...preferred, ...all]) {
    if (found.size === digests.size) break;
    const task = { ...(await loadTask(library, id, version)), version };
    const digest = taskDigest(task);
    if (digests.has(digest) && !found.has(digest)) found.set(digest, task);
  }
  return found;
}
