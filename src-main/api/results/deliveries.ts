// Reading a delivery, and grading it against a task.
import { z } from 'zod';
import { gradeItems } from '../../grading/grade';
import type { JudgedTask, Panel } from '../../grading/context';
import { transcriptOf } from '../../grading/judge/transcript';
import { CutpointError } from '../../model/errors';
import { renderInstruction } from '../../model/instruction';
import type { Progress } from '../../model/job';
import type { Item } from '../../model/rubric';
import { readRubric } from '../../model/rubric-text';
import { closingMessage, commandsRun, describeNotice } from '../../model/session';
import { BUILT_IN_DELIVERIES } from '../../model/task';
import { type GradedItem, type Result, scoreOf } from '../../model/verdict';
import { readTextFile, realPath, requireFolder } from '../../platform/disk';
import type { Folder } from '../../platform/folder';
import { withCommits } from '../../platform/git/pack';
import { localKey } from '../../platform/library/local-key';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import { scanFolder } from '../../platform/scan';
import { readWholeTask } from '../../rollouts/suite-folder';
import { readLog } from '../../sessions/read';
import { hasCredentialFiles, replaceCredentials, withTaskCredentials } from '../../tasks/credentials';
import { type LoggedDelivery, saveResult } from '../../tasks/results';
import { loadTask, rememberTaskFolder, sealTask } from '../../tasks/store';
import { builtInDelivery, partOf, type Task } from '../../tasks/task';
import { readTaskFolder } from '../../tasks/task-folder';
import type { Engine } from '../engine';
import { panelFor, PanelInput, usageOf } from '../models/model-access';
import { SandboxInput } from '../rollouts/hidden';
import { taskPolicy } from '../rollouts/task-policy';
import { isTaskId } from '../tasks/task-origin';

export const FolderDelivery = z.object({
  folder: z.string().min(1),
  /** The closing message itself, or the file that holds it. Without either it is taken from the log. */
  message: z.string().optional(),
  messageFile: z.string().optional(),
  log: z.string().optional(),
});

export const GradeOrder = SandboxInput.extend({
  ...PanelInput.shape,
  /** A library id or a task folder. */
  task: z.string().min(1),
  /** By default the draft, which grading seals. */
  version: z.int().positive().optional(),
  delivery: z.union([z.enum(BUILT_IN_DELIVERIES), FolderDelivery]),
});

/** A task folder is graded as it is run, with placeholders in its credential files. The folder itself is not changed. */
export function asItIsRun(engine: Engine, task: Task): { task: Task; warnings: string[] } {
  if (isTaskId(task.id) || !hasCredentialFiles(task)) return { task, warnings: [] };
  const whole = readWholeTask(task.id);
  const warnings = replaceCredentials(whole, localKey(engine.existingLibrary));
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
  const files = scanFolder(folder, { tracked: partOf(task, 'workspace').entries.keys() });
  const session = given.log === undefined ? undefined : await readLog(given.log);
  const message = given.messageFile === undefined ? given.message : readTextFile(given.messageFile, 'The message');
  const delivery: LoggedDelivery = {
    label: folder,
    files,
    message: message ?? (session ? closingMessage(session.entries) : known?.message),
    commands: session ? commandsRun(session.entries) : known?.commands,
    log: session && transcriptOf(session),
    warnings: [
      ...files.unreadable.map((name) => `${name} cannot be read.`),
      ...(session?.notices.map((notice) => `In the delivery's log: ${describeNotice(notice)}`) ?? []),
      ...(known?.warnings ?? []),
    ],
  };
  return task.provenance.redactions ? withTaskCredentials(task, delivery, localKey(engine.existingLibrary)) : delivery;
}

/** The part of a task that grading sees. Only code checks use the reference: the LLM judge never gets it. */
export function judgedTask(task: Task): JudgedTask & { reference?: Folder } {
  const workspace = partOf(task, 'workspace');
  const attachments = partOf(task, 'attachments');
  return { instruction: renderInstruction(task.text), workspace, attachments, reference: task.parts.reference };
}

export interface Grading {
  task: Task;
  items: Item[];
  delivery: LoggedDelivery;
  /** From `panelFor`. Judging costs money, so without one no model is asked and judged items stay ungraded. */
  panel?: Panel;
}

/** The one way in which a task's items are graded, for `grade`, calibration and rollouts alike. */
export function gradeWith(
  { task, items, delivery, panel }: Grading,
  sandbox: SandboxPolicy,
  progress: Progress,
): Promise<GradedItem[]> {
  // The times of a task folder's files are those of a checkout, and say nothing of the recorded work.
  const files = delivery.files === task.parts.original ? { ...delivery.files, times: undefined } : delivery.files;
  const context = { ...judgedTask(task), panel, checks: partOf(task, 'checks'), sandbox, progress };
  return gradeItems(items, { ...delivery, files }, context);
}

export function itemsOf(task: Task): Item[] {
  const { items } = readRubric(task.text.rubric);
  if (items.length > 0) return items;
  throw new CutpointError('bad-rubric', 'The rubric has no items, so there is nothing to grade. Add some first.');
}

/** Loads the task and the delivery. With `seal`, the draft becomes a version, so that the verdicts can name it. */
export async function gradingOf(engine: Engine, input: z.infer<typeof GradeOrder>, seal: boolean): Promise<Grading> {
  const panel = panelFor(engine, input);
  let task: Task;
  let warnings: string[] = [];
  if (isTaskId(input.task)) {
    const version = input.version ?? (seal ? sealTask(engine.library, input.task) : undefined);
    task = await loadTask(engine.library, input.task, version);
  } else {
    if (input.version !== undefined) throw new CutpointError('bad-input', 'A task folder has no versions.');
    ({ task, warnings } = asItIsRun(engine, readTaskFolder(input.task)));
    if (engine.existingLibrary) rememberTaskFolder(engine.library, realPath(task.id));
  }
  const items = itemsOf(task);
  const delivery =
    typeof input.delivery === 'string'
      ? builtInDelivery(task, input.delivery)
      : await readDelivery(engine, input.delivery, task);
  return { task, items, delivery: { ...delivery, warnings: [...warnings, ...delivery.warnings] }, panel };
}

/** The result of a library task is saved. A task folder has no versions, so its result is only returned. */
export async function grade(engine: Engine, input: z.infer<typeof GradeOrder>, progress: Progress): Promise<Result> {
  const grading = await gradingOf(engine, input, true);
  const { task, delivery, panel } = grading;
  const graded = await gradeWith(grading, taskPolicy(engine, task, input), progress);
  const result: Result = {
    task: task.id,
    title: task.text.title,
    delivery: delivery.label,
    message: delivery.message,
    time: Date.now(),
    sandboxed: !input.noSandbox,
    warnings: delivery.warnings,
    items: graded,
    score: scoreOf(graded),
    usage: usageOf(panel),
  };
  if (task.version === undefined) return result;
  const files = withCommits(delivery.files);
  return saveResult(engine.library, { ...result, version: task.version }, { ...delivery, files });
}
