// Calibration: grading a task's controls, to see that its rubric passes right work and fails wrong work.
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { oneLine } from '../../lib/words';
import { loadLocalKey } from '../../platform/library/local-key';
import type { LlmUsage } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { buildTaskPolicy } from '../environments/task-policy';
import { type Item, runsCommand } from '../grading/shared/rubric';
import type { GradedItem } from '../grading/shared/verdict';
import { openPanel, PanelInput, panelUsage } from '../models/open-model';
import {
  FolderDelivery,
  readDelivery,
  requireItems,
  runGrading,
  withCredentialsReplaced,
} from '../results/grade-delivery';
import { loadDelivery } from '../results/store';
import { addControl } from '../tasks/controls';
import { replaceCredentials } from '../tasks/credentials';
import { findTask, isTaskId, type TaskInput } from '../tasks/find-task';
import { stampTask, type TaskStamp } from '../tasks/status';
import { changeTask, hashTask, loadTask } from '../tasks/store';
import { builtInDelivery, type Task, type TaskDelivery } from '../tasks/task';
import { SandboxInput } from '../workspaces/sandbox-policy';
import { calibrate } from './calibration/calibrate';
import { findCalibration, saveCalibration } from './calibration/store';
import { blocksApproval, type SavedCalibration } from './shared/calibration';

export const CalibrationOptions = SandboxInput.extend({
  ...PanelInput.shape,
  /** How often each command runs on the untouched workspace and on the reference. */
  repeats: z.int().min(1).max(100).optional(),
});

export interface StampedTask {
  task: Task;
  /** The task's id and content stamp, under which its status is stored. Absent where there is no library. */
  stamped?: TaskStamp;
}

export async function findStampedTask(engine: Engine, input: TaskInput): Promise<StampedTask> {
  // Stamped before the task is read, so that an edit made meanwhile does not inherit the outcome.
  const libraryStamp = isTaskId(input.task) && {
    task: input.task,
    stamp: hashTask(engine.library, input.task, input.version),
  };
  const task = await findTask(engine, input);
  return { task, stamped: libraryStamp || (engine.existingLibrary && stampTask(engine.library, task)) };
}

export async function calibrateAndSave(
  engine: Engine,
  { task: given, stamped }: StampedTask,
  options: z.infer<typeof CalibrationOptions>,
  progress: Progress,
): Promise<SavedCalibration & { usage?: LlmUsage }> {
  const { task } = withCredentialsReplaced(engine, given);
  const panel = openPanel(engine, options);
  const grade = (delivery: TaskDelivery, items: Item[]): Promise<GradedItem[]> => {
    const report: Progress['report'] = (detail, fraction) => progress.report(`${delivery.label}: ${detail}`, fraction);
    const policy = buildTaskPolicy(engine, task, options);
    return runGrading({ task, items, delivery, panel }, policy, { ...progress, report });
  };
  const found = await calibrate(task, requireItems(task), grade, options);
  const outcome = { ...found, time: Date.now(), sandboxed: !options.noSandbox };
  if (stamped) saveCalibration(engine.library, stamped, outcome);
  return { ...outcome, usage: panelUsage(panel) };
}

interface UndecidedItem {
  item: Item;
  graded: GradedItem;
  /** Of the control. */
  label: string;
}

/** The ungraded items that could still change whether the reference passes or the untouched workspace fails. */
function listUndecidedItems({ runs }: SavedCalibration, items: Item[]): UndecidedItem[] {
  return runs
    .filter(({ name, score }) => name === 'reference' || (name === 'workspace' && score.failed === 0))
    .flatMap(({ label, items: all }) =>
      items.flatMap((item, at) => (all[at]?.verdict === 'ungraded' ? { item, graded: all[at], label } : [])),
    );
}

/** Throws if calibration bars approval, and else returns warnings. A stale or incomplete calibration is run again. */
export async function requireCalibrated(
  engine: Engine,
  found: StampedTask,
  name: string,
  progress: Progress,
): Promise<string[]> {
  const items = requireItems(found.task);
  const saved = found.stamped && findCalibration(engine.library, found.stamped);
  const didNotRun = ({ item, graded }: UndecidedItem): boolean =>
    !graded.reviewable && [item.check, item.when].some(runsCommand);
  const canDecide = (open: UndecidedItem): boolean =>
    didNotRun(open) ||
    ([open.item.check, open.item.when].some((check) => check?.kind === 'judge') && openPanel(engine) !== undefined);
  const isUsable =
    saved && !saved.stale && (saved.flags.some(blocksApproval) || !listUndecidedItems(saved, items).some(canDecide));
  const outcome = isUsable ? saved : await calibrateAndSave(engine, found, {}, progress);

  const reasons = [
    ...outcome.flags.filter(blocksApproval).map(({ message, remedy }) => `${oneLine(message, 300)} ${remedy}`),
    ...listUndecidedItems(outcome, items)
      .filter(didNotRun)
      .map(
        ({ item, graded, label }) => `${label}: item ${item.id} could not be graded. ${oneLine(graded.evidence, 300)}`,
      ),
  ];
  if (reasons.length === 0) return [...outcome.flags.map(({ message }) => message), ...outcome.undecided];
  const lines = reasons.slice(0, 10).map((reason) => `\n  ${reason}`);
  throw badInput(`${name} cannot be approved. Mend this, and calibrate it again:${lines.join('')}`);
}

export const ControlSource = z.union([z.literal('original'), z.object({ result: z.string().min(1) }), FolderDelivery]);

export async function saveControl(
  engine: Engine,
  { id, name, from }: { id: string; name: string; from: z.infer<typeof ControlSource> },
): Promise<{ warnings: string[] }> {
  const { library } = engine;
  const task = await loadTask(library, id);
  let delivery: TaskDelivery;
  if (from === 'original') delivery = builtInDelivery(task, from);
  else delivery = await ('result' in from ? loadDelivery(library, from.result) : readDelivery(engine, from, task));
  const replaced = await changeTask(library, id, (draft) => {
    addControl(draft, name, delivery);
    return replaceCredentials(draft, loadLocalKey(library), { sources: [delivery.files] });
  });
  return { warnings: [...delivery.warnings, ...replaced] };
}
