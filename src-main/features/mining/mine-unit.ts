// Makes one work unit a validated task, or rejects it. The cheap gates come first, and those that run code last.
import { stringify } from 'yaml';
import { withScratch } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import type { Engine } from '../../rpc/engine';
import type { Calibration } from '../authoring/shared/calibration';
import { workBetween } from '../authoring/work-units';
import { inferRecipe } from '../environments/recipe/infer-recipe';
import { planTestRuns } from '../environments/recipe/plan-test-runs';
import type { ProjectDefaults } from '../environments/shared/recipe';
import { buildTaskPolicy } from '../environments/task-policy';
import type { Panel } from '../grading/context';
import type { Item } from '../grading/shared/rubric';
import { listCommands } from '../sessions/shared/session';
import { addControl } from '../tasks/controls';
import { type Task, taskPart } from '../tasks/task';
import type { SandboxInput } from '../workspaces/sandbox-policy';
import { type AuthoredChecks, writeChecks } from './agents/author';
import type { MiningAgents } from './agents/choose-agents';
import type { AgentContext } from './agents/run-setup';
import { solveBlind } from './agents/solver';
import { buildTestedWork, type TestPlanner, UNTESTED } from './build-items';
import { findHealthRepairs, listTestsSeenPassing } from './checks/health';
import { buildRuleItems } from './checks/rule-items';
import { TestBench } from './checks/test-bench';
import { checkMinedTask, summarizeControls, validateControls } from './checks/validate';
import { draftBackground, type DraftInput, draftUnit } from './draft-unit';
import { collectAgreements } from './fairness/agreed';
import { type HiddenTests, takeHiddenTests } from './hidden-tests';
import { addRequirements, requireStandalone, statePlan } from './requirements';
import { UnitRejected } from './shared/rejections';

/** With an `author`, that agent writes the checks. */
export interface UnitInput extends DraftInput, MiningAgents {
  defaults?: ProjectDefaults;
  access: Omit<SandboxInput, 'noSandbox'>;
  agents: AgentContext;
}

export interface MinedTask {
  task: Task;
  calibration: Calibration;
}

const renderRubric = (items: Item[]): string => stringify({ items }, { lineWidth: 0, aliasDuplicateObjects: false });

function takeAuthoredChecks(task: Task, authored: AuthoredChecks, panel: Panel | undefined): HiddenTests | undefined {
  if (authored.items.length > 0 && !panel)
    throw new UnitRejected('unauthored', 'Its items need an LLM judge, and no model has that role.');
  task.text.title = authored.title.trim() || task.text.title;
  addRequirements(task, authored.requirements.trim());
  requireStandalone(task);
  return authored.tests.entries.size > 0 ? takeHiddenTests(task, { authored: authored.tests }) : undefined;
}

async function mineIn(warmFolder: string, engine: Engine, input: UnitInput, progress: Progress): Promise<MinedTask> {
  const { open, unit, defaults, author, solver, agents } = input;
  const { task, replayed } = await draftUnit(engine, input, progress);
  const { plan: approvedPlan, remarks } = collectAgreements(open.session, unit);
  statePlan(task, approvedPlan);
  if (!author) requireStandalone(task);
  addRequirements(task, remarks);
  const recorded = author
    ? undefined
    : takeHiddenTests(task, { work: workBetween(open.session, unit.request, unit.last) });

  const workspace = taskPart(task, 'workspace');
  const commands = listCommands(open.session.entries.filter(({ request }) => request <= unit.last));
  const plan: TestPlanner = (files, tests) => planTestRuns(files, tests, commands, defaults);
  const recipe = inferRecipe(workspace, commands, defaults);
  task.text.setup = recipe.setup;
  const policy = buildTaskPolicy(engine, task, input.access);
  const bench = new TestBench(task, { ...policy, warmFolder }, progress, input.panel);
  progress.report('installing');
  await bench.install();
  if (!input.decide) {
    progress.report('checking the workspace');
    const { runs } = plan(workspace, listTestsSeenPassing(open.session, unit.request, workspace));
    const decide = await findHealthRepairs(bench, replayed, runs);
    if (decide.length > 0) return mineIn(warmFolder, engine, { ...input, decide }, progress);
  }

  if (author) progress.report(`${author.name} is writing its checks`);
  const authored = author && (await writeChecks(agents, { setup: author, task, policy, progress }));
  const hidden = authored ? takeAuthoredChecks(task, authored, input.panel) : recorded;
  const tested = hidden ? await buildTestedWork(bench, hidden, plan) : UNTESTED;
  const notes = input.drafter ? await draftBackground(task, input, input.drafter, progress) : [];
  progress.report('trying the project’s rules');
  const rules = await buildRuleItems(bench, recipe.checks, hidden?.code ?? []);
  const decisive = tested.decisive.length > 0 ? tested.decisive : (authored?.items ?? []);
  const drafted = [...new Set([...decisive, ...(authored?.items ?? []), ...tested.regression, ...rules.items])];
  task.text.rubric = renderRubric(drafted);
  if (rules.ruleBreaker) addControl(task, rules.ruleBreaker.label, rules.ruleBreaker);

  progress.report('looking for leaks');
  const problems = await checkMinedTask(engine, task, progress);
  progress.report('grading the controls');
  const known = rules.verdicts;
  const { calibration, items, dropped } = await validateControls(bench, { items: drafted, decisive, known });
  task.text.rubric = renderRubric(items);
  const doubts = solver
    ? await solveBlind(agents, {
        setup: solver,
        bench: new TestBench(task, policy, progress, input.panel),
        items,
        progress,
      })
    : [];
  task.provenance.mined = {
    last: unit.last,
    dropped: [...tested.dropped, ...dropped],
    controls: summarizeControls(calibration, decisive),
    nearMisses: tested.nearMisses,
    concerns: [doubts, problems, authored?.concerns ?? [], tested.concerns, rules.concerns, notes].flat(),
    openProblems: problems.length,
    author: author?.name,
  };
  return { task, calibration };
}

export const mineUnit = (engine: Engine, input: UnitInput, progress: Progress): Promise<MinedTask> =>
  withScratch((warmFolder) => mineIn(warmFolder, engine, input, progress));
