// Makes one work unit a validated task, or rejects it. The cheap gates come first, and those that run code last.
import { stringify } from 'yaml';
import type { Progress } from '../../lib/progress';
import { count } from '../../lib/words';
import { type Folder, toFolder } from '../../platform/folders/folder';
import type { Engine } from '../../rpc/engine';
import { createTaskCheckContext } from '../authoring/check/context';
import { findGivenSolution, findUnclearRequest } from '../authoring/check/standalone';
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
import { buildTestItems, listExpected, listUntoldBehaviour } from './checks/test-items';
import { checkMinedTask, summarizeControls, validateControls } from './checks/validate';
import { type DraftInput, draftUnit } from './draft-unit';
import { readBrief } from './fairness/given';
import { type HiddenTests, listTestsToRun, takeHiddenTests, toTestsChecks } from './hidden-tests';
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

function requireStandalone(task: Task): void {
  const context = createTaskCheckContext(task);
  const [unclear] = findUnclearRequest(context);
  if (unclear) throw new UnitRejected('unclear', unclear.message);
  const [given] = findGivenSolution(context);
  if (given) throw new UnitRejected('solution-given', given.message);
}

/** Tells the agent what the tests need of it. Of a reported fault it says nothing, since that is for the agent to find. */
function stateRequirements(task: Task, hidden: HiddenTests, decisive: string[]): void {
  const told = `${readBrief(task)}\n${hidden.interface}`;
  const untold = hidden.hidesDiagnosis ? [] : listUntoldBehaviour(decisive, told);
  const sections = [
    task.text.requirements,
    hidden.interface && `Provide this interface.\n\n${hidden.interface}`,
    untold.length > 0 && `Cover these cases:\n\n${untold.map((line) => `- ${line}`).join('\n')}`,
    'Keep the other names and signatures that the existing tests use.',
  ];
  task.text.requirements = sections.filter(Boolean).join('\n\n');
}

function requireStrength(nearMisses: NearMiss[]): void {
  const caught = nearMisses.filter((miss) => miss.caught).length;
  if (caught >= nearMisses.length * MIN_STRENGTH) return;
  throw new UnitRejected('weak', `They catch ${caught} of ${count(nearMisses.length, 'near miss', 'near misses')}.`);
}

export async function mineUnit(engine: Engine, input: UnitInput, progress: Progress): Promise<MinedTask> {
  const { open, unit, defaults } = input;
  const { task, replayed } = await draftUnit(engine, input, progress);
  const hidden = takeHiddenTests(task);
  requireStandalone(task);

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
  stateRequirements(task, hidden, listExpected(decisive.filter(({ source }) => source === 'contract')));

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
