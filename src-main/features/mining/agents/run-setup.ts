// Runs the user's agent for mining, in the sandbox and within a budget.
import { removeScratch } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import type { Library } from '../../../platform/library/library';
import { makeScratch, type SandboxPolicy } from '../../../platform/sandbox/sandbox';
import type { Setup } from '../../agents/shared/setup';
import type { LoggedDelivery } from '../../results/store';
import { attemptRollout } from '../../rollouts/attempt';
import { deleteSession } from '../../sessions/store/store';
import type { Task } from '../../tasks/task';

/** A run is counted before it starts. Its cost is known only afterwards, and only if the agent reports it. */
export class AgentBudget {
  private runs = 0;
  private dollars = 0;

  constructor(
    private readonly maxRuns: number,
    private readonly maxDollars = Infinity,
  ) {}

  get runsLeft(): number {
    return this.dollars < this.maxDollars ? this.maxRuns - this.runs : 0;
  }

  /** Returns false once it is spent. */
  takeRun(): boolean {
    if (this.runsLeft <= 0) return false;
    this.runs++;
    return true;
  }

  /** For a run that was taken and never started. */
  refundRun(): void {
    this.runs--;
  }

  addCost(dollars = 0): void {
    this.dollars += dollars;
  }
}

export interface AgentContext {
  library: Library;
  budget: AgentBudget;
  variables: string[];
}

/** The agent did not run to an end, which says nothing of the task. */
export class AgentFailed extends Error {}

/** Its files are on disk only while `use` runs. */
export async function withAgentDelivery<T>(
  { library, budget, variables }: AgentContext,
  input: { setup: Setup; task: Task; policy: SandboxPolicy; progress: Progress },
  use: (delivery: LoggedDelivery) => T | Promise<T>,
): Promise<T> {
  const { setup, task, policy, progress } = input;
  const scratch = makeScratch();
  try {
    const rollout = { setup: setup.name, round: 1, withheld: false };
    const attempt = { rollout, task, setup, policy, variables, scratch, onOutput: () => undefined };
    const { facts, session, outcome } = await attemptRollout(library, attempt, progress);
    budget.addCost(facts.cost);
    // Its log is no person's work, and would be mined next.
    if (session !== undefined) deleteSession(library, session);
    if ('error' in outcome) throw new AgentFailed(`${setup.name} failed: ${outcome.error}`);
    return await use(outcome.delivery);
  } finally {
    removeScratch(scratch);
  }
}
