// Hidden test files that a model wrote. Their paths are untrusted.
import { badInput } from '../../../lib/errors';
import { foldersAbove, isWorkspacePath } from '../../../lib/paths';
import { oneLine } from '../../../lib/words';
import { isSameEntry, toFileEntry, toFolder } from '../../../platform/folders/folder';
import { type Task, taskPart } from '../../tasks/task';

export interface HiddenTest {
  path: string;
  text: string;
}

/** Signs that some system reads as a drive, a home folder or a separator, or that do not show on a screen. */
const UNPORTABLE = /^~|[\\:\p{C}]|[^/]{200}/u;

const foldCase = (path: string): string => path.normalize().toLowerCase();

/** Why the task cannot take the file, if it cannot. It never replaces one of the author's. */
export function findTestProblem(task: Task, { path, text }: HiddenTest): string | undefined {
  const name = `The hidden test ${JSON.stringify(oneLine(path))}`;
  if (!isWorkspacePath(path) || UNPORTABLE.test(path)) return `${name} has no plain path inside the workspace.`;
  if (text.trim() === '') return `${name} is empty.`;
  const checks = taskPart(task, 'checks').entries;
  if (checks.has(path) && !isSameEntry(checks.get(path), toFileEntry(text)))
    return `${name} would replace a file of the task's checks.`;
  const folded = foldCase(path);
  const above = foldersAbove(folded);
  const clash = [...checks.keys(), ...taskPart(task, 'workspace').entries.keys()].find(
    (other) => other !== path && (above.includes(foldCase(other)) || `${foldCase(other)}/`.startsWith(`${folded}/`)),
  );
  return clash && `${name} cannot lie beside ${clash}.`;
}

export function addHiddenTest(task: Task, test: HiddenTest): void {
  const problem = findTestProblem(task, test);
  if (problem) throw badInput(problem);
  (task.parts.checks ??= toFolder()).entries.set(test.path, toFileEntry(test.text));
}
