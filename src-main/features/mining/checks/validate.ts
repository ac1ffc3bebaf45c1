// The last gates of a mined task: `check` finds no leak or fault in it, and every control gets the right verdict.
import type { Progress } from '../../../lib/progress';
import { oneLine } from '../../../lib/words';
import type { Engine } from '../../../rpc/engine';
import { calibrate } from '../../authoring/calibration/calibrate';
import { findProblems } from '../../authoring/run-check';
import { type Calibration, DEFAULT_REPEATS } from '../../authoring/shared/calibration';
import type { ProblemKind, TaskProblem } from '../../authoring/shared/check';
import { type Item, runsCommand } from '../../grading/shared/rubric';
import type { GradedItem } from '../../grading/shared/verdict';
import type { MiningRecord } from '../../tasks/shared/mined';
import type { Task, TaskDelivery } from '../../tasks/task';
import { UnitRejected } from '../shared/rejections';
import type { TestBench } from './test-bench';

/** Whether these matter is for a person to say, so they are left for the review. */
export const REVIEWABLE: ProblemKind[] = ['absent-reference', 'outside-workspace', 'doubtful-file', 'missing-file'];

const isStatedOnPurpose = ({ kind, place }: TaskProblem): boolean =>
  kind === 'leaked-future' && (place.section === 'requirements' || place.part === 'attachments');

/** Returns what is left for the review. */
export async function checkMinedTask(engine: Engine, task: Task, progress: Progress): Promise<string[]> {
  const { problems } = await findProblems(engine, task, progress);
  const reason = 'Stated on purpose: the hidden tests would be unfair without it.';
  task.provenance.dismissed = problems.filter(isStatedOnPurpose).map(({ key }) => ({ key, reason }));
  const open = problems.filter((problem) => !isStatedOnPurpose(problem));
  const fault = open.find(({ kind, binding }) => binding || !REVIEWABLE.includes(kind));
  if (fault) throw new UnitRejected(fault.kind === 'leaked-solution' ? 'solution-given' : 'problems', fault.message);
  return open.map(({ message }) => message);
}

/** `known` has verdicts on the last items, by the control's label. They count as its first run. */
export async function validateControls(
  bench: TestBench,
  items: Item[],
  decisive: Item[],
  known: Map<string, GradedItem[]>,
): Promise<Calibration> {
  const unused = new Map(known);
  const grade = async (delivery: TaskDelivery, asked: Item[]): Promise<GradedItem[]> => {
    const ready = unused.get(delivery.label) ?? [];
    unused.delete(delivery.label);
    return [...(await bench.grade(delivery, asked.slice(0, asked.length - ready.length))), ...ready];
  };
  const found = await calibrate(bench.task, items, grade, { decisive });
  const flaky = found.flags.find(({ kind }) => kind === 'flaky');
  if (flaky) throw new UnitRejected('flaky', flaky.message);
  const fault = found.flags[0]?.message ?? found.undecided[0];
  if (fault) throw new UnitRejected('invalid', oneLine(fault, 400));
  return found;
}

export const summarizeControls = ({ runs }: Calibration, decisive: Item[]): MiningRecord['controls'] =>
  runs.map(({ name, label, items }) => ({
    label,
    shouldPass: name === 'reference',
    runs: name === 'wrong' || !decisive.some(({ check }) => runsCommand(check)) ? 1 : DEFAULT_REPEATS,
    failed: items.flatMap(({ id, verdict }) => (verdict === 'fail' ? id : [])),
  }));
