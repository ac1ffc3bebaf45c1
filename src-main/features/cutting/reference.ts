// A task's reference: the delivery that has to pass. It comes from a later cut of the session, or from a folder.
import { z } from 'zod';
import { badInput } from '../../lib/errors';
import type { Folder } from '../../platform/folders/folder';
import { readWithCommits } from '../../platform/git/pack';
import { loadLocalKey } from '../../platform/library/local-key';
import type { Engine } from '../../rpc/engine';
import { IdInput } from '../../rpc/procedure';
import { workspaceFiles } from '../replay/workspace';
import { FolderDelivery, readDelivery } from '../results/grade-delivery';
import { replaceCredentials } from '../tasks/credentials';
import { buildDelivery, type RecordedDelivery } from '../tasks/cut';
import { requireTaskOrigin } from '../tasks/find-task';
import { changeTask, loadTask } from '../tasks/store';
import { chosenBaseCommit, type Task, taskPart } from '../tasks/task';

export const ReferenceInput = IdInput.extend({ from: z.union([z.object({ at: z.int() }), FolderDelivery]).nullable() });

/** `source` is the folder that it was made from, whose credentials have to be replaced in it too. */
type ReferenceDelivery = RecordedDelivery & { source: Folder };

/** The project as it stood before request `at`, or at the session's end if `at` is one past the last request. */
async function readFromCut(engine: Engine, task: Task, at: number): Promise<ReferenceDelivery> {
  if (!task.provenance.session) throw badInput('This task was not cut from a session. Use a folder.');
  const { open, at: own } = await requireTaskOrigin(engine, task);
  const last = open.session.requests.length;
  if (at <= own || at > last + 1) {
    const range = `from ${own + 1} to ${last + 1}, which stands for the session's end`;
    throw badInput(`A reference comes from a later cut: pick one ${range}.`);
  }
  const replay = await open.replay(own, { base: chosenBaseCommit(task) });
  // The author's repairs of the later cut hold only if it is of the same folder, on the same base.
  const isSameReplay = at <= last && (await open.replay(at)) === replay;
  const moment = at > last ? replay.endOf(last) : replay.cutAt(at);
  const later = isSameReplay ? await open.workspace(at) : replay.atMoment(moment);
  const work = open.session.entries.filter(({ request }) => request >= own && request < at);
  const label = at > last ? 'The project at the end of the session' : `The project before request ${at}`;
  const { git } = replay.repositoryAt(moment, replay.cutAt(own));
  const before = replay.at(own);
  return {
    ...buildDelivery({ ...taskPart(task, 'workspace'), git }, [before, later], label, work, task.provenance.decisions),
    source: workspaceFiles(before),
  };
}

async function readFromFolder(
  engine: Engine,
  task: Task,
  given: z.infer<typeof FolderDelivery>,
): Promise<ReferenceDelivery> {
  const { files, message, commands } = await readDelivery(engine, given, task);
  const record = { label: 'From a folder', message, commands, doubtful: [] };
  return { source: files, files: readWithCommits(files), record };
}

export async function setReference(
  engine: Engine,
  { id, from }: z.infer<typeof ReferenceInput>,
): Promise<{ doubtful: string[] }> {
  const task = await loadTask(engine.library, id);
  const reference =
    from && (await ('at' in from ? readFromCut(engine, task, from.at) : readFromFolder(engine, task, from)));
  await changeTask(engine.library, id, (draft) => {
    draft.parts.reference = reference?.files;
    draft.provenance.reference = reference?.record;
    replaceCredentials(draft, loadLocalKey(engine.library), { sources: reference ? [reference.source] : [] });
  });
  return { doubtful: reference?.record.doubtful ?? [] };
}
