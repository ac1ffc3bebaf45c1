// Runs a task's tests on one delivery after another, in the sandbox and the task's environment.
import { CutpointError } from '../../../lib/errors';
import type { Progress } from '../../../lib/progress';
import type { Folder } from '../../../platform/folders/folder';
import type { SandboxPolicy } from '../../../platform/sandbox/sandbox';
import { runTestsOn } from '../../grading/checks/tests';
import type { Panel } from '../../grading/context';
import type { CheckOf, Item } from '../../grading/shared/rubric';
import type { GradedItem } from '../../grading/shared/verdict';
import { runGrading } from '../../results/grade-delivery';
import { type Task, type TaskDelivery, taskPart } from '../../tasks/task';
import { UnitRejected } from '../shared/rejections';

export type TestsCheck = CheckOf<'tests'>;
export type TestOutcome = Awaited<ReturnType<typeof runTestsOn>>;

export const listPassed = ({ results }: TestOutcome): Set<string> =>
  new Set(results.flatMap(({ id, status }) => (status === 'passed' ? id : [])));

export class TestBench {
  constructor(
    readonly task: Task,
    readonly policy: SandboxPolicy,
    private readonly progress: Progress,
    private readonly panel?: Panel,
  ) {}

  report(step: string): void {
    this.progress.report(step);
  }

  async install(): Promise<void> {
    try {
      await this.policy.environment?.(this.progress.signal);
    } catch (error) {
      throw error instanceof CutpointError && error.code === 'bad-input'
        ? new UnitRejected('install', error.message)
        : error;
    }
  }

  /** `own` stands in for the task's parts, as when the workspace's own tests are run. */
  async run(check: TestsCheck, delivery: Folder, own: Task['parts'] = {}): Promise<TestOutcome> {
    const task = { ...this.task, parts: { ...this.task.parts, ...own } };
    const { reference } = task.parts;
    const context = { workspace: taskPart(task, 'workspace'), checks: taskPart(task, 'checks'), reference };
    const outcome = await runTestsOn(check, delivery, { ...context, sandbox: this.policy }, this.progress.signal);
    // A run that never started would otherwise count as one in which every test failed.
    if (outcome.externalError) throw new UnitRejected('cannot-run', outcome.externalError.evidence);
    return outcome;
  }

  grade(delivery: TaskDelivery, items: Item[]): Promise<GradedItem[]> {
    const quiet = { ...this.progress, report: () => this.progress.signal.throwIfAborted() };
    return runGrading({ task: this.task, items, delivery, panel: this.panel }, this.policy, quiet);
  }
}
