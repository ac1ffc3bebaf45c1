// Cutting spans replay, authoring and tasks.
import { z } from 'zod';
import { evidenceOf } from '../../authoring/evidence';
import { draftInstruction } from '../../authoring/instruction';
import { carryStatus } from '../../authoring/status';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import { requestAt } from '../../model/session';
import { STAGES, Statement } from '../../model/task';
import { type Base, isDoubtful } from '../../model/workspace';
import { realPath, requireFile } from '../../platform/disk';
import { Allowing, SecretsStopped } from '../../platform/gate';
import { checkOutput } from '../../platform/write-folder';
import { localKey } from '../../platform/library/local-key';
import { filesOf } from '../../replay/workspace';
import type { Folder } from '../../platform/folder';
import { replaceCredentials } from '../../tasks/credentials';
import { cutTask, deliveryBetween, type RecordedDelivery, taskWarnings } from '../../tasks/cut';
import { createTask, deleteTask, loadTask, rememberTaskFolder, sealTask } from '../../tasks/store';
import { chosenBase, partOf, type Task } from '../../tasks/task';
import { readTaskFolder, writeTaskFolder } from '../../tasks/task-folder';
import { passTasks } from '../authoring/sharing';
import type { Engine } from '../engine';
import { importSession } from '../sessions/importing';
import { CutInput, isSessionId } from '../sessions/open-session';
import { unimportedWarnings } from '../sessions/other-sessions';
import { surroundingsOf } from '../sessions/surroundings';
import { repaired, Repairs } from '../sessions/workspace';

export const CutOrder = CutInput.extend({
  out: z.string().min(1).optional(),
  title: z.string().optional(),
  stages: z.array(z.enum(STAGES)).optional(),
  /** In place of the draft that needs no model: what `background.draft` gave, or the author made of it. */
  background: z.array(Statement).optional(),
  ...Repairs.shape,
  ...Allowing.shape,
});

export interface CutReport {
  id: string;
  title: string;
  background: Statement[];
  /** The id of the commit that was checked out, or null if none is known. */
  base: string | null;
  baseChoice?: Base;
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
  order: Allowing & { id: string; out: string; version?: number },
  progress: Progress,
): Promise<SavedFolder> {
  const { library } = engine;
  const { id, out } = order;
  const folder = checkOutput(out, [(await loadTask(library, id)).provenance.project]);
  const version = order.version ?? sealTask(library, id);
  const task = await loadTask(library, id, version);
  const warnings = await passTasks(library, [task], order, progress);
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
export async function cut(engine: Engine, order: z.infer<typeof CutOrder>, progress: Progress): Promise<CutReport> {
  const { at, out } = order;
  if (out !== undefined) checkOutput(out);
  let open = await engine.sessions.open(order, progress);
  requestAt(open.session, at);
  if (!isSessionId(order.session)) {
    requireFile(order.session, 'The log');
    const project = order.project === undefined ? undefined : realPath(order.project);
    const { id } = await importSession(engine, realPath(order.session), { ...order, project }, progress);
    open = await engine.sessions.open({ session: id });
  }
  const { session, stored } = open;
  const replay = await open.replay(at, { base: order.base, progress });
  if (out !== undefined) checkOutput(out, [replay.project]);

  const { format, nativeId, root } = session;
  const { decided, decisions } = await repaired(engine, open, order, progress);
  const task = cutTask({
    decided,
    decisions,
    replay,
    request: at,
    instruction: draftInstruction(session, at, await surroundingsOf(engine, open, at, order.base)),
    origin: {
      session: stored && { id: stored.id, scripted: stored.scripted, format, nativeId, root },
      project: replay.project,
      ...evidenceOf(session, at),
    },
  });
  const { title = task.text.title, stages = [], background = task.text.background } = order;
  Object.assign(task.text, { title, stages, background });
  replaceCredentials(task, localKey(engine.library));
  progress.report('Storing the task');
  const id = await createTask(engine.library, task);
  let saved: SavedFolder | undefined;
  try {
    if (out !== undefined)
      saved = await saveTaskFolder(engine, { id, out, allowSecrets: order.allowSecrets }, progress);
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
    base: decided.base?.commit ?? null,
    baseChoice: decided.base,
    review: task.provenance.files.flatMap((file) =>
      file.certainty === 'inferred' && isDoubtful(file) ? file.path : [],
    ),
    warnings: [
      ...(isSessionId(order.session) ? [] : unimportedWarnings(engine, open)),
      ...taskWarnings(task.provenance),
      ...(saved?.warnings ?? []),
    ],
    folder: saved?.folder,
  };
}

/** The project as it stood before request `at`, or at the session's end if `at` is one past the last request. */
export async function deliveryFromCut(
  engine: Engine,
  task: Task,
  at: number,
): Promise<RecordedDelivery & { source: Folder }> {
  const { session: origin, cut: own } = task.provenance;
  if (!origin || !own) throw new CutpointError('bad-input', 'This task was not cut from a session. Use a folder.');
  const open = await engine.sessions.open({ session: origin.id });
  const last = open.session.requests.length;
  if (at <= own.request || at > last + 1) {
    const range = `from ${own.request + 1} to ${last + 1}, which stands for the session's end`;
    throw new CutpointError('bad-input', `A reference comes from a later cut: pick one ${range}.`);
  }
  const replay = await open.replay(own.request, { base: chosenBase(task) });
  // The author's repairs of the later cut hold only if it is of the same folder, on the same base.
  const isSameReplay = at <= last && (await open.replay(at)) === replay;
  const moment = at > last ? replay.endOf(last) : replay.cutAt(at);
  const later = isSameReplay ? await open.workspace(at) : replay.when(moment);
  const work = open.session.entries.filter(({ request }) => request >= own.request && request < at);
  const label = at > last ? 'The project at the end of the session' : `The project before request ${at}`;
  const { git } = replay.repositoryAt(moment, replay.cutAt(own.request));
  const before = replay.at(own.request);
  return {
    ...deliveryBetween({ ...partOf(task, 'workspace'), git }, [before, later], label, work),
    source: filesOf(before),
  };
}
