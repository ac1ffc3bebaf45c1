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
import { reportsFailure } from '../../grading/test-runners/results';
import type { DroppedTest, MiningRecord } from '../../tasks/shared/mined';
import { builtInDelivery, type Task, type TaskDelivery } from '../../tasks/task';
import { UnitRejected } from '../shared/rejections';
import type { TestBench } from './test-bench';
import { listExpected, withRegressionRetries } from './test-items';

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

export interface Validation {
  calibration: Calibration;
  /** The rubric, without what was `dropped`. */
  items: Item[];
  dropped: DroppedTest[];
}

interface ValidationInput {
  items: Item[];
  decisive: Item[];
  /** Verdicts on the last items, by the control's label. They count as its first run. */
  known: Map<string, GradedItem[]>;
}

/** What the reference fails and the task can do without: tests of existing behaviour, and a few of its judged items. */
function listDispensable(items: Item[], onReference: GradedItem[]): DroppedTest[] {
  const failed = onReference.filter(({ verdict }) => verdict === 'fail');
  // A test that fails in the control's run too leaves its item ungraded.
  const flaky = listExpected(items.filter(({ source }) => source === 'norm')).filter((id) =>
    onReference.some(({ evidence }) => reportsFailure(evidence, id)),
  );
  const judged = items.filter(({ check }) => check.kind === 'judge');
  const unmet = judged.filter((item) => failed.some(({ id }) => id === item.id));
  return [
    ...flaky.map((test) => ({ test, reason: 'It is flaky on the reference.' })),
    ...(unmet.length < judged.length / 2 ? unmet : []).map(({ text }) => ({
      test: text,
      reason: 'The judge finds that the reference fails it.',
    })),
  ];
}

function withoutDropped(items: Item[], dropped: DroppedTest[]): Item[] {
  const names = new Set(dropped.map(({ test }) => test));
  return items.flatMap((item) => {
    if (item.source !== 'norm' || item.check.kind !== 'tests') return names.has(item.text) ? [] : item;
    const expect = listExpected([item]).filter((id) => !names.has(id));
    return expect.length > 0 ? { ...item, check: { ...item.check, expect } } : [];
  });
}

/** If the reference fails only what is dispensable, that is taken out, and all is graded once more. */
export async function validateControls(
  bench: TestBench,
  input: ValidationInput,
  dropped: DroppedTest[] = [],
): Promise<Validation> {
  const items = withoutDropped(input.items, dropped);
  const reference = builtInDelivery(bench.task, 'reference').label;
  const unused = new Map(input.known);
  const onReference: GradedItem[] = [];
  const grade = async (delivery: TaskDelivery, asked: Item[]): Promise<GradedItem[]> => {
    const ready = unused.get(delivery.label) ?? [];
    unused.delete(delivery.label);
    const graded = await bench.grade(delivery, asked.slice(0, asked.length - ready.length));
    if (delivery.label === reference) onReference.push(...graded);
    return [...graded, ...ready];
  };
  const calibration = await calibrate(bench.task, items, grade, { decisive: withoutDropped(input.decisive, dropped) });
  const dispensable = dropped.length === 0 ? listDispensable(items, onReference) : [];
  if (dispensable.length > 0) return validateControls(bench, input, dispensable);
  const flag = calibration.flags.find(({ kind }) => kind === 'flaky');
  if (flag) throw new UnitRejected('flaky', flag.message);
  const fault = calibration.flags[0]?.message ?? calibration.undecided[0];
  if (fault) throw new UnitRejected('invalid', oneLine(fault, 400));
  return { calibration, items: items.map(withRegressionRetries), dropped };
}

export const summarizeControls = ({ runs }: Calibration, decisive: Item[]): MiningRecord['controls'] =>
  runs.map(({ name, label, items }) => ({
    label,
    shouldPass: name === 'reference',
    runs: name === 'wrong' || !decisive.some(({ check }) => runsCommand(check)) ? 1 : DEFAULT_REPEATS,
    failed: items.flatMap(({ id, verdict }) => (verdict === 'fail' ? id : [])),
  }));
