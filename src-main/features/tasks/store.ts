// A task in the library is a draft, saved as it is typed, and the versions sealed from it, which never change.
import { notFound } from '../../lib/errors';
import { type MergeSide, runMerge } from '../../lib/merge';
import { sha256Hex } from '../../platform/folders/folder';
import { inTransaction, type Library, newId } from '../../platform/library/library';
import { loadFolder, type StoredFolder, storeFolder } from '../../platform/library/stored-folder';
import { requireRubric } from '../grading/shared/rubric-text';
import { mergeTaskText } from './shared/merge-task';
import { Provenance, TASK_PARTS, type TaskPart, type TaskSummary, TaskText } from './shared/task';
import type { Task, TaskParts } from './task';

/** All of a task but its text, as the `material` column stores it. */
interface Material {
  provenance: Provenance;
  parts: Partial<Record<TaskPart, StoredFolder>>;
}

interface TaskRow {
  text: string;
  material: string;
}

export interface TaskVersion {
  version: number;
  created: number;
}

const parseText = (row: TaskRow): TaskText => TaskText.parse(JSON.parse(row.text));
const encodeText = (text: TaskText): string => JSON.stringify(TaskText.parse(text));

function getDraftRow({ db }: Library, id: string): TaskRow {
  const row = db.prepare<[string], TaskRow>('SELECT text, material FROM tasks WHERE id = ?').get(id);
  if (!row) throw notFound(`The library has no task ${id}. \`cutpoint tasks\` lists them.`);
  return row;
}

export function requireTask(library: Library, id: string): void {
  getDraftRow(library, id);
}

function getVersionRow(library: Library, id: string, version: number): TaskRow {
  requireTask(library, id);
  const row = library.db
    .prepare<[string, number], TaskRow>('SELECT text, material FROM task_versions WHERE task = ? AND version = ?')
    .get(id, version);
  if (!row) throw notFound(`Task ${id} has no version ${version}.`);
  return row;
}

/** Without a `version`, the draft. */
const getTaskRow = (library: Library, id: string, version?: number): TaskRow =>
  version === undefined ? getDraftRow(library, id) : getVersionRow(library, id, version);

/** Reads only the stages, without parsing the rest of the version. */
export function readTaskStages({ db }: Library, id: string, version: number): TaskText['stages'] {
  const stages = db
    .prepare<[string, number], string>(`SELECT text -> 'stages' FROM task_versions WHERE task = ? AND version = ?`)
    .pluck()
    .get(id, version);
  return JSON.parse(stages ?? '[]') as TaskText['stages'];
}

/** Writes the task's files to the object store, and returns the JSON that refers to them. */
function storeMaterial({ objects, gcLock }: Library, { provenance, parts }: Omit<Task, 'id'>): Promise<string> {
  return gcLock.withShared(async () => {
    const material: Material = { provenance: Provenance.parse(provenance), parts: {} };
    for (const part of TASK_PARTS) if (parts[part]) material.parts[part] = await storeFolder(objects, parts[part]);
    return JSON.stringify(material);
  });
}

/** Stores a new task as its draft and version 1. If a task has the given `id` already, that one stays. */
export async function createTask(library: Library, task: Omit<Task, 'id'>, id = newId('t')): Promise<string> {
  const { text, provenance } = task;
  const material = await storeMaterial(library, task);
  inTransaction(library, () => {
    const { changes } = library.db
      .prepare('INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING')
      .run(id, provenance.session?.id ?? null, provenance.cut?.request ?? null, encodeText(text), material, Date.now());
    if (changes > 0) sealTask(library, id);
  });
  return id;
}

/** Without a `version`, the draft. */
export async function loadTask(library: Library, id: string, version?: number): Promise<Task> {
  const row = getTaskRow(library, id, version);
  const material = JSON.parse(row.material) as Material;
  const parts: TaskParts = {};
  for (const part of TASK_PARTS) {
    const stored = material.parts[part];
    if (stored) parts[part] = await loadFolder(library.objects, stored);
  }
  return { id, version, text: parseText(row), provenance: Provenance.parse(material.provenance), parts };
}

interface EditOptions {
  /** The fields as the editor had them before its change. One that is not here simply replaces what is saved. */
  base?: Partial<TaskText>;
  keep?: MergeSide;
}

/** Changes only the fields that are given, and keeps what another editor has changed since `base`. */
export function editTask(
  library: Library,
  id: string,
  fields: Partial<TaskText>,
  { base = {}, keep }: EditOptions = {},
): TaskText {
  const names = (Object.keys(fields) as (keyof TaskText)[]).filter((name) => fields[name] !== undefined);
  return inTransaction(library, () => {
    const theirs = readDraftText(library, id);
    const layOver = (given: Partial<TaskText>): TaskText => ({
      ...theirs,
      ...Object.fromEntries(names.map((name) => [name, given[name] ?? theirs[name]])),
    });
    const text = runMerge(mergeTaskText, { base: layOver(base), mine: layOver(fields), theirs }, keep);
    library.db.prepare('UPDATE tasks SET text = ?, updated = ? WHERE id = ?').run(encodeText(text), Date.now(), id);
    return text;
  });
}

/** Lets `change` edit the whole draft in place. It is retried if another writer got there first. */
export async function changeTask<T>(library: Library, id: string, change: (task: Task) => T | Promise<T>): Promise<T> {
  for (;;) {
    const before = getDraftRow(library, id);
    const task = await loadTask(library, id);
    const outcome = await change(task);
    const after = { material: await storeMaterial(library, task), text: encodeText(task.text) };
    // The user may type while files are being stored. That is a conflict only if `change` edits the text too.
    const update = library.db.prepare(
      `UPDATE tasks SET material = @material, text = iif(@text = @oldText, text, @text), updated = @now
       WHERE id = @id AND material = @oldMaterial AND (@text = @oldText OR text = @oldText)`,
    );
    const old = { oldText: before.text, oldMaterial: before.material };
    if (update.run({ ...after, ...old, id, now: Date.now() }).changes > 0) return outcome;
  }
}

/** A hash of the task's content. A version has the same hash as the draft that it was sealed from. */
export function hashTask(library: Library, id: string, version?: number): string {
  const { text, material } = getTaskRow(library, id, version);
  return sha256Hex([text, material]);
}

export function readDraftText(library: Library, id: string): TaskText {
  return parseText(getDraftRow(library, id));
}

/** Edits that are in no version yet are sealed first, so that none is lost. */
export async function replaceDraft(library: Library, id: string, task: Omit<Task, 'id'>): Promise<void> {
  const { session, cut } = task.provenance;
  const material = await storeMaterial(library, task);
  inTransaction(library, () => {
    sealTask(library, id);
    library.db
      .prepare('UPDATE tasks SET session = ?, request = ?, text = ?, material = ?, updated = ? WHERE id = ?')
      .run(session?.id ?? null, cut?.request ?? null, encodeText(task.text), material, Date.now(), id);
  });
}

export function listTaskVersions({ db }: Library, id: string): TaskVersion[] {
  return db
    .prepare<[string], TaskVersion>('SELECT version, created FROM task_versions WHERE task = ? ORDER BY version')
    .all(id);
}

/** The newest version, if the draft has not changed since. */
export function findSealedVersion(library: Library, id: string): number | undefined {
  const draft = getDraftRow(library, id);
  const version = listTaskVersions(library, id).at(-1)?.version;
  const newest = version === undefined ? undefined : getVersionRow(library, id, version);
  return newest?.text === draft.text && newest.material === draft.material ? version : undefined;
}

/** Makes the draft a version, unless it is one already, and returns the number. */
export function sealTask(library: Library, id: string): number {
  return inTransaction(library, () => {
    const sealed = findSealedVersion(library, id);
    if (sealed !== undefined) return sealed;
    const draft = getDraftRow(library, id);
    requireRubric(parseText(draft).rubric, `The rubric in the draft of ${id}`);
    const version = listTaskVersions(library, id).length + 1;
    library.db
      .prepare('INSERT INTO task_versions VALUES (?, ?, ?, ?, ?)')
      .run(id, version, draft.text, draft.material, Date.now());
    return version;
  });
}

export function listTasks({ db }: Library): TaskSummary[] {
  type Row = Omit<TaskSummary, 'session' | 'request'> & { session: string | null; request: number | null };
  return db
    .prepare<[], Row>(
      `SELECT id, text ->> 'title' AS title, session, request, updated,
         (SELECT max(version) FROM task_versions WHERE task = id) AS version
       FROM tasks ORDER BY updated DESC`,
    )
    .all()
    .map((row) => ({ ...row, session: row.session ?? undefined, request: row.request ?? undefined }));
}

/** Its versions and results go with it. */
export function deleteTask(library: Library, id: string): void {
  requireTask(library, id);
  library.db.prepare('DELETE FROM tasks WHERE id = ?').run(id);
}
