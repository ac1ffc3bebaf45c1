// Reading a delivery, and grading it against a task.
import { z } from 'zod';
import { badInput, CutpointError } from '../../lib/errors';
import { readTextFile, realPath, requireFolder } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import type { Folder } from '../../platform/folders/folder';
import { scanFolder } from '../../platform/folders/scan';
import { readWithCommits } from '../../platform/git/pack';
import { loadLocalKey } from '../../platform/library/local-key';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import type { Engine } from '../../rpc/engine';
import { buildTaskPolicy } from '../environments/task-policy';
import type { JudgedTask, Panel } from '../grading/context';
import { gradeItems } from '../grading/grade';
import { formatTranscript } from '../grading/judge/transcript';
import type { Item } from '../grading/shared/rubric';
import { requireRubric } from '../grading/shared/rubric-text';
import { computeScore, type GradedItem, type Result } from '../grading/shared/verdict';
import { openPanel, PanelInput, panelUsage } from '../models/open-model';
import { readLog } from '../sessions/read';
import { closingMessage, describeNotice, listCommands } from '../sessions/shared/session';
import { hasCredentialFiles, redactDelivery, replaceCredentials } from '../tasks/credentials';
import { isTaskId } from '../tasks/find-task';
import { readFullTaskFolder } from '../tasks/full-task-folder';
import { renderInstruction } from '../tasks/shared/instruction';
import { BUILT_IN_DELIVERIES } from '../tasks/shared/task';
import { loadTask, sealTask } from '../tasks/store';
import { builtInDelivery, type Task, taskPart } from '../tasks/task';
import { readTaskFolder } from '../tasks/task-folder';
import { rememberTaskFolder } from '../workspaces/hidden-folders';
import { SandboxInput } from '../workspaces/sandbox-policy';
import { type LoggedDelivery, saveResult } from './store';

export const FolderDelivery = z.object({
  folder: z.string().min(1),
  /** The closing message itself, or the file that holds it. Without either it is taken from the log. */
  message: z.string().optional(),
  messageFile: z.string().optional(),
  log: z.string().optional(),
});

export const GradeInput = SandboxInput.extend({
  ...PanelInput.shape,
  /** A library id or a task folder. */
  task: z.string().min(1),
  /** By default the draft, which grading seals. */
  version: z.int().positive().optional(),
  delivery: z.union([z.enum(BUILT_IN_DELIVERIES), FolderDelivery]),
});

/** A task folder is graded as it is run, with placeholders in its credential files. The folder itself is not changed. */
export function withCredentialsReplaced(engine: Engine, task: Task): { task: Task; warnings: string[] } {
  if (isTaskId(task.id) || !hasCredentialFiles(task)) return { task, warnings: [] };
  const whole = readFullTaskFolder(task.id);
  const warnings = replaceCredentials(whole, loadLocalKey(engine.existingLibrary));
  return { task: warnings.length > 0 ? whole : task, warnings };
}

export async function readDelivery(
  engine: Engine,
  given: z.infer<typeof FolderDelivery>,
  task: Task,
): Promise<LoggedDelivery> {
  const folder = requireFolder(given.folder, 'The delivery');
  const own = BUILT_IN_DELIVERIES.find((name) => name !== 'workspace' && task.parts[name]?.root === folder);
  const known = own && builtInDelivery(task, own);
  const files = scanFolder(folder, { tracked: taskPart(task, 'workspace').entries.keys(), cache: true });
  const session = given.log === undefined ? undefined : await readLog(given.log);
  const message = given.messageFile === undefined ? given.message : readTextFile(given.messageFile, 'The message');
  const delivery: LoggedDelivery = {
    label: folder,
    files,
    message: message ?? (session ? closingMessage(session.entries) : known?.message),
    commands: session ? listCommands(session.entries) : known?.commands,
    log: session && formatTranscript(session),
    warnings: [
      ...files.unreadable.map((name) => `${name} cannot be read.`),
      ...(session?.notices.map((notice) => `In the delivery's log: ${describeNotice(notice)}`) ?? []),
      ...(known?.warnings ?? []),
    ],
  };
  return task.provenance.redactions ? redactDelivery(task, delivery, loadLocalKey(engine.existingLibrary)) : delivery;
}

/** The part of a task that grading sees. Only code checks use the reference: the LLM judge never gets it. */
export function toJudgedTask(task: Task): JudgedTask & { reference?: Folder } {
  const workspace = taskPart(task, 'workspace');
  const attachments = taskPart(task, 'attachments');
  return { instruction: renderInstruction(task.text), workspace, attachments, reference: task.parts.reference };
}

export interface GradingPlan {
  task: Task;
  items: Item[];
  delivery: LoggedDelivery;
  /** From `openPanel`. Judging costs money, so without one no model is asked and judged items stay ungraded. */
  panel?: Panel;
}

/** The one way in which a task's items are graded, for `grade`, calibration and rollouts alike. */
export function runGrading(
  { task, items, delivery, panel }: GradingPlan,
  sandbox: SandboxPolicy,
  progress: Progress,
): Promise<GradedItem[]> {
  // The times of a task folder's files are those of a checkout, and say nothing of the recorded work.
  const files = delivery.files === task.parts.original ? { ...delivery.files, times: undefined } : delivery.files;
  const context = { ...toJudgedTask(task), panel, checks: taskPart(task, 'checks'), sandbox, progress };
  return gradeItems(items, { ...delivery, files }, context);
}

export function requireItems(task: Task): Item[] {
  const { items } = requireRubric(task.text.rubric);
  if (items.length > 0) return items;
  throw new CutpointError('bad-rubric', 'The rubric has no items, so there is nothing to grade. Add some first.');
}

/** Loads the task and the delivery. With `seal`, the draft becomes a version, so that the verdicts can name it. */
export async function planGrading(
  engine: Engine,
  input: z.infer<typeof GradeInput>,
  seal: boolean,
): Promise<GradingPlan> {
  const panel = openPanel(engine, input);
  let task: Task;
  let warnings: string[] = [];
  if (isTaskId(input.task)) {
    const version = input.version ?? (seal ? sealTask(engine.library, input.task) : undefined);
    task = await loadTask(engine.library, input.task, version);
  } else {
    if (input.version !== undefined) throw badInput('A task folder has no versions.');
    ({ task, warnings } = withCredentialsReplaced(engine, readTaskFolder(input.task)));
    if (engine.existingLibrary) rememberTaskFolder(engine.library, realPath(task.id));
  }
  const items = requireItems(task);
  const delivery =
    typeof input.delivery === 'string'
      ? builtInDelivery(task, input.delivery)
      : await readDelivery(engine, input.delivery, task);
  return { task, items, delivery: { ...delivery, warnings: [...warnings, ...delivery.warnings] }, panel };
}

/** The result of a library task is saved. A task folder has no versions, so its result is only returned. */
export async function gradeDelivery(
  engine: Engine,
  input: z.infer<typeof GradeInput>,
  progress: Progress,
): Promise<Result> {
  const grading = await planGrading(engine, input, true);
  const { task, delivery, panel } = grading;
  const graded = await runGrading(grading, buildTaskPolicy(engine, task, input), progress);
  const result: Result = {
    task: task.id,
    title: task.text.title,
    delivery: delivery.label,
    message: delivery.message,
    time: Date.now(),
    sandboxed: !input.noSandbox,
    warnings: delivery.warnings,
    items: graded,
    score: computeScore(graded),
    usage: panelUsage(panel),
  };
  if (task.version === undefined) return result;
  const files = readWithCommits(delivery.files);
  return saveResult(engine.library, { ...result, version: task.version }, { ...delivery, files });
}
