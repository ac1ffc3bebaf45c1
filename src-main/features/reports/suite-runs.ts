// Loads a suite's rollouts from the library, as the input of a report.
import { count } from '../../lib/words';
import type { Library } from '../../platform/library/library';
import { isControl } from '../agents/shared/setup';
import { listRollouts } from '../rollouts/store';
import { getSuite } from '../rollouts/suite-store';
import { readTaskStages } from '../tasks/store';
import type { RunSet } from './runs';

/** Human decisions are applied to the verdicts. `suite` is an id or a name. */
export function loadSuiteRuns(library: Library, suite: string): RunSet {
  const { id, name, tasks, setups } = getSuite(library, suite);
  const runs = listRollouts(library, id);
  const unsandboxed = runs.filter(({ sandboxed }) => sandboxed === false).length;
  return {
    title: name,
    suite: id,
    tasks: tasks.map(({ task, title, version }) => ({
      id: task,
      title,
      version,
      stages: readTaskStages(library, task, version),
    })),
    controls: setups.filter(isControl).map((setup) => setup.name),
    runs,
    warnings:
      unsandboxed > 0 ? [`${count(unsandboxed, 'run')} had no sandbox, and so could have seen the answers.`] : [],
  };
}
