// Runs and grades claimed rollouts, several at once.
import { setMaxListeners } from 'node:events';
import { getOrCompute } from '../../lib/maps';
import { describeError, withScratch } from '../../lib/node/disk';
import { baseName } from '../../lib/paths';
import type { Progress } from '../../lib/progress';
import { listSome } from '../../lib/words';
import { mapConcurrently } from '../../lib/worker-pool';
import type { Library } from '../../platform/library/library';
import { resolveLimits } from '../../platform/sandbox/limits';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import { findSecretsInEnv, KeyMasker } from '../../platform/secrets/key-masker';
import { isControl, type Setup } from '../agents/shared/setup';
import { listLostFolders } from '../grading/execution/scratch-copy';
import { type Item, runsCommand } from '../grading/shared/rubric';
import { requireRubric } from '../grading/shared/rubric-text';
import type { GradedItem } from '../grading/shared/verdict';
import { maskGradedItem, mayDependOnMask, ungradeMaskedFailures } from '../results/mask-delivery';
import { getResult, loadDelivery, type LoggedDelivery, replaceVerdicts, withoutDecisions } from '../results/store';
import { loadTask } from '../tasks/store';
import { builtInDelivery, type Task } from '../tasks/task';
import { attemptRollout, type RolloutAttempt } from './attempt';
import type { RolloutClaims } from './queue-store';
import { describeRollout, type Rollout, type Suite } from './shared/suite';
import { getRollout, prepareRolloutResult, toUngradedItem } from './store';

const WATCH_EVERY_MS = 250;
/** Folders whose loss changes no verdict. */
const CACHE = /^(__pycache__|\.\w+_cache|\.ipynb_checkpoints)$/;

/** What the runner needs from other features. */
export interface RunnerDeps {
  policyFor(task: Task): SandboxPolicy;
  grade(
    plan: { task: Task; items: Item[]; delivery: LoggedDelivery },
    policy: SandboxPolicy,
    progress: Progress,
  ): Promise<GradedItem[]>;
  /** Called whenever a rollout's state has changed. */
  changed(): void;
}

export interface RunnerOptions {
  suite: Suite;
  claims: RolloutClaims;
  parallel: number;
  /** When regrading, also grade the items that have a verdict, and not only the ungraded ones. */
  allItems?: boolean;
}

interface PreparedTask {
  task: Task;
  items: Item[];
  policy: SandboxPolicy;
}

export class RolloutRunner {
  private readonly tasks = new Map<string, Promise<PreparedTask>>();

  constructor(
    private readonly library: Library,
    private readonly deps: RunnerDeps,
    private readonly options: RunnerOptions,
    private readonly progress: Progress,
  ) {}

  /** Rejects only when it is cancelled or the library cannot be written, and only once every process has ended. */
  async run(rollouts: Rollout[]): Promise<void> {
    setMaxListeners(0, this.progress.signal);
    let finished = 0;
    try {
      await mapConcurrently(rollouts, this.options.parallel, async (rollout) => {
        this.progress.report(`${finished} of ${rollouts.length} rollouts`, finished / rollouts.length);
        await this.runOne(rollout);
        finished++;
      });
    } finally {
      this.options.claims.release();
      this.deps.changed();
    }
  }

  /** Runs one rollout, and ends it if another process cancels or removes it. */
  private async runOne(rollout: Rollout): Promise<void> {
    const { claims } = this.options;
    if (!claims.isClaimed(rollout.id)) return;
    const stopping = new AbortController();
    const stop = (): void => stopping.abort(this.progress.signal.reason);
    const timer = setInterval(() => claims.isClaimed(rollout.id) || stop(), WATCH_EVERY_MS);
    this.progress.signal.addEventListener('abort', stop);
    const progress = { signal: stopping.signal, report: () => stopping.signal.throwIfAborted() };
    try {
      const prepared = await this.prepare(rollout);
      if (rollout.result === undefined) await this.runAndGrade(rollout, prepared, progress);
      else await this.regrade(rollout, rollout.result, prepared, progress);
    } catch (error) {
      this.progress.signal.throwIfAborted();
      claims.finish(rollout.id, 'error', describeError(error));
    } finally {
      clearInterval(timer);
      this.progress.signal.removeEventListener('abort', stop);
      this.deps.changed();
    }
  }

  private prepare({ task: id, version }: Rollout): Promise<PreparedTask> {
    const load = async (): Promise<PreparedTask> => {
      const task = await loadTask(this.library, id, version);
      const { environment, ...policy } = this.deps.policyFor(task);
      // The environment serves all of the task's rollouts, so cancelling one of them does not stop its build.
      const shared = environment && (() => environment(this.progress.signal));
      return { task, items: requireRubric(task.text.rubric).items, policy: { ...policy, environment: shared } };
    };
    return getOrCompute(this.tasks, id, load);
  }

  private async runControl(rollout: Rollout, task: Task, { agent }: Setup): Promise<RolloutAttempt> {
    const delivery = {
      ...builtInDelivery(task, agent === 'reference' ? agent : 'workspace'),
      label: describeRollout(rollout),
    };
    const keys = new KeyMasker(await findSecretsInEnv(this.options.suite.access.variables));
    return { facts: { started: Date.now() }, outcome: { delivery }, keys };
  }

  private async runAndGrade(
    rollout: Rollout,
    { task, items, policy }: PreparedTask,
    progress: Progress,
  ): Promise<void> {
    const { library, deps } = this;
    const { claims, suite } = this.options;
    const setup = suite.setups.find(({ name }) => name === rollout.setup);
    if (!setup) throw new Error(`The suite has no setup ${rollout.setup}.`);
    await withScratch(async (scratch) => {
      claims.start(rollout.id, scratch);
      deps.changed();
      // A set-up that fails is an error of the rollout, even where only its checks would have needed it.
      await policy.environment?.(progress.signal);
      const onOutput = (text: string): void => claims.saveOutput(rollout.id, text);
      const input = { rollout, task, setup, policy, variables: suite.access.variables, scratch, onOutput };
      const { facts, session, outcome, keys } = isControl(setup)
        ? await this.runControl(rollout, task, setup)
        : await attemptRollout(library, input, progress);
      if ('error' in outcome) {
        claims.recordRun(rollout, facts, session);
        return claims.finish(rollout.id, 'error', outcome.error);
      }

      const { delivery, unmasked = delivery, workplace } = outcome;
      const delivered = { delivery, items: items.map(toUngradedItem), sandboxed: !policy.off };
      claims.recordRun(rollout, facts, session, await prepareRolloutResult(library, delivered));
      deps.changed();
      const checking = { ...policy, workplace, limits: resolveLimits(setup) };
      const whole = { ...unmasked, masked: delivery };
      const graded = await deps.grade({ task, items, delivery: whole }, checking, progress);
      this.finish(rollout, graded, keys, !policy.off);
    });
  }

  private async regrade(
    rollout: Rollout,
    result: string,
    { task, items, policy }: PreparedTask,
    progress: Progress,
  ): Promise<void> {
    const delivery = await loadDelivery(this.library, result);
    const earlier = getResult(this.library, result).items.map(withoutDecisions);
    const isUngraded = ({ id }: { id: string }): boolean =>
      earlier.find((item) => item.id === id)?.verdict === 'ungraded';
    const wanted = items.filter((item) => this.options.allItems || isUngraded(item));
    const commands = new Set(wanted.filter(({ check, when }) => [check, when].some(runsCommand)).map(({ id }) => id));
    const setup = this.options.suite.setups.find(({ name }) => name === rollout.setup);
    const checking = { ...policy, limits: resolveLimits(setup ?? {}) };
    const graded = await this.deps.grade({ task, items: wanted, delivery }, checking, progress);

    const environment =
      commands.size > 0 ? await policy.environment?.(progress.signal).catch(() => undefined) : undefined;
    const byAgent = setup !== undefined && !isControl(setup);
    const lost = listLostFolders(delivery.files, environment).filter((name) => byAgent && !CACHE.test(baseName(name)));
    for (const item of graded) {
      if (lost.length > 0 && commands.has(item.id) && ['fail', 'not-applicable'].includes(item.verdict)) {
        item.verdict = 'ungraded';
        item.evidence = `The command may have failed only for lack of ${listSome(lost)}. ${item.evidence}`;
      }
    }
    const keys = new KeyMasker(await findSecretsInEnv(this.options.suite.access.variables));
    // The check is the same, so an earlier verdict stands if no reliable one can be reached now.
    const isReliable = (found: GradedItem): boolean =>
      found.verdict !== 'ungraded' &&
      (found.reviewable ?? !wanted.some((item) => item.id === found.id && mayDependOnMask(item, found, delivery)));
    const fresh = ungradeMaskedFailures(graded, wanted, delivery).filter(
      (item) => isUngraded(item) || isReliable(item),
    );
    this.finish(rollout, fresh, keys, !policy.off || commands.size === 0);
  }

  private finish({ id }: Rollout, graded: GradedItem[], keys: KeyMasker, sandboxed: boolean): void {
    const items = graded.map((item) => maskGradedItem(item, keys));
    this.options.claims.finish(id, 'done', undefined, () => {
      const { result } = getRollout(this.library, id);
      if (result === undefined) throw new Error('Its result was removed.');
      replaceVerdicts(this.library, result, items, sandboxed);
    });
  }
}
