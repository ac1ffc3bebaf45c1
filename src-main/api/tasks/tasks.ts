import { z } from 'zod';
import { storedStatus } from '../../authoring/status';
import { renderInstruction } from '../../model/instruction';
import { comparePaths } from '../../model/paths';
import { TASK_PARTS, TaskText } from '../../model/task';
import { packTree } from '../../model/tree';
import { Removing } from '../../model/upkeep';
import { viewFile } from '../../platform/file-view';
import { changesBetween } from '../../platform/folder';
import { localKey } from '../../platform/library/local-key';
import { findSession } from '../../sessions/store';
import { replaceCredentials } from '../../tasks/credentials';
import { taskWarnings } from '../../tasks/cut';
import * as store from '../../tasks/store';
import { partOf } from '../../tasks/task';
import { readInstructionFile, readRubricFile, readTaskFolder } from '../../tasks/task-folder';
import { changing, IdInput, job, procedure } from '../procedure';
import { removeItem } from '../upkeep/removing';
import { DroppedFile, KeepSide, restoreDropped, SetFileInput, setTaskFile } from './dropped-file';

/** Without a version, the draft. */
export const VersionInput = IdInput.extend({ version: z.int().positive().optional() });
const TextFiles = z.object({ rubric: z.string().optional(), instruction: z.string().optional() });

export const taskRoutes = {
  list: procedure.handler(({ context: { engine } }) =>
    store.listTasks(engine.library).map((task) => ({ ...task, status: storedStatus(engine.library, task.id) })),
  ),

  get: procedure.input(VersionInput).handler(async ({ context: { engine }, input: { id, version } }) => {
    const task = await store.loadTask(engine.library, id, version);
    const { files, sources, ...provenance } = task.provenance;
    const names = (part: 'workspace' | 'attachments' | 'checks'): string[] =>
      [...partOf(task, part).entries.keys()].sort(comparePaths);
    const changes = (part: 'original' | 'reference'): ReturnType<typeof changesBetween> | undefined =>
      task.parts[part] && changesBetween(partOf(task, 'workspace'), task.parts[part]);
    // A workspace that was edited in its folder may hold files that its provenance does not know.
    const recorded = new Set(files.map(({ path }) => path));
    const added = names('workspace').flatMap((path) =>
      recorded.has(path) ? [] : { path, certainty: 'inferred' as const },
    );
    return {
      id,
      text: task.text,
      /** `instruction.md`, exactly as the agent gets it. */
      instruction: renderInstruction(task.text),
      provenance,
      /** False once its session was removed, so that citations lead nowhere. */
      hasSession: findSession(engine.library, provenance.session?.id ?? '') !== undefined,
      /** For `unpackTree`. */
      files: packTree([...files, ...added]),
      attachments: names('attachments'),
      checks: names('checks'),
      changes: { original: changes('original'), reference: changes('reference') },
      warnings: taskWarnings(task.provenance),
      status: storedStatus(engine.library, id, version),
      /** Changes with any edit, to the text or to a file. */
      stamp: store.stampOf(engine.library, id, version),
      versions: store.taskVersions(engine.library, id),
      /** Absent while the draft has edits that are in no version. */
      version: version ?? store.sealedVersion(engine.library, id),
    };
  }),

  file: procedure
    .input(VersionInput.extend({ part: z.enum(TASK_PARTS), path: z.string(), whole: z.boolean().optional() }))
    .handler(async ({ context, input: { id, version, part, path, whole } }) => {
      const task = await store.loadTask(context.engine.library, id, version);
      return {
        view: viewFile(path, partOf(task, part).entries.get(path), whole),
        file: part === 'workspace' ? task.provenance.files.find((file) => file.path === path) : undefined,
      };
    }),

  /**
   * Saves to the draft. A typed rubric is kept even while it is not valid; one from `files` has to be.
   * With `base`, the fields as they were read, it is merged with what others have saved since.
   */
  edit: changing('tasks')
    .input(
      IdInput.extend({
        fields: TaskText.partial(),
        files: TextFiles.default({}),
        base: TaskText.partial().optional(),
        keep: KeepSide,
      }),
    )
    .handler(({ context, input: { id, fields, files, ...editing } }) =>
      store.editTask(
        context.engine.library,
        id,
        {
          ...(files.instruction === undefined ? {} : readInstructionFile(files.instruction)),
          ...(files.rubric === undefined ? {} : { rubric: readRubricFile(files.rubric) }),
          ...fields,
        },
        editing,
      ),
    ),

  /** Makes the draft a version, unless it is one already. */
  seal: changing('tasks')
    .input(IdInput)
    .handler(({ context, input }) => ({ version: store.sealTask(context.engine.library, input.id) })),

  /**
   * Supplies or drops a file of the workspace, the attachments or the checks. `base` is as for `edit`.
   * Dropping a stored attachment or check answers with what `restoreFile` needs.
   */
  setFile: changing('tasks', 'task-files')
    .input(SetFileInput)
    .handler(({ context, input }) => setTaskFile(context.engine.library, input)),

  /** Undoes a drop, unless the file's space has been reclaimed or its path taken since. */
  restoreFile: changing('tasks', 'task-files')
    .input(DroppedFile)
    .handler(({ context, input }) => restoreDropped(context.engine.library, input)),

  /** Takes a task folder in as a new task, or as the next version of the task `into`. */
  importFolder: changing('tasks', 'task-files')
    .input(z.object({ folder: z.string().min(1), into: z.string().optional() }))
    .handler(
      job('Reading the task folder', async ({ library }, { folder, into }) => {
        const task = readTaskFolder(folder, { audit: true });
        const warnings = replaceCredentials(task, localKey(library));
        const id = into ?? (await store.createTask(library, task));
        if (into !== undefined) await store.replaceDraft(library, id, task);
        store.rememberTaskFolder(library, task.id);
        return { id, version: store.sealTask(library, id), warnings };
      }),
    ),

  remove: changing('tasks', 'results')
    .input(IdInput.extend(Removing.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id } = call.input;
      const { title } = store.draftText(library, id);
      return removeItem(call, { kind: 'task', id, title }, () => store.deleteTask(library, id));
    }),
};
