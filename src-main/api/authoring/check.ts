// Finding a task's problems, and the actions that mend them.
import { z } from 'zod';
import { attach } from '../../authoring/attach';
import { seenOutside } from '../../authoring/evidence';
import { CutpointError } from '../../model/errors';
import { UNWATCHED } from '../../model/job';
import { listSome } from '../../model/words';
import { requireFolder, statOf } from '../../platform/disk';
import { fileOf, type Folder, type FolderEntry } from '../../platform/folder';
import { scanFolder } from '../../platform/scan';
import { changeTask, loadTask } from '../../tasks/store';
import { check as checkNamed } from './checking';
import { mending } from './mending';
import type { Engine } from '../engine';
import { fileOnDisk } from '../tasks/file-choice';
import { asJob, changing, procedure } from '../procedure';
import { originOf, TaskInput } from '../tasks/task-origin';

export const Id = z.object({
  id: z
    .string()
    .refine(
      (id) => /^t-[\da-f]+$/.test(id),
      'Only a task in the library can be changed. Take a folder in with `cutpoint task import`',
    ),
});

/** A log or task folder is untrusted, so the place that it names is never opened. The author says where the bytes are. */
async function outsideContent(engine: Engine, id: string, place: string, from?: string): Promise<FolderEntry | Folder> {
  if (from !== undefined) {
    if (!statOf(from)?.isDirectory()) return fileOnDisk(from, 'The file to attach');
    const scan = scanFolder(requireFolder(from, 'The folder to attach'));
    if (scan.unreadable.length === 0) return scan;
    throw new CutpointError('bad-input', `In ${from}, ${listSome(scan.unreadable)} cannot be read.`);
  }
  const origin = await originOf(engine, await loadTask(engine.library, id));
  const seen = origin && seenOutside(origin.open.session, origin.at, place);
  if (seen !== undefined) return fileOf(seen);
  throw new CutpointError(
    'not-found',
    `The log does not hold all of ${place}. Give the file or folder to attach for it.`,
  );
}

export const check = {
  /** For the editor, after every edit. It is no job, and leaves the status alone. */
  problems: procedure
    .input(TaskInput)
    .handler(({ context, input, signal = UNWATCHED.signal }) =>
      checkNamed(context.engine, input, { ...UNWATCHED, signal }),
    ),

  /** A task with no problems becomes `checked`, and one with some a draft. */
  run: changing('tasks')
    .input(TaskInput)
    .handler((call) =>
      asJob(call, 'Checking the task', (progress) => checkNamed(call.context.engine, call.input, progress, 'checked')),
    ),

  /** Refuses a task with problems, or one that its calibration speaks against. A draft is sealed. */
  approve: changing('tasks')
    .input(TaskInput)
    .handler((call) =>
      asJob(call, 'Approving the task', (progress) =>
        checkNamed(call.context.engine, call.input, progress, 'approved'),
      ),
    ),

  ...mending,

  /** `outside` comes from a problem's action. Without `from`, a path on this machine, it is what the log shows of it. */
  attach: changing('tasks', 'task-files')
    .input(Id.extend({ outside: z.string().min(1), from: z.string().min(1).optional() }))
    .handler((call) =>
      asJob(call, 'Attaching', async () => {
        const { engine } = call.context;
        const { id, outside, from } = call.input;
        const content = await outsideContent(engine, id, outside, from);
        return { name: await changeTask(engine.library, id, (task) => attach(task, outside, content)) };
      }),
    ),
};
