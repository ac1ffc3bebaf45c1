// Makes one work unit a validated task, or rejects it. The cheap gates come first, and those that run code last.
import { stringify } from 'yaml';
import type { Progress } from '../../lib/progress';
import { count } from '../../lib/words';
import { type Folder, toFolder } from '../../platform/folders/folder';
import type { Engine } from '../../rpc/engine';
import type { Calibration } from '../authoring/shared/calibration';
import { inferRecipe } from '../environments/recipe/infer-recipe';
import { planTestRuns } from '../environments/recipe/plan-test-runs';
import type { ProjectDefaults, TestPlan } from '../environments/shared/recipe';
import { buildTaskPolicy } from '../environments/task-policy';
import { listCommands } from '../sessions/shared/session';
import { addControl } from '../tasks/controls';
import type { NearMiss } from '../tasks/shared/mined';
import { type Task, taskPart } from '../tasks/task';
import type { SandboxInput } from '../workspaces/sandbox-policy';
import { findHealthRepairs, listTestsSeenPassing } from './checks/health';
import { tryNearMisses } from './checks/near-misses';
import { buildRuleItems } from './checks/rule-items';
import { sortTests } from './checks/sort-tests';
import { TestBench } from './checks/test-bench';
import { buildTestItems, listExpected } from './checks/test-items';
import { checkMinedTask, summarizeControls, validateControls } from './checks/validate';
import { type DraftInput, draftUnit } from './draft-unit';
import { collectAgreements } from './fairness/agreed';
import { listTestsToRun, takeHiddenTests, toTestsChecks } from './hidden-tests';
import { stateAgreements, stateTestNeeds } from './requirements';
import { UnitRejected } from './shared/rejections';

/** Tests that catch a smaller share of the near misses leave too much of the work unchecked. */
const MIN_STRENGTH = 1 / 3;

export interface UnitInput extends DraftInput {
  defaults?: ProjectDefaults;
  access: Omit<SandboxInput, 'noSandbox'>;
}

export interface MinedTask {
  task: Task;
  calibration: Calibration;
}

function requireStrength(nearMisses: NearMiss[]): void {
  const caught = nearMisses.filter((miss) => miss.caught).length;
  if (caught >= nearMisses.length * MIN_STRENGTH) return;
  throw new UnitRejected('weak', `They catch ${caught} of ${count(nearMisses.length, 'near miss', 'near misses')}.`);
}

export async function mineUnit(engine: Engine, input: UnitInput, progress: Progress): Promise<MinedTask> {
  const { open, unit, defaults } = input;
  const { task, replayed } = await draftUnit(engine, input, progress);
  stateAgreements(task, collectAgreements(open.session, unit));
  const hidden = takeHiddenTests(task);

  const workspace = taskPart(task, 'workspace');
  const commands = listCommands(open.session.entries.filter(({ request }) => request <= unit.last));
  const plan = (files: Folder, tests: string[]): TestPlan => planTestRuns(files, tests, commands, defaults);
  const withTests = toFolder([...workspace.entries, ...hidden.folder.entries]);
  const checks = toTestsChecks(plan(withTests, listTestsToRun(workspace, hidden)));
  const recipe = inferRecipe(workspace, commands, defaults);
  task.text.setup = recipe.setup;
  task.parts.checks = hidden.folder;
  const bench = new TestBench(task, buildTaskPolicy(engine, task, input.access), progress);
  progress.report('installing');
  await bench.install();

  if (!input.decide) {
    progress.report('checking the workspace');
    const { runs } = plan(workspace, listTestsSeenPassing(open.session, unit.request, workspace));
    const decide = await findHealthRepairs(bench, replayed, runs);
    if (decide.length > 0) return mineUnit(engine, { ...input, decide }, progress);
  }

  progress.report('running the tests');
  const { sorted, concerns } = await sortTests(bench, checks, hidden.cases);
  const { decisive, regression, dropped } = buildTestItems(task, sorted);
  if (decisive.length === 0) throw new UnitRejected('unfair', dropped[0]?.reason);
  stateTestNeeds(task, hidden, listExpected(decisive.filter(({ source }) => source === 'contract')));

  progress.report('trying near misses');
  const nearMisses = await tryNearMisses(bench, [...decisive, ...regression], hidden.code);
  requireStrength(nearMisses);

  progress.report('trying the project’s rules');
  const rules = await buildRuleItems(bench, recipe.checks, hidden.code);
  const items = [...decisive, ...regression, ...rules.items];
  task.text.rubric = stringify({ items }, { lineWidth: 0 });
  if (rules.ruleBreaker) addControl(task, rules.ruleBreaker.label, rules.ruleBreaker);

  progress.report('looking for leaks');
  const problems = await checkMinedTask(engine, task, progress);
  progress.report('grading the controls');
  const calibration = await validateControls(bench, items, decisive);
  task.provenance.mined = {
    last: unit.last,
    dropped: [...hidden.dropped, ...dropped],
    controls: summarizeControls(calibration),
    nearMisses,
    concerns: [...problems, ...concerns, ...rules.concerns],
    openProblems: problems.length,
  };
  return { task, calibration };
}
