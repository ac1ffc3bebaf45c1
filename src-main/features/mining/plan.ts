// What a mining run would run and reach, for the user to agree to. It replays one cut of each project, and runs nothing.
import { groupBy } from '../../lib/collections';
import { isSkippable } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import type { Engine } from '../../rpc/engine';
import { prepareLaunch } from '../agents/launch';
import { DEFAULT_MINUTES, type Setup } from '../agents/shared/setup';
import { isTestFile } from '../authoring/file-roles';
import { listAllowedHosts } from '../environments/environments';
import { inferRecipe } from '../environments/recipe/infer-recipe';
import { planTestRuns } from '../environments/recipe/plan-test-runs';
import { listReachedHosts } from '../environments/registry-settings';
import { REGISTRY_HOSTS } from '../environments/shared/registries';
import { workspaceFiles } from '../replay/workspace';
import { listCommands } from '../sessions/shared/session';
import { openSession } from '../workspaces/open-session';
import { chooseAgents } from './agents/choose-agents';
import { nameProjects } from './find-sessions';
import { buildReport } from './report';
import { awaitsAuthor, isUntried, type MiningInput, type SelectedUnit, selectUnits } from './select-units';
import type { AgentPlan, MiningPlan, ProjectPlan } from './shared/mining';

type Commands = Pick<ProjectPlan, 'setup' | 'tests' | 'checks'>;

async function previewCommands(engine: Engine, unit: SelectedUnit): Promise<Commands> {
  const open = await openSession(engine, { session: unit.session });
  const files = workspaceFiles((await open.replay(unit.request)).after(unit.last));
  const commands = listCommands(open.session.entries);
  const { setup, checks } = inferRecipe(files, commands, unit.defaults);
  const { runs } = planTestRuns(files, unit.files.filter(isTestFile), commands, unit.defaults);
  return { setup: setup?.command, tests: runs.map(({ run }) => run), checks: checks.map(({ run }) => run) };
}

export async function planMining(engine: Engine, input: MiningInput, progress: Progress): Promise<MiningPlan> {
  const { sessions, units, warnings } = await selectUnits(engine, input, progress);
  const { drafter, panel, author, solver } = await chooseAgents(engine, input);
  const isFull = buildReport(engine.library, units, undefined).tasks.length >= (input.count ?? Infinity);
  const open = isFull ? [] : units;
  const untried = open.filter(isUntried);
  const authored = author ? open.filter((unit) => awaitsAuthor(unit, author.name)).slice(0, input.budget) : [];
  const tried = [...untried, ...authored];
  const planAgent = async (role: AgentPlan['role'], setup: Setup | undefined): Promise<AgentPlan[]> => {
    if (!setup) return [];
    const { hosts = [], ports = [] } = (await prepareLaunch(setup, input.variables)).network ?? {};
    const runs = Math.min(input.budget, tried.length);
    const minutes = runs * (setup.minutes ?? DEFAULT_MINUTES);
    return [{ role, setup: setup.name, runs, minutes, hosts: [...hosts, ...ports.map((port) => `localhost:${port}`)] }];
  };
  const names = nameProjects(engine, sessions);
  const projects: ProjectPlan[] = [];
  for (const [project, own] of groupBy(tried, (unit) => unit.project)) {
    progress.report(`Looking at ${project}`);
    const commands = await previewCommands(engine, own[0] as SelectedUnit).catch((error: unknown) => {
      if (!isSkippable(error)) throw error;
      warnings.push(`The commands for ${project} are not shown: ${error.message}`);
      return { tests: [], checks: [] };
    });
    projects.push({
      project,
      name: names.get(project) || 'Unknown project',
      sessions: new Set(own.map(({ session }) => session)).size,
      units: own.length,
      ...commands,
    });
  }
  const setups = projects.map(({ setup }) => setup).join('\n');
  // Any unit may call for another registry than its project's best one, unless the project is known to need no set-up.
  const mayInstall = tried.some(({ defaults }) => defaults?.setup?.trim() !== '');
  const hosts = mayInstall ? [...REGISTRY_HOSTS, ...listAllowedHosts(engine.library)] : [];
  if (solver && tried.length === 0)
    warnings.push(`${solver.name} solves a task only when it is made, and none will be.`);
  return {
    sessions: sessions.map(({ id }) => id),
    units: units.length,
    untried: untried.length,
    projects,
    hosts: listReachedHosts({ command: setups, hosts }),
    agents: [...(await planAgent('author', author)), ...(await planAgent('solver', solver))],
    models: [...new Set([drafter ?? [], panel?.models ?? []].flat().map(({ name }) => name))],
    warnings,
  };
}
