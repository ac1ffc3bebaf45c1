// Makes a task from one request of a session, stores it, and writes its folder.
import { z } from 'zod';
import type { Progress } from '../../lib/progress';
import { describeUnmadeLink, requireOutputFolder } from '../../platform/folders/write-folder';
import { loadLocalKey } from '../../platform/library/local-key';
import { AllowedSecrets, SecretsFoundError } from '../../platform/secrets/export-gate';
import type { Engine } from '../../rpc/engine';
import { attachWhatIsNamed } from '../authoring/attach';
import { draftInstruction } from '../authoring/draft-instruction';
import { draftTitle } from '../authoring/draft-title';
import { collectSessionEvidence } from '../authoring/session-evidence';
import { requireShareable } from '../authoring/sharing';
import { readSurroundings } from '../authoring/surroundings';
import { isDoubtful } from '../replay/shared/workspace';
import type { ReplayedWorkspace } from '../replay/workspace';
import { replaceCredentials } from '../tasks/credentials';
import { cutTask, workspaceWarnings } from '../tasks/cut';
import { replaceDialogueSecrets } from '../tasks/dialogue-secrets';
import { BackgroundStatement, STAGES } from '../tasks/shared/task';
import { copyStatusToFolder } from '../tasks/status';
import { createTask, deleteTask, loadTask, sealTask } from '../tasks/store';
import type { Task } from '../tasks/task';
import { readTaskFolder, writeTaskFolder } from '../tasks/task-folder';
import { rememberTaskFolder } from '../workspaces/hidden-folders';
import { importAndOpen } from '../workspaces/import/import-session';
import { unimportedWarnings } from '../workspaces/nearby-sessions';
import { CutInput, isSessionId, openSession, type OpenSession } from '../workspaces/open-session';
import { RepairsInput, repairWorkspace } from '../workspaces/repairs';
import { baseFields, type BaseFields } from '../workspaces/write-workspace';

export const CutTaskInput = CutInput.extend({
  out: z.string().min(1).optional(),
  title: z.string().optional(),
  stages: z.array(z.enum(STAGES)).optional(),
  /** In place of the draft that needs no model: what `background.draft` gave, or the author made of it. */
  background: z.array(BackgroundStatement).optional(),
  ...RepairsInput.shape,
  ...AllowedSecrets.shape,
});

export interface CutReport extends BaseFields {
  id: string;
  title: string;
  background: BackgroundStatement[];
  /** The inferred files that some evidence speaks against. */
  review: string[];
  warnings: string[];
  folder?: string;
}

export interface SavedFolder {
  folder: string;
  version: number;
  warnings: string[];
}

/** Seals the draft, unless a version is named. */
export async function saveTaskFolder(
  engine: Engine,
  input: AllowedSecrets & { id: string; out: string; version?: number },
  progress: Progress,
): Promise<SavedFolder> {
  const { library } = engine;
  const { id, out } = input;
  const folder = requireOutputFolder(out, [(await loadTask(library, id)).provenance.project]);
  const version = input.version ?? sealTask(library, id);
  const task = await loadTask(library, id, version);
  const warnings = await requireShareable(library, [task], input, progress);
  const escaping = writeTaskFolder(task, folder);
  rememberTaskFolder(library, folder);
  copyStatusToFolder(library, { id, version }, () => readTaskFolder(folder));
  warnings.push(...escaping.map((link) => describeUnmadeLink(link, 'its folder')));
  return { folder, version, warnings };
}

/** The task in memory, with its credentials replaced. */
export async function draftTaskAtCut(
  engine: Engine,
  open: OpenSession,
  input: z.infer<typeof CutTaskInput>,
  progress: Progress,
): Promise<{ task: Omit<Task, 'id'>; decided: ReplayedWorkspace }> {
  const { at } = input;
  const { session, stored } = open;
  const replay = await open.replay(at, { base: input.base, progress });
  const { format, nativeId, root } = session;
  const { decided, decisions } = await repairWorkspace(engine, open, input, progress);
  const instruction = draftInstruction(session, at, await readSurroundings(open, at, input.base));
  const task = cutTask({
    decided,
    decisions,
    replay,
    request: at,
    instruction,
    origin: {
      session: stored && { id: stored.id, scripted: stored.scripted, format, nativeId, root },
      project: replay.project,
      request: instruction.request,
      ...collectSessionEvidence(session, at, instruction),
    },
  });
  const { title = '', stages = [], background = task.text.background } = input;
  Object.assign(task.text, { title, stages, background });
  attachWhatIsNamed(task, session, at);
  replaceCredentials(task, loadLocalKey(engine.library));
  await replaceDialogueSecrets(task);
  // Only now, since a credential that was cut short to fit a title would no longer be recognised.
  task.text.title ||= draftTitle(task) || `Request ${at}`;
  return { task, decided };
}

/** A log given by its path is imported, so that the task's citations and provenance lead somewhere. */
export async function cutAndSaveTask(
  engine: Engine,
  input: z.infer<typeof CutTaskInput>,
  progress: Progress,
): Promise<CutReport> {
  const { at, out } = input;
  if (out !== undefined) requireOutputFolder(out);
  const isImported = isSessionId(input.session);
  const open = await (isImported ? openSession : importAndOpen)(engine, input, progress);
  const replay = await open.replay(at, { base: input.base, progress });
  if (out !== undefined) requireOutputFolder(out, [replay.project]);
  const { task, decided } = await draftTaskAtCut(engine, open, input, progress);
  progress.report('Storing the task');
  const id = await createTask(engine.library, task);
  let saved: SavedFolder | undefined;
  try {
    if (out !== undefined)
      saved = await saveTaskFolder(engine, { id, out, allowSecrets: input.allowSecrets }, progress);
  } catch (error) {
    if (error instanceof SecretsFoundError)
      throw new SecretsFoundError(
        `${error.message}\nThe task is in the library as ${id}. \`cutpoint task save\` writes its folder.`,
      );
    // The caller is told that the cut failed, and would not know of the task.
    deleteTask(engine.library, id);
    throw error;
  }
  return {
    id,
    title: task.text.title,
    background: task.text.background,
    ...baseFields(decided.base),
    review: task.provenance.files.flatMap((file) =>
      file.certainty === 'inferred' && isDoubtful(file) ? file.path : [],
    ),
    warnings: [
      ...(isImported ? [] : unimportedWarnings(engine, open)),
      ...workspaceWarnings(task.provenance),
      ...(saved?.warnings ?? []),
    ],
    folder: saved?.folder,
  };
}
