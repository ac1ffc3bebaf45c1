// Routes that help an author: suggested cuts, drafts, `check` and calibration.
import { z } from 'zod';
import { cancelOnly, IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { Item } from '../grading/shared/rubric';
import { listControls, removeControl } from '../tasks/controls';
import { findTask, requireTaskOrigin, TaskInput } from '../tasks/find-task';
import { changeTask, loadTask } from '../tasks/store';
import { CutInput, openSession } from '../workspaces/open-session';
import { addAttachment } from './attach';
import { findCalibration } from './calibration/store';
import { estimateDraft } from './draft-estimate';
import { draftBackground, DrafterInput, proposeItems } from './draft-task';
import { scrubHistory } from './redact';
import {
  changeNamedTask,
  DismissInput,
  dismissProblems,
  readOutsideContent,
  redactNamedTask,
} from './resolve-problems';
import { acceptProposals } from './rubric/accept-proposals';
import { calibrateAndSave, CalibrationOptions, ControlSource, findStampedTask, saveControl } from './run-calibration';
import { runCheck } from './run-check';
import { ControlName } from './shared/calibration';
import { listAdvice, listProposals, rejectProposals } from './store';
import { suggestCuts, SuggestInput } from './suggest-cuts';

const DraftInput = IdInput.extend(DrafterInput.shape);
/** A library id or a task folder. */
const NamedInput = z.object({ id: z.string().min(1) });
const LibraryTaskInput = z.object({
  id: z
    .string()
    .refine(
      (id) => /^t-[\da-f]+$/.test(id),
      'Only a task in the library can be changed. Take a folder in with `cutpoint task import`',
    ),
});

const suggestions = {
  /** The best cuts of one session or, without one, of the library. With `model: false` it asks no LLM for titles. */
  list: procedure.input(SuggestInput.prefault({})).handler(job('Suggesting cuts', suggestCuts)),
};

const background = {
  /** What binds at a cut, and what was left out and why. `tasks.cut` takes the statements as its `background`. */
  draft: procedure
    .input(CutInput.extend(DrafterInput.shape))
    .handler(async (call) =>
      draftBackground(call, { open: await openSession(call.context.engine, call.input), at: call.input.at }),
    ),

  /** The same for a task's own cut. `tasks.edit` takes the statements that the author wants. */
  forTask: procedure.input(DraftInput).handler(async (call) => {
    const { engine } = call.context;
    return draftBackground(call, await requireTaskOrigin(engine, await loadTask(engine.library, call.input.id)));
  }),
};

const proposals = {
  list: procedure.input(IdInput).handler(({ context, input }) => listProposals(context.engine.library, input.id)),

  /** What a model proposed besides items: a title, a restated request, hidden tests and concerns. */
  advice: procedure.input(IdInput).handler(({ context, input }) => listAdvice(context.engine.library, input.id)),

  /** Adds new proposals to those that the task has. The rubric stays as it is. */
  draft: mutation('tasks').input(DraftInput).handler(job('Drafting rubric items', proposeItems)),

  /** Puts items and advice into the draft, an item as proposed or as `edited`. A rejected one may still be accepted. */
  accept: mutation('tasks', 'task-files')
    .input(
      IdInput.extend({
        proposals: z.array(z.object({ id: z.int(), edited: Item.omit({ id: true }).optional() })).min(1),
      }),
    )
    .handler(({ context, input }) => acceptProposals(context.engine.library, input.id, input.proposals)),

  reject: mutation('tasks')
    .input(IdInput.extend({ proposals: z.array(z.int()).min(1) }))
    .handler(({ context, input }) => rejectProposals(context.engine.library, input.id, input.proposals)),
};

const drafting = {
  /** What a draft would cost with an empty cache and no retry. No LLM is asked. */
  estimate: procedure
    .input(IdInput.extend({ of: z.enum(['background', 'items']) }))
    .handler(({ context, input, signal }) => estimateDraft(context.engine, input, cancelOnly(signal))),
};

const checks = {
  /** For the editor, after every edit. It is no job, and leaves the status alone. */
  problems: procedure
    .input(TaskInput)
    .handler(({ context, input, signal }) => runCheck(context.engine, input, cancelOnly(signal))),

  /** A task with no problems becomes `checked`, and one with some a draft. */
  run: mutation('tasks')
    .input(TaskInput)
    .handler(job('Checking the task', (engine, input, progress) => runCheck(engine, input, progress, 'checked'))),

  /** Refuses a task that has problems or fails calibration. A draft is sealed. */
  approve: mutation('tasks')
    .input(TaskInput)
    .handler(job('Approving the task', (engine, input, progress) => runCheck(engine, input, progress, 'approved'))),

  /** Records why problems are false alarms. With a `reason` of null they count again, in the task and its project. */
  dismiss: mutation('tasks')
    .input(DismissInput)
    .handler(({ context, input }) => dismissProblems(context.engine, input)),

  /** Replaces every secret, e-mail address and home folder in a draft or a folder, but those that were dismissed. */
  redact: mutation('tasks', 'task-files').input(NamedInput).handler(job('Redacting the task', redactNamedTask)),

  /** Empties a file's earlier versions, or a commit's message, in the task's git history. */
  scrub: mutation('tasks', 'task-files')
    .input(NamedInput.extend({ path: z.string().min(1) }))
    .handler(
      job('Rewriting the history', (engine, { id, path }) =>
        changeNamedTask(engine, id, (task) => scrubHistory(task, path)),
      ),
    ),

  /** `outside` comes from a problem's action. Without `from`, a path on this machine, it is what the log shows of it. */
  attach: mutation('tasks', 'task-files')
    .input(LibraryTaskInput.extend({ outside: z.string().min(1), from: z.string().min(1).optional() }))
    .handler(
      job('Attaching', async (engine, { id, outside, from }) => {
        const content = await readOutsideContent(engine, id, outside, from);
        return { name: await changeTask(engine.library, id, (task) => addAttachment(task, outside, content)) };
      }),
    ),
};

const calibration = {
  /** Grades the task's controls. The outcome is saved for this exact content of the task. */
  run: mutation('tasks')
    .input(TaskInput.extend(CalibrationOptions.shape))
    .handler(
      job('Calibrating', async (engine, input, progress) =>
        calibrateAndSave(engine, await findStampedTask(engine, input), input, progress),
      ),
    ),

  /** Null if it was never calibrated. One that is `stale` was made before the task was edited. */
  get: procedure.input(TaskInput).handler(async ({ context: { engine }, input }) => {
    const { stamped } = await findStampedTask(engine, input);
    return (stamped && findCalibration(engine.library, stamped)) ?? null;
  }),
};

const controls = {
  /** Their names. */
  list: procedure
    .input(TaskInput)
    .handler(async ({ context, input }) => listControls(await findTask(context.engine, input))),

  /** Copies a delivery that has to fail into the draft: the recorded agent's, a result's or a folder. */
  add: mutation('tasks', 'task-files')
    .input(LibraryTaskInput.extend({ name: ControlName, from: ControlSource }))
    .handler(job('Keeping the control', saveControl)),

  /** Sealed versions keep theirs. */
  remove: mutation('tasks', 'task-files')
    .input(LibraryTaskInput.extend({ name: z.string() }))
    .handler(({ context, input: { id, name } }) =>
      changeTask(context.engine.library, id, (task) => removeControl(task, name)),
    ),
};

export const authoringRouter = { suggestions, background, proposals, drafting, check: checks, calibration, controls };
