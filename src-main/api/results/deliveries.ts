// Reading a delivery, and grading it against a task.
import { z } from 'zod';
import { gradeItems } from '../../grading/grade';
import type { JudgedTask, Panel } from '../../grading/judge/judge';
import { transcriptOf } from '../../grading/judge/transcript';
import { CutpointError } from '../../model/errors';
import { renderInstruction } from '../../model/instruction';
import type { Progress } from '../../model/job';
import type { Item } from '../../model/rubric';
import { readRubric } from '../../model/rubric-text';
import { closingMessage, commandsRun, describeNotice } from '../../model/session';
import { BUILT_IN_DELIVERIES } from '../../model/task';
import { type GradedItem, type Result, scoreOf } from '../../model/verdict';
import { readTextFile, realPath, requireFolder, statOf } from '../../platform/disk';
import type { Folder } from '../../platform/folder';
import { withCommits } from '../../platform/git/pack';
import { localKey } from '../../platform/library/local-key';
import { scanFolder } from '../../platform/scan';
import { readWholeTask } from '../../rollouts/suite-folder';
import { readLog } from '../../sessions/read';
import { type LoggedDelivery, saveResult } from '../../tasks/results';
import { loadTask, rememberTaskFolder, sealTask } from '../../tasks/store';
import { hasCredentialFiles, replaceCredentials, withTaskCredentials } from '../../tasks/credentials';
import { builtInDelivery, partOf, type Task } from '../../tasks/task';
import { readTaskFolder } from '../../tasks/task-folder';
import type { Engine } from '../engine';
import { SandboxInput, taskPolicy } from '../rollouts/hidden';
import { panelFor, PanelInput, usageOf } from '../models/model-access';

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

const isTaskId = (name: string): boolean => /^t-[\da-f]+$/.test(name) && !statOf(name);

/** A task folder is graded as it is run: with the values of its credential files replaced. The folder is not changed. */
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

/** The reference is for the checks, which are tried on it. The judge never sees it. */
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

export function gradeWith(
  engine: Engine,
  { task, items, delivery, panel }: Grading,
  input: SandboxInput,
  progress?: Progress,
): Promise<GradedItem[]> {
  // The times of a task folder's files are those of a checkout, and say nothing of the recorded work.
  const files = delivery.files === task.parts.original ? { ...delivery.files, times: undefined } : delivery.files;
  return gradeItems(
    items,
    { ...delivery, files },
    {
      ...judgedTask(task),
      panel,
      checks: partOf(task, 'checks'),
      sandbox: taskPolicy(engine, task, input),
      progress,
    },
  );
}

export function itemsOf(task: Task): Item[] {
  const { items } = readRubric(task.text.rubric);
  if (items.length > 0) return items;
  throw new CutpointError('bad-rubric', 'The rubric has no items, so there is nothing to grade. Add some first.');
}

/** `seal`: make a version of the draft, so that verdicts can name it. */
export async function gradingOf(engine: Engine, order: z.infer<typeof GradeOrder>, seal: boolean): Promise<Grading> {
  const panel = panelFor(engine, order);
  let task: Task;
  let warnings: string[] = [];
  if (isTaskId(order.task)) {
    const version = order.version ?? (seal ? sealTask(engine.library, order.task) : undefined);
    task = await loadTask(engine.library, order.task, version);
  } else {
    if (order.version !== undefined) throw new CutpointError('bad-input', 'A task folder has no versions.');
    ({ task, warnings } = asItIsRun(engine, readTaskFolder(order.task)));
    if (engine.existingLibrary) rememberTaskFolder(engine.library, realPath(task.id));
  }
  const items = itemsOf(task);
  const delivery =
    typeof order.delivery === 'string'
      ? builtInDelivery(task, order.delivery)
      : await readDelivery(engine, order.delivery, task);
  return { task, items, delivery: { ...delivery, warnings: [...warnings, ...delivery.warnings] }, panel };
}

/** The result of a library task is kept. A task folder has no versions, so its result is only returned. */
export async function grade(engine: Engine, order: z.infer<typeof GradeOrder>, progress: Progress): Promise<Result> {
  const grading = await gradingOf(engine, order, true);
  const { task, delivery, panel } = grading;
  const graded = await gradeWith(engine, grading, order, progress);
  const result: Result = {
    task: task.id,
    title: task.text.title,
    delivery: delivery.label,
    message: delivery.message,
    time: Date.now(),
    sandboxed: !order.noSandbox,
    warnings: delivery.warnings,
    items: graded,
    score: scoreOf(graded),
    usage: usageOf(panel),
  };
  return task.version === undefined
    ? result
    : saveResult(
        engine.library,
        { ...result, version: task.version },
        { ...delivery, files: withCommits(delivery.files) },
      );
}
