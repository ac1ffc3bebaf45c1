import { z } from 'zod';
import { comparePaths } from '../../lib/paths';
import { viewFile } from '../../platform/folders/file-view';
import { diffFolders } from '../../platform/folders/folder';
import { loadLocalKey } from '../../platform/library/local-key';
import { RemoveInput } from '../../platform/library/shared/trash';
import { IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { packTree } from '../replay/shared/file-tree';
import { findSession } from '../sessions/store/store';
import { findRenumbering } from '../sessions/store/upgrade';
import { rememberTaskFolder } from '../workspaces/hidden-folders';
import { KeepSide } from '../workspaces/supply';
import { replaceCredentials } from './credentials';
import { workspaceWarnings } from './cut';
import { DroppedFile, restoreDroppedFile, SetFileInput, setTaskFile } from './set-file';
import { renderInstruction } from './shared/instruction';
import { TASK_PARTS, TaskText } from './shared/task';
import { readLibraryTaskStatus } from './status';
import * as store from './store';
import { findOriginalRequest, hasLargeWorkspace, taskPart } from './task';
import { readInstructionFile, readRubricFile, readTaskFolder } from './task-folder';
import { describeOldNumbers, listTasksAtCuts, locateCut } from './task-numbers';

/** Without a version, the draft. */
export const VersionInput = IdInput.extend({ version: z.int().positive().optional() });
const TextFiles = z.object({ rubric: z.string().optional(), instruction: z.string().optional() });

const readTextFiles = ({ instruction, rubric }: z.infer<typeof TextFiles>): Partial<TaskText> => ({
  ...(instruction !== undefined && readInstructionFile(instruction)),
  ...(rubric !== undefined && { rubric: readRubricFile(rubric) }),
});

export const taskRoutes = {
  list: procedure.handler(async ({ context: { engine } }) =>
    (await listTasksAtCuts(engine.library)).map((task) => ({
      ...task,
      status: readLibraryTaskStatus(engine.library, task.id),
    })),
  ),

  get: procedure.input(VersionInput).handler(async ({ context: { engine }, input: { id, version } }) => {
    const task = await store.loadTask(engine.library, id, version);
    const { files, sources, dialogue, ...provenance } = task.provenance;
    const names = (part: 'workspace' | 'attachments' | 'checks'): string[] =>
      [...taskPart(task, part).entries.keys()].sort(comparePaths);
    const changes = (part: 'original' | 'reference'): ReturnType<typeof diffFolders> | undefined =>
      task.parts[part] && diffFolders(taskPart(task, 'workspace'), task.parts[part]);
    // A workspace that was edited in its folder may hold files that its provenance does not know.
    const recorded = new Set(files.map(({ path }) => path));
    const added = names('workspace').flatMap((path) =>
      recorded.has(path) ? [] : { path, certainty: 'inferred' as const },
    );
    const cited = new Set(task.text.background.flatMap(({ requests }) => requests));
    const located = locateCut(provenance, await findRenumbering(engine.library, provenance.session?.id ?? ''));
    return {
      id,
      text: task.text,
      /** `instruction.md`, exactly as the agent gets it. */
      instruction: renderInstruction(task.text),
      provenance,
      /** The text of each request that the Background cites, from which an item's quote has to come. */
      cited: (sources ?? []).filter(({ request }) => cited.has(request)),
      originalRequest: findOriginalRequest(task),
      /** False once its session was removed, so that citations lead nowhere. */
      hasSession: findSession(engine.library, provenance.session?.id ?? '') !== undefined,
      ...located,
      /** For `unpackTree`. */
      files: packTree([...files, ...added]),
      /** The window then checks the task only when asked to, since that reads every file. */
      isLarge: hasLargeWorkspace(task),
      attachments: names('attachments'),
      checks: names('checks'),
      changes: { original: changes('original'), reference: changes('reference') },
      warnings: [...workspaceWarnings(task.provenance), ...describeOldNumbers(provenance, located)],
      status: readLibraryTaskStatus(engine.library, id, version),
      /** Changes with any edit, to the text or to a file. */
      stamp: store.hashTask(engine.library, id, version),
      versions: store.listTaskVersions(engine.library, id),
      /** Absent while the draft has edits that are in no version. */
      version: version ?? store.findSealedVersion(engine.library, id),
    };
  }),

  file: procedure
    .input(VersionInput.extend({ part: z.enum(TASK_PARTS), path: z.string(), whole: z.boolean().optional() }))
    .handler(async ({ context, input: { id, version, part, path, whole } }) => {
      const task = await store.loadTask(context.engine.library, id, version);
      return {
        view: viewFile(path, taskPart(task, part).entries.get(path), whole),
        file: part === 'workspace' ? task.provenance.files.find((file) => file.path === path) : undefined,
      };
    }),

  /**
   * Saves to the draft. A typed rubric is kept even while it is not valid; one from `files` has to be.
   * With `base`, the fields as they were read, it is merged with what others have saved since. Returns the text.
   */
  edit: mutation('tasks')
    .input(
      IdInput.extend({
        fields: TaskText.partial(),
        files: TextFiles.default({}),
        base: TaskText.partial().optional(),
        keep: KeepSide,
      }),
    )
    .handler(({ context, input: { id, fields, files, ...merging } }) =>
      store.editTask(context.engine.library, id, { ...readTextFiles(files), ...fields }, merging),
    ),

  /** Makes the draft a version, unless it is one already. */
  seal: mutation('tasks')
    .input(IdInput)
    .handler(({ context, input }) => ({ version: store.sealTask(context.engine.library, input.id) })),

  /**
   * Supplies or drops a file of the workspace, the attachments or the checks. `base` is as for `edit`.
   * Dropping a stored attachment or check answers with what `restoreFile` needs.
   */
  setFile: mutation('tasks', 'task-files')
    .input(SetFileInput)
    .handler(({ context, input }) => setTaskFile(context.engine.library, input)),

  /** Undoes a drop, unless the file's space has been reclaimed or its path taken since. */
  restoreFile: mutation('tasks', 'task-files')
    .input(DroppedFile)
    .handler(({ context, input }) => restoreDroppedFile(context.engine.library, input)),

  /** Takes a task folder in as a new task, or as the next version of the task `into`. */
  importFolder: mutation('tasks', 'task-files')
    .input(z.object({ folder: z.string().min(1), into: z.string().optional() }))
    .handler(
      job('Reading the task folder', async ({ library }, { folder, into }) => {
        const task = readTaskFolder(folder, { audit: true });
        const warnings = replaceCredentials(task, loadLocalKey(library));
        const id = into ?? (await store.createTask(library, task));
        if (into !== undefined) await store.replaceDraft(library, id, task);
        rememberTaskFolder(library, task.id);
        return { id, version: store.sealTask(library, id), warnings };
      }),
    ),

  remove: mutation('tasks', 'results')
    .input(IdInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id } = call.input;
      const { title } = store.readDraftText(library, id);
      return removeItem(call, { kind: 'task', id, title }, () => store.deleteTask(library, id));
    }),
};
