import { ORPCError } from '@orpc/server';
import { z } from 'zod';
import { storedStatus } from '../../authoring/status';
import { CutpointError } from '../../model/errors';
import { renderInstruction } from '../../model/instruction';
import { comparePaths, isWorkspacePath } from '../../model/paths';
import { Item } from '../../model/rubric';
import { BUILT_IN_DELIVERIES, type BuiltInDelivery, TASK_PARTS, TaskText } from '../../model/task';
import { packTree } from '../../model/tree';
import { Removing } from '../../model/upkeep';
import type { GradedItem } from '../../model/verdict';
import { viewFile } from '../../platform/file-view';
import { changesBetween, folderOf } from '../../platform/folder';
import { Allowing } from '../../platform/gate';
import { withCommits } from '../../platform/git/pack';
import { checkDecision } from '../../replay/decisions';
import { findSession } from '../../sessions/store';
import { localKey } from '../../platform/library/local-key';
import { replaceCredentials } from '../../tasks/credentials';
import { taskWarnings } from '../../tasks/cut';
import { EditConflict, mergeValue, SIDES } from '../../tasks/merge';
import { decideTaskFile } from '../../tasks/repair';
import * as store from '../../tasks/store';
import { builtInDelivery, partOf } from '../../tasks/task';
import { readInstructionFile, readRubricFile, readTaskFolder } from '../../tasks/task-folder';
import { cut, CutOrder, deliveryFromCut, saveTaskFolder } from './cutting';
import { FolderDelivery, gradeWith, readDelivery } from '../results/deliveries';
import { DroppedFile, restoreDropped } from './dropped-file';
import { decisionOf, FileOrder } from './file-choice';
import { SandboxInput } from '../rollouts/hidden';
import { asJob, changing, procedure } from '../procedure';
import { removeItem } from '../upkeep/removing';

const Id = z.object({ id: z.string() });
/** Without a version, the draft. */
const Versioned = Id.extend({ version: z.int().positive().optional() });
const TextFiles = z.object({ rubric: z.string().optional(), instruction: z.string().optional() });

/** Whose change stays where two cannot be merged. Without it, that is an error with the code `conflict`. */
const Keep = z.enum(SIDES).optional();

const merging = (base: typeof procedure): typeof procedure =>
  base.use(async ({ next }) => {
    try {
      return await next();
    } catch (error) {
      throw error instanceof EditConflict ? new ORPCError('conflict', { status: 400, message: error.message }) : error;
    }
  });

export const tasks = {
  list: procedure.handler(({ context: { engine } }) =>
    store.listTasks(engine.library).map((task) => ({ ...task, status: storedStatus(engine.library, task.id) })),
  ),

  cut: changing('tasks', 'sessions')
    .input(CutOrder)
    .handler((call) => asJob(call, 'Cutting a task', (progress) => cut(call.context.engine, call.input, progress))),

  get: procedure.input(Versioned).handler(async ({ context: { engine }, input: { id, version } }) => {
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
    .input(Versioned.extend({ part: z.enum(TASK_PARTS), path: z.string(), whole: z.boolean().optional() }))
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
  edit: merging(changing('tasks'))
    .input(
      Id.extend({
        fields: TaskText.partial(),
        files: TextFiles.default({}),
        base: TaskText.partial().optional(),
        keep: Keep,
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
    .input(Id)
    .handler(({ context, input }) => ({ version: store.sealTask(context.engine.library, input.id) })),

  /**
   * Supplies or drops a file of the workspace, the attachments or the checks. `base` is as for `edit`.
   * Dropping a stored attachment or check answers with what `restoreFile` needs.
   */
  setFile: merging(changing('tasks', 'task-files'))
    .input(
      Id.extend({
        part: z.enum(['workspace', 'attachments', 'checks']),
        ...FileOrder.shape,
        base: z.string().optional(),
        keep: Keep,
      }),
    )
    .handler(({ context, input }) => {
      const { path, base, keep } = input;
      if (!isWorkspacePath(input.path))
        throw new CutpointError('bad-input', `${input.path} is not a path inside the task.`);
      return store.changeTask(context.engine.library, input.id, (task): DroppedFile | undefined => {
        let { choose } = input;
        if (choose.choice === 'text' && base !== undefined) {
          const now = viewFile(path, partOf(task, input.part).entries.get(path), true);
          const theirs = now.form === 'text' ? now.text : undefined;
          const text = mergeValue(path, { base, mine: choose.text, theirs }, keep);
          if (text === undefined) return;
          choose = { ...choose, text };
        }
        const decision = decisionOf({ ...input, choose });
        if (input.part === 'workspace') return void decideTaskFile(task, decision);
        const { entries } = (task.parts[input.part] ??= folderOf());
        checkDecision(decision, [...entries.keys()]);
        // Typed text has no mode of its own, and a script must still run after an edit.
        const was = entries.get(input.path);
        if (decision.supplied && input.choose.choice === 'text')
          decision.supplied.executable = input.choose.text.startsWith('#!') || (was?.kind === 'file' && was.executable);
        if (decision.supplied) return void entries.set(path, decision.supplied);
        entries.delete(path);
        const oid = was?.kind === 'file' && was.content.oid;
        return oid ? { id: input.id, part: input.part, path, oid, executable: was.executable } : undefined;
      });
    }),

  /** Undoes a drop, unless the file's space has been reclaimed or its path taken since. */
  restoreFile: changing('tasks', 'task-files')
    .input(DroppedFile)
    .handler(({ context, input }) => restoreDropped(context.engine.library, input)),

  /** From the cut before request `at` (one past the last request is the session's end), from a folder, or none. */
  setReference: changing('tasks', 'task-files')
    .input(Id.extend({ from: z.union([z.object({ at: z.int() }), FolderDelivery]).nullable() }))
    .handler((call) =>
      asJob(call, 'Setting the reference', async () => {
        const {
          context: { engine },
          input: { id, from },
        } = call;
        const task = await store.loadTask(engine.library, id);
        const fromFolder = async (given: z.infer<typeof FolderDelivery>): ReturnType<typeof deliveryFromCut> => {
          const { files, message, commands } = await readDelivery(engine, given, task);
          return {
            source: files,
            files: withCommits(files),
            record: { label: 'From a folder', message, commands, doubtful: [] },
          };
        };
        const reference = from && (await ('at' in from ? deliveryFromCut(engine, task, from.at) : fromFolder(from)));
        await store.changeTask(engine.library, id, (draft) => {
          draft.parts.reference = reference?.files;
          draft.provenance.reference = reference?.record;
          replaceCredentials(draft, localKey(engine.library), { sources: reference ? [reference.source] : [] });
        });
        return { doubtful: reference?.record.doubtful ?? [] };
      }),
    ),

  /** What an item gives on each delivery that the draft holds. Nothing is kept. */
  tryItem: procedure
    .input(Id.extend({ item: Item, ...SandboxInput.shape }))
    .handler(async ({ context: { engine }, input, signal }) => {
      const task = await store.loadTask(engine.library, input.id);
      const progress = signal && { signal, report: () => signal.throwIfAborted() };
      const findings: Partial<Record<BuiltInDelivery, GradedItem>> = {};
      for (const name of BUILT_IN_DELIVERIES.filter((part) => part === 'workspace' || task.parts[part])) {
        const delivery = builtInDelivery(task, name);
        [findings[name]] = await gradeWith(engine, { task, items: [input.item], delivery }, input, progress);
      }
      return findings;
    }),

  saveFolder: changing('tasks')
    .input(Versioned.extend({ out: z.string().min(1), ...Allowing.shape }))
    .handler((call) =>
      asJob(call, 'Writing the task folder', (progress) => saveTaskFolder(call.context.engine, call.input, progress)),
    ),

  /** Takes a task folder in as a new task, or as the next version of the task `into`. */
  importFolder: changing('tasks', 'task-files')
    .input(z.object({ folder: z.string().min(1), into: z.string().optional() }))
    .handler((call) =>
      asJob(call, 'Reading the task folder', async () => {
        const { library } = call.context.engine;
        const task = readTaskFolder(call.input.folder, { audit: true });
        const warnings = replaceCredentials(task, localKey(library));
        const id = call.input.into ?? (await store.createTask(library, task));
        if (call.input.into !== undefined) await store.replaceDraft(library, id, task);
        store.rememberTaskFolder(library, task.id);
        return { id, version: store.sealTask(library, id), warnings };
      }),
    ),

  remove: changing('tasks', 'results')
    .input(Id.extend(Removing.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id } = call.input;
      const { title } = store.draftText(library, id);
      return removeItem(call, { kind: 'task', id, title }, () => store.deleteTask(library, id));
    }),
};
