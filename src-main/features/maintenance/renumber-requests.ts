// Keeps a library of Cutpoint 0.1.0 pointing at the same requests, now that they are numbered otherwise.
// SQL alone cannot migrate it, since logs have to be read. And old tasks still arrive, from folders and the trash.
import { sha256Hex } from '../../platform/folders/folder';
import { inTransaction, type Library } from '../../platform/library/library';
import { type Engine, perEngine } from '../../rpc/engine';
import { procedure, type RouteCall, runAsJob } from '../../rpc/procedure';
import { fields, string } from '../sessions/files/json';
import { renumber, type Renumbering } from '../sessions/shared/session';
import { listOldSessions, readRenumberings } from '../sessions/store/numbering';
import { upgradeSession } from '../sessions/store/upgrade';
import { isTaskId } from '../tasks/find-task';
import { renumberTask } from '../tasks/renumber-task';
import type { Task } from '../tasks/task';
import { isSessionId } from '../workspaces/open-session';

interface TaskRow {
  row: number;
  id: string;
  session: string;
  text: string;
  material: string;
}

/** The library's copy of a folder has to stay equal to that folder, so it is left out. */
function listOldTasks({ db }: Library, table: string, id: string): TaskRow[] {
  const sql = `SELECT rowid AS row, ${id} AS id, material ->> '$.provenance.session.id' AS session, text, material
    FROM ${table} WHERE ${id} IN (SELECT id FROM tasks WHERE id NOT IN (SELECT task FROM folder_tasks)
      AND session IN (SELECT session FROM session_numberings WHERE renumbered NOT NULL))
    AND material ->> '$.provenance.cut.renumbered' IS NULL`;
  return db.prepare<[], TaskRow>(sql).all();
}

/** A status or a calibration belongs to the task's exact content, and new numbers take nothing from either. */
function renumberRow({ db }: Library, table: string, old: TaskRow, numbers?: Renumbering): Task['provenance'] {
  const stored = JSON.parse(old.material) as Pick<Task, 'provenance'>;
  const task = renumberTask({ text: JSON.parse(old.text) as Task['text'], provenance: stored.provenance }, numbers);
  const text = JSON.stringify(task.text);
  const material = JSON.stringify({ ...stored, provenance: task.provenance });
  db.prepare(`UPDATE ${table} SET text = ?, material = ? WHERE rowid = ?`).run(text, material, old.row);
  const stamps = [sha256Hex([text, material]), old.id, sha256Hex([old.text, old.material])];
  for (const stamped of ['task_statuses', 'calibrations'])
    db.prepare(`UPDATE OR REPLACE ${stamped} SET stamp = ? WHERE task = ? AND stamp = ?`).run(...stamps);
  return task.provenance;
}

function renumberProposals({ db }: Library, task: string, numbers: Renumbering): void {
  const rows = db.prepare<[string], [number, string]>('SELECT id, item FROM proposals WHERE task = ?').raw().all(task);
  for (const [id, item] of rows) {
    const old = JSON.parse(item) as { basis?: { request?: number } };
    if (old.basis?.request === undefined) continue;
    const request = renumber(numbers, old.basis.request);
    const moved = { ...old, basis: request === 0 ? undefined : { ...old.basis, request } };
    db.prepare('UPDATE proposals SET item = ? WHERE id = ?').run(JSON.stringify(moved), id);
  }
}

function renumberTasks(library: Library): void {
  const numberings = readRenumberings(library);
  for (const version of listOldTasks(library, 'task_versions', 'task'))
    renumberRow(library, 'task_versions', version, numberings.get(version.session));
  for (const draft of listOldTasks(library, 'tasks', 'id')) {
    const numbers = numberings.get(draft.session) ?? [];
    const { session, cut } = renumberRow(library, 'tasks', draft, numbers);
    const update = library.db.prepare('UPDATE tasks SET session = ?, request = ? WHERE id = ?');
    update.run(session?.id || null, cut?.request ?? null, draft.id);
    if (cut?.renumbered) renumberProposals(library, draft.id, numbers);
  }
}

/** Changes whenever a task of a renumbered session comes, goes or is edited. Null if there is none. */
const TASKS_STAMP = `SELECT group_concat(id || updated) FROM tasks
  WHERE session IN (SELECT session FROM session_numberings WHERE renumbered NOT NULL)`;

/** What this engine has looked at already, so that a session which cannot be read is tried only once. */
const checked = perEngine(() => ({ sessions: '', tasks: null as unknown, upgrade: Promise.resolve() }));

async function renumberLibrary(library: Library, call: Omit<RouteCall, 'input'>): Promise<void> {
  const { engine } = call.context;
  const state = checked(engine);
  const old = listOldSessions(library);
  if (old.length > 0 && old.join() !== state.sessions) {
    await runAsJob(call, 'Upgrading the library’s sessions', async (progress) => {
      for (const [at, id] of old.entries()) {
        progress.report(`Reading ${id}`, at / old.length);
        await upgradeSession(library, id, progress);
      }
    });
    state.sessions = listOldSessions(library).join();
    engine.invalidateCaches();
  } else if (old.length === 0) state.sessions = '';

  const tasks = library.db.prepare(TASKS_STAMP).pluck().get();
  if (tasks === state.tasks) return;
  if (listOldTasks(library, 'tasks', 'id').length > 0) inTransaction(library, () => renumberTasks(library));
  state.tasks = tasks;
}

/** Work on a log or a task folder needs no library, and a route that does need one reports its faults itself. */
function findLibrary(engine: Engine, input: unknown): Library | undefined {
  const session = string(fields(input).session);
  const task = string(fields(input).task);
  if ((session && !isSessionId(session)) || (task && !isTaskId(task))) return undefined;
  try {
    return engine.existingLibrary;
  } catch {
    return undefined;
  }
}

/** Routes that read or write request numbers go through `withCurrentNumbers.router`. */
export const withCurrentNumbers = procedure.use(async ({ context, signal, next }, input) => {
  const library = findLibrary(context.engine, input);
  if (library && !library.db.readonly) {
    // Calls take turns, so that a page which makes several at once has each log read only once.
    const state = checked(context.engine);
    const run = (): Promise<void> => renumberLibrary(library, { context, signal });
    await (state.upgrade = state.upgrade.then(run, run));
  }
  return next();
});
