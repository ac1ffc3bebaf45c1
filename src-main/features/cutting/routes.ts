import { z } from 'zod';
import { AllowedSecrets } from '../../platform/secrets/export-gate';
import { cancelOnly, IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { draftInstruction } from '../authoring/draft-instruction';
import { readSurroundings } from '../authoring/surroundings';
import { buildTaskPolicy } from '../environments/task-policy';
import { Item } from '../grading/shared/rubric';
import type { GradedItem } from '../grading/shared/verdict';
import { runGrading } from '../results/grade-delivery';
import { VersionInput } from '../tasks/routes';
import { BUILT_IN_DELIVERIES, type BuiltInDelivery } from '../tasks/shared/task';
import { loadTask } from '../tasks/store';
import { builtInDelivery } from '../tasks/task';
import { CutInput, openSession } from '../workspaces/open-session';
import { SandboxInput } from '../workspaces/sandbox-policy';
import { addDialogue } from './add-dialogue';
import { cutAndSaveTask, CutTaskInput, saveTaskFolder } from './cut-task';
import { ReferenceInput, setReference } from './reference';

/** The `tasks.*` routes that need a session, the grader or the secret scan. */
export const cuttingRoutes = {
  cut: mutation('tasks', 'sessions').input(CutTaskInput).handler(job('Cutting a task', cutAndSaveTask)),

  /** From the cut before request `at` (one past the last request is the session's end), from a folder, or none. */
  setReference: mutation('tasks', 'task-files')
    .input(ReferenceInput)
    .handler(job('Setting the reference', setReference)),

  /** Reads the dialogue before the cut into the draft, for the history arm. A new task has it already. */
  addDialogue: mutation('tasks', 'task-files').input(IdInput).handler(job('Adding the dialogue', addDialogue)),

  /** What an item gives on each delivery that the draft holds. Nothing is saved. */
  tryItem: procedure
    .input(IdInput.extend({ item: Item, ...SandboxInput.shape }))
    .handler(async ({ context: { engine }, input, signal }) => {
      const task = await loadTask(engine.library, input.id);
      const policy = buildTaskPolicy(engine, task, input);
      const findings: Partial<Record<BuiltInDelivery, GradedItem>> = {};
      for (const name of BUILT_IN_DELIVERIES.filter((part) => part === 'workspace' || task.parts[part])) {
        const delivery = builtInDelivery(task, name);
        [findings[name]] = await runGrading({ task, items: [input.item], delivery }, policy, cancelOnly(signal));
      }
      return findings;
    }),

  saveFolder: mutation('tasks')
    .input(VersionInput.extend({ out: z.string().min(1), ...AllowedSecrets.shape }))
    .handler(job('Writing the task folder', saveTaskFolder)),
};

/** `workspace.draft`: the instruction that a task cut here would start with. */
export const draftAtCut = procedure.input(CutInput).handler(async ({ context: { engine }, input }) => {
  const open = await openSession(engine, input);
  return draftInstruction(open.session, input.at, await readSurroundings(open, input.at, input.base));
});
