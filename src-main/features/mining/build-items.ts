// The rubric of a mined task, from its hidden tests and the rules that were in force. Every step runs code.
import { count } from '../../lib/words';
import { type Folder, toFolder } from '../../platform/folders/folder';
import type { TestPlan } from '../environments/shared/recipe';
import type { Item } from '../grading/shared/rubric';
import type { MiningRecord } from '../tasks/shared/mined';
import { taskPart } from '../tasks/task';
import { tryNearMisses } from './checks/near-misses';
import { sortTests } from './checks/sort-tests';
import type { TestBench } from './checks/test-bench';
import { buildTestItems, listExpected, type NarrowPlanner } from './checks/test-items';
import { type HiddenTests, listTestsToRun, toTestsChecks } from './hidden-tests';
import { stateTestNeeds } from './requirements';
import { UnitRejected } from './shared/rejections';
import { isResultOfCase } from './source/test-cases';

/** Tests that catch a smaller share of the near misses leave too much of the work unchecked. */
const MIN_STRENGTH = 1 / 3;

export type TestPlanner = (files: Folder, tests: string[]) => TestPlan;

export interface TestedWork extends Pick<MiningRecord, 'dropped' | 'nearMisses' | 'concerns'> {
  /** The items that a delivery without the work fails, and those that it may pass. */
  decisive: Item[];
  regression: Item[];
}

export const UNTESTED: TestedWork = { decisive: [], regression: [], dropped: [], nearMisses: [], concerns: [] };

/** Also adds to the instruction what the tests need. */
export async function buildTestedWork(bench: TestBench, hidden: HiddenTests, plan: TestPlanner): Promise<TestedWork> {
  const { task } = bench;
  const workspace = taskPart(task, 'workspace');
  const withTests = toFolder([...workspace.entries, ...hidden.folder.entries]);
  const checks = toTestsChecks(plan(withTests, listTestsToRun(workspace, hidden)));
  task.parts.checks = hidden.folder;
  bench.report('running the tests');
  const { sorted, concerns } = await sortTests(bench, checks, hidden.cases);
  const planNarrowly: NarrowPlanner = (ids) => {
    const files = ids.map((id) => hidden.cases.flatMap((test) => (isResultOfCase(id, test) ? test.file.path : [])));
    const { runs } = plan(withTests, files.flat());
    return runs.length === 1 && files.every(({ length }) => length > 0) ? runs[0]?.run : undefined;
  };
  const { decisive, regression, dropped } = buildTestItems(task, sorted, planNarrowly);
  if (decisive.length === 0) throw new UnitRejected('unfair', dropped[0]?.reason);
  stateTestNeeds(task, hidden, listExpected(decisive.filter(({ source }) => source === 'contract')));

  bench.report('trying near misses');
  const nearMisses = await tryNearMisses(bench, [...decisive, ...regression], hidden.code);
  const caught = nearMisses.filter((miss) => miss.caught).length;
  if (caught < nearMisses.length * MIN_STRENGTH)
    throw new UnitRejected('weak', `They catch ${caught} of ${count(nearMisses.length, 'near miss', 'near misses')}.`);
  return { decisive, regression, dropped: [...hidden.dropped, ...dropped], nearMisses, concerns };
}
