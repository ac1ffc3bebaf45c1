// A mining run. Each unit's outcome is stored as soon as it is known, so a run that was stopped goes on where it was.
import os from 'node:os';
import { badInput, type ErrorCode } from '../../lib/errors';
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { clip, count, oneLine } from '../../lib/words';
import { mapConcurrently } from '../../lib/worker-pool';
import { sha256Hex } from '../../platform/folders/folder';
import { listRunningJobs } from '../../platform/jobs';
import { probeSandbox } from '../../platform/sandbox/sandbox';
import type { Engine } from '../../rpc/engine';
import { toUserError } from '../../rpc/errors';
import type { Setup } from '../agents/shared/setup';
import { orderSuiteTasks } from '../rollouts/suite-store';
import { openSession } from '../workspaces/open-session';
import { chooseAgents, type MiningAgents } from './agents/choose-agents';
import { AgentBudget, AgentFailed } from './agents/run-setup';
import { mineUnit } from './mine-unit';
import { openMinedSuite, storeMinedTask } from './mined-suite';
import { buildReport } from './report';
import {
  awaitsAuthor,
  isRetrying,
  isUntried,
  type MiningInput,
  rankUnits,
  type SelectedUnit,
  selectUnits,
  stampWithAuthor,
} from './select-units';
import { MINING_JOB, type MiningReport } from './shared/mining';
import { type RejectionKind, UnitRejected } from './shared/rejections';
import { saveUnitRow } from './store';

/** Test runners use several cores themselves, and a busy machine makes tests flaky. */
const MAX_PARALLEL_UNITS = 4;
/** A unit that ends so never got as far as its author. */
const BEFORE_AUTHOR: RejectionKind[] = ['workspace', 'install', 'unhealthy'];
/** These say nothing of the unit, and the next one would meet them too. */
const ENDS_RUN: ErrorCode[] = ['cancelled', 'disk-full', 'locked'];
const MAX_STACK_LENGTH = 600;

/** Throws if the run cannot go on. A bug costs only the unit that met it, or no run would ever get past that unit. */
function toRejection(error: unknown): UnitRejected {
  if (error instanceof UnitRejected) return error;
  // It would fail on the next unit too, as when its login has expired.
  if (error instanceof AgentFailed) throw badInput(`${error.message} What was mined so far is kept.`);
  const known = toUserError(error);
  if (!known)
    return new UnitRejected('fault', clip(String(error instanceof Error ? error.stack : error), MAX_STACK_LENGTH));
  if (ENDS_RUN.includes(known.code)) throw known;
  return new UnitRejected('workspace', known.message);
}

/** Without a limit every unit is tried anyway, and those of one session share its replay. */
function orderUnits(units: SelectedUnit[], limit: number | undefined): SelectedUnit[] {
  if (limit !== undefined) return units;
  const sessions = [...new Set(units.map(({ session }) => session))];
  return units.toSorted((a, b) => sessions.indexOf(a.session) - sessions.indexOf(b.session) || a.request - b.request);
}

class MiningRun {
  /** How many units the author did not get, since the budget was spent. */
  overBudget = 0;
  private readonly budget: AgentBudget;

  constructor(
    private readonly engine: Engine,
    private readonly input: MiningInput & { suite: string },
    private readonly agents: MiningAgents,
    private readonly progress: Progress,
    private found: number,
  ) {
    this.budget = new AgentBudget(input.budget, input.maxCost);
  }

  async tryUnits(queue: SelectedUnit[], author?: Setup): Promise<void> {
    const limit = this.input.count ?? Infinity;
    const running = new Set<Promise<unknown>>();
    let done = 0;
    await mapConcurrently(queue, Math.min(os.availableParallelism(), MAX_PARALLEL_UNITS), async (unit) => {
      // A unit starts only if it may still be needed, so the suite is always the best that validate.
      while (running.size > 0 && this.found + running.size >= limit) await Promise.race(running);
      if (this.found >= limit) return;
      if (author && !this.budget.takeRun()) return void this.overBudget++;
      const report = (step: string): void => {
        const detail = `${count(this.found, 'task')} so far. “${oneLine(unit.title, 40)}”: ${step}`;
        this.progress.report(detail, Math.max(done / queue.length, this.found / limit));
      };
      report('replaying');
      const trying = this.tryUnit(unit, author, { ...this.progress, report }).finally(() => running.delete(trying));
      running.add(trying);
      await trying;
      done++;
    });
  }

  private async tryUnit(unit: SelectedUnit, author: Setup | undefined, progress: Progress): Promise<void> {
    const { engine, input, budget } = this;
    const { library } = engine;
    const { session, request, title, defaults } = unit;
    const row = { session, request, title, stamp: author ? stampWithAuthor(unit, author.name) : unit.stamp };
    // The same unit has the same id in every run, so that a resumed run cannot make it twice.
    const id = `t-${sha256Hex([`mined ${session} ${request}`]).slice(0, 10)}`;
    try {
      const open = await openSession(engine, { session });
      const agents = { library, budget, variables: input.variables ?? [] };
      const given = { ...this.agents, id, open, unit, defaults, access: input, agents, author };
      await storeMinedTask(library, await mineUnit(engine, given, progress), input.suite, row);
      this.found++;
    } catch (error) {
      progress.signal.throwIfAborted();
      const { kind: rejection, message: detail } = toRejection(error);
      if (author && BEFORE_AUTHOR.includes(rejection)) budget.refundRun();
      saveUnitRow(library, { ...row, task: null, rejection, detail });
    } finally {
      for (const changed of ['tasks', 'results'] as const) engine.publish({ changed });
    }
  }
}

async function requireSandbox(): Promise<void> {
  const sandbox = await probeSandbox();
  if (sandbox.available) return;
  throw badInput(
    `Mining runs the projects’ code, and only ever in the sandbox. ${sandbox.reason} See \`cutpoint doctor\`.`,
  );
}

/** `onStart` is told where the run stands once it has a suite, which a run with nothing to try never has. */
export async function mine(
  engine: Engine,
  input: MiningInput,
  progress: Progress,
  onStart?: (report: MiningReport) => void,
): Promise<MiningReport> {
  const { library } = engine;
  const [first, second] = listRunningJobs(library).filter(({ title }) => title === MINING_JOB);
  if (first && second)
    throw badInput(`This library is being mined already, as job ${first.id}. Wait for it, or cancel it.`);
  const agents = await chooseAgents(engine, input);
  const selection = await selectUnits(engine, input, progress);
  const { sessions, units, warnings } = selection;
  const { author } = agents;
  const queue = orderUnits(units.filter(isUntried), input.count);
  const before = buildReport(library, units, undefined);
  if (queue.length + before.tasks.length === 0 && !author) return { ...before, warnings };
  if (queue.length > 0 || author) await requireSandbox();

  const suite = openMinedSuite(engine, selection, input);
  onStart?.({ ...before, suite, warnings });
  const run = new MiningRun(engine, { ...input, suite }, agents, progress, before.tasks.length);
  await run.tryUnits(queue);
  if (author) {
    const { units: now } = await rankUnits(engine, sessions, { ...input, retry: false }, NO_PROGRESS);
    const isRetried = ({ known }: SelectedUnit): boolean =>
      known?.rejection === 'unauthored' && isRetrying(input, known);
    const waiting = now.filter((unit) => awaitsAuthor(unit, author.name) || isRetried(unit));
    await run.tryUnits(waiting, author);
    const left = count(run.overBudget, 'more unit');
    if (run.overBudget > 0) warnings.push(`The budget is spent. Run it again to give ${author.name} ${left}.`);
  }
  const report = buildReport(library, units, suite);
  // By rank, since the order in which units finish varies from run to run.
  orderSuiteTasks(
    library,
    suite,
    report.tasks.map(({ id }) => id),
  );
  const faults = report.rejected.filter(({ kind }) => kind === 'fault').length;
  if (faults > 0)
    warnings.push(`Cutpoint failed on ${count(faults, 'unit')}. \`cutpoint mined list --rejected\` has the error.`);
  return { ...report, suite: report.tasks.length > 0 ? suite : null, warnings };
}
