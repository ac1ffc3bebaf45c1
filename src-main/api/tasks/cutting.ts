// Cutting: a session and one of its requests in, a stored task out.
import { z } from 'zod';
import { evidenceOf } from '../../authoring/evidence';
import { draftInstruction } from '../../authoring/instruction';
import { carryStatus } from '../../authoring/status';
import type { Progress } from '../../model/job';
import { STAGES, Statement } from '../../model/task';
import { isDoubtful } from '../../model/workspace';
import { Allowing, SecretsStopped } from '../../platform/gate';
import { localKey } from '../../platform/library/local-key';
import { checkOutput } from '../../platform/write-folder';
import { replaceCredentials } from '../../tasks/credentials';
import { cutTask, taskWarnings } from '../../tasks/cut';
import { createTask, deleteTask, loadTask, rememberTaskFolder, sealTask } from '../../tasks/store';
import { readTaskFolder, writeTaskFolder } from '../../tasks/task-folder';
import { passTasks } from '../authoring/sharing';
import type { Engine } from '../engine';
import { importAndOpen } from '../sessions/importing';
import { CutInput, isSessionId, openSession } from '../sessions/open-session';
import { unimportedWarnings } from '../sessions/other-sessions';
import { repaired, Repairs } from '../sessions/repairs';
import { surroundingsOf } from '../sessions/surroundings';
import { baseFields, type BaseFields } from '../sessions/write-workspace';

export const CutOrder = CutInput.extend({
  out: z.string().min(1).optional(),
  title: z.string().optional(),
  stages: z.array(z.enum(STAGES)).optional(),
  /** In place of the draft that needs no model: what `background.draft` gave, or the author made of it. */
  background: z.array(Statement).optional(),
  ...Repairs.shape,
  ...Allowing.shape,
});

export interface CutReport extends BaseFields {
  id: string;
  title: string;
  background: Statement[];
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
  input: Allowing & { id: string; out: string; version?: number },
  progress: Progress,
): Promise<SavedFolder> {
  const { library } = engine;
  const { id, out } = input;
  const folder = checkOutput(out, [(await loadTask(library, id)).provenance.project]);
  const version = input.version ?? sealTask(library, id);
  const task = await loadTask(library, id, version);
  const warnings = await passTasks(library, [task], input, progress);
  const escaping = writeTaskFolder(task, folder);
  rememberTaskFolder(library, folder);
  carryStatus(library, { id, version }, () => readTaskFolder(folder));
  return {
    folder,
    version,
    warnings: [...warnings, ...escaping.map((link) => `The link ${link} leads out of its folder, and was not made.`)],
  };
}

/** A log given by its path is imported, so that the task's citations and provenance lead somewhere. */
export async function cut(engine: Engine, input: z.infer<typeof CutOrder>, progress: Progress): Promise<CutReport> {
  const { at, out } = input;
  if (out !== undefined) checkOutput(out);
  const isImported = isSessionId(input.session);
  const open = await (isImported ? openSession : importAndOpen)(engine, input, progress);
  const { session, stored } = open;
  const replay = await open.replay(at, { base: input.base, progress });
  if (out !== undefined) checkOutput(out, [replay.project]);

  const { format, nativeId, root } = session;
  const { decided, decisions } = await repaired(engine, open, input, progress);
  const task = cutTask({
    decided,
    decisions,
    replay,
    request: at,
    instruction: draftInstruction(session, at, await surroundingsOf(open, at, input.base)),
    origin: {
      session: stored && { id: stored.id, scripted: stored.scripted, format, nativeId, root },
      project: replay.project,
      ...evidenceOf(session, at),
    },
  });
  const { title = task.text.title, stages = [], background = task.text.background } = input;
  Object.assign(task.text, { title, stages, background });
  replaceCredentials(task, localKey(engine.library));
  progress.report('Storing the task');
  const id = await createTask(engine.library, task);
  let saved: SavedFolder | undefined;
  try {
    if (out !== undefined)
      saved = await saveTaskFolder(engine, { id, out, allowSecrets: input.allowSecrets }, progress);
  } catch (error) {
    if (error instanceof SecretsStopped)
      throw new SecretsStopped(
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
      ...taskWarnings(task.provenance),
      ...(saved?.warnings ?? []),
    ],
    folder: saved?.folder,
  };
}
