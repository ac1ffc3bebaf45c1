import type { Library } from '../../platform/library/library';
import { moveToTrash } from '../../platform/library/trash';
import { requireSuiteIdle } from './queue-store';
import type { Suite } from './shared/suite';
import { unpinTask } from './suite-store';

/** Takes a task out of a suite. Its rollouts go to the trash, and its results stay. */
export function removeSuiteTask(library: Library, suite: Suite, task: string): void {
  requireSuiteIdle(library, suite);
  const title = `${suite.tasks.find((pin) => pin.task === task)?.title}, in ${suite.name}`;
  moveToTrash(library, { kind: 'suite task', id: `${suite.id}.${task}`, title }, () =>
    unpinTask(library, suite.id, task),
  );
}
