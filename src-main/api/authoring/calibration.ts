// Calibration, and the wrong deliveries that an author keeps as controls.
import { z } from 'zod';
import { keptCalibration } from '../../authoring/kept-calibrations';
import { ControlName } from '../../model/calibration';
import { keptDelivery } from '../../tasks/results';
import { localKey } from '../../platform/library/local-key';
import { replaceCredentials } from '../../tasks/credentials';
import { addControl, controlNames, removeControl } from '../../tasks/controls';
import { changeTask, loadTask } from '../../tasks/store';
import { builtInDelivery, type Task, type TaskDelivery } from '../../tasks/task';
import type { Engine } from '../engine';
import { asJob, changing, procedure } from '../procedure';
import { FolderDelivery, readDelivery } from '../results/deliveries';
import { findTask, TaskInput } from '../tasks/task-origin';
import { calibrateAndKeep, CalibrationOptions, findStamped } from './calibrating';
import { Id } from './check';

export const calibration = {
  /** Grades the task's controls. The outcome is kept with the content that it was made for. */
  run: changing('tasks')
    .input(TaskInput.extend(CalibrationOptions.shape))
    .handler((call) =>
      asJob(call, 'Calibrating', async (progress) => {
        const { engine } = call.context;
        const { input } = call;
        return calibrateAndKeep(engine, await findStamped(engine, input), input, progress);
      }),
    ),

  /** Null if it was never calibrated. One that is `stale` was made for other content of the task. */
  get: procedure.input(TaskInput).handler(async ({ context: { engine }, input }) => {
    const { stamped } = await findStamped(engine, input);
    return (stamped && keptCalibration(engine.library, stamped)) ?? null;
  }),
};

const Source = z.union([z.literal('original'), z.object({ result: z.string().min(1) }), FolderDelivery]);

function deliveryFrom(engine: Engine, task: Task, from: z.infer<typeof Source>): TaskDelivery | Promise<TaskDelivery> {
  if (from === 'original') return builtInDelivery(task, from);
  return 'result' in from ? keptDelivery(engine.library, from.result) : readDelivery(engine, from, task);
}

export const controls = {
  /** Their names. */
  list: procedure
    .input(TaskInput)
    .handler(async ({ context, input }) => controlNames(await findTask(context.engine, input))),

  /** Copies a delivery that has to fail into the draft: the recorded agent's, a result's or a folder. */
  add: changing('tasks', 'task-files')
    .input(Id.extend({ name: ControlName, from: Source }))
    .handler((call) =>
      asJob(call, 'Keeping the control', async () => {
        const { engine } = call.context;
        const { id, name, from } = call.input;
        const delivery = await deliveryFrom(engine, await loadTask(engine.library, id), from);
        const replaced = await changeTask(engine.library, id, (task) => {
          addControl(task, name, delivery);
          return replaceCredentials(task, localKey(engine.library), { sources: [delivery.files] });
        });
        return { warnings: [...delivery.warnings, ...replaced] };
      }),
    ),

  /** Versions keep theirs. */
  remove: changing('tasks', 'task-files')
    .input(Id.extend({ name: z.string() }))
    .handler(({ context, input: { id, name } }) =>
      changeTask(context.engine.library, id, (task) => removeControl(task, name)),
    ),
};
