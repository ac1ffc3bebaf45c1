// Graded deliveries of the library's tasks, and what people decided about their items.
import { gunzipSync, gzipSync } from 'node:zlib';
import { badInput, notFound } from '../../lib/errors';
import type { Folder } from '../../platform/folders/folder';
import { inTransaction, type Library, newId } from '../../platform/library/library';
import { loadFolder, type StoredFolder, storeFolder } from '../../platform/library/stored-folder';
import { maskSecrets } from '../../platform/secrets/secrets';
import {
  computeScore,
  type Decision,
  type GradedItem,
  majorityVerdict,
  type Result,
  withDecisions,
} from '../grading/shared/verdict';
import { requireTask } from '../tasks/store';
import { restoreTimes, type StoredTimes, toStoredTimes } from '../tasks/stored-times';
import type { TaskDelivery } from '../tasks/task';

export type StoredResult = Result & { id: string; version: number };

/** `log` is the agent's log as the judge reads it. */
export type LoggedDelivery = TaskDelivery & { log?: string };

interface ResultRow {
  id: string;
  task: string;
  title: string;
  version: number;
  delivery: string;
  files: string;
  message: string | null;
  commands: string | null;
  items: string;
  warnings: string;
  sandboxed: number;
  time: number;
}

const RESULTS = `SELECT r.*, v.text ->> 'title' AS title FROM results r JOIN task_versions v USING (task, version)`;

function getResultRow({ db }: Library, id: string): ResultRow {
  const row = db.prepare<[string], ResultRow>(`${RESULTS} WHERE r.id = ?`).get(id);
  if (!row) throw notFound(`The library has no result ${id}. \`cutpoint results\` lists them.`);
  return row;
}

export type ItemDecision = Decision & { item: string };

/** Parses a result's stored items, and lays people's decisions over the grader's verdicts. */
export function parseDecidedItems(json: string, decisions: ItemDecision[]): GradedItem[] {
  const decisionsOn = (id: string): Decision[] => decisions.flatMap(({ item, ...rest }) => (item === id ? rest : []));
  return (JSON.parse(json) as GradedItem[]).map((graded) => withDecisions(graded, decisionsOn(graded.id)));
}

/** The item as the grader left it. */
export function withoutDecisions({ grader, decisions, ...item }: GradedItem): GradedItem {
  return { ...item, ...grader };
}

function loadResult({ db }: Library, row: ResultRow): StoredResult {
  const query = 'SELECT item, verdict, reason, time FROM result_decisions WHERE result = ? ORDER BY id';
  const items = parseDecidedItems(row.items, db.prepare<[string], ItemDecision>(query).all(row.id));
  const { id, task, title, version, delivery, time } = row;
  return {
    id,
    task,
    title,
    version,
    delivery,
    time,
    message: row.message ?? undefined,
    sandboxed: row.sandboxed === 1,
    warnings: JSON.parse(row.warnings) as string[],
    items,
    score: computeScore(items),
  };
}

type StoredDelivery = StoredFolder & { times?: StoredTimes };

type NewResult = Pick<StoredResult, 'task' | 'version' | 'delivery' | 'items' | 'warnings' | 'sandboxed' | 'time'>;

function insertDecision({ db }: Pick<Library, 'db'>, result: string, decision: ItemDecision, blind = false): void {
  const { lastInsertRowid } = db
    .prepare('INSERT INTO result_decisions (result, item, verdict, reason, time) VALUES (?, ?, ?, ?, ?)')
    .run(result, decision.item, decision.verdict, decision.reason, decision.time);
  if (blind) db.prepare('INSERT INTO blind_decisions VALUES (?)').run(lastInsertRowid);
}

/** Stores a delivery's files, and returns a function that inserts its result. Call that inside a transaction. */
export async function prepareResult(
  { db, objects }: Library,
  delivery: LoggedDelivery,
): Promise<(result: NewResult) => string> {
  const log = delivery.log === undefined ? undefined : gzipSync(await maskSecrets(delivery.log));
  const times = toStoredTimes(delivery.files);
  // Last, so that the objects are still protected from garbage collection when the row is written.
  const files: StoredDelivery = { ...(await storeFolder(objects, delivery.files)), times };
  return (result) => {
    const id = newId('r');
    db.prepare('INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
      id,
      result.task,
      result.version,
      result.delivery,
      JSON.stringify(files),
      delivery.message ?? null,
      delivery.commands ? JSON.stringify(delivery.commands) : null,
      JSON.stringify(result.items.map(withoutDecisions)),
      JSON.stringify(result.warnings),
      Number(result.sandboxed),
      result.time,
    );
    if (log) db.prepare('INSERT INTO result_logs VALUES (?, ?)').run(id, log);
    saveOpinions({ db }, id, result.items);
    for (const { id: item, decisions = [] } of result.items)
      for (const decision of decisions) insertDecision({ db }, id, { ...decision, item });
    return id;
  };
}

export async function saveResult(
  library: Library,
  result: Result & { version: number },
  delivery: LoggedDelivery,
): Promise<StoredResult> {
  const insert = await prepareResult(library, delivery);
  return { ...result, id: inTransaction(library, () => insert(result)) };
}

/**
 * Copies a result to another version of its task, with new `items` and the decisions on the `unchanged` ones. The
 * judges' opinions on those move to the copy, so that Agreement counts each once.
 */
export function copyResult(
  { db }: Library,
  old: string,
  version: number | undefined,
  items: GradedItem[],
  unchanged: Set<string>,
): string {
  const ids = { id: newId('r'), old };
  db.prepare(
    `INSERT INTO results
     SELECT @id, task, @version, delivery, files, message, commands, @items, warnings, sandboxed, time
     FROM results WHERE id = @old`,
  ).run({ ...ids, version, items: JSON.stringify(items) });
  const carried = { ...ids, unchanged: JSON.stringify([...unchanged]) };
  const isCarried = 'result = @old AND item IN (SELECT value FROM json_each(@unchanged))';
  const decisions = db.prepare<[object], ItemDecision & { blind: number }>(
    `SELECT *, id IN blind_decisions AS blind FROM result_decisions WHERE ${isCarried} ORDER BY id`,
  );
  for (const decision of decisions.all(carried)) insertDecision({ db }, ids.id, decision, decision.blind === 1);
  db.prepare(`UPDATE result_opinions SET result = @id WHERE ${isCarried}`).run(carried);
  db.prepare('INSERT INTO result_logs SELECT @id, log FROM result_logs WHERE result = @old').run(ids);
  db.prepare('INSERT INTO seen_verdicts SELECT @id, item FROM seen_verdicts WHERE result = @old').run(ids);
  return ids.id;
}

/** Saves each judge's majority verdict on each item, in place of that judge's earlier one. `ungraded` is skipped. */
export function saveOpinions({ db }: Pick<Library, 'db'>, id: string, items: GradedItem[]): void {
  const insert = db.prepare('INSERT OR REPLACE INTO result_opinions VALUES (?, ?, ?, ?)');
  for (const { id: item, votes = [] } of items) {
    const named = votes.map(({ judge, model, verdict }) => ({ judge: `${judge} (${model})`, verdict }));
    for (const judge of new Set(named.map((vote) => vote.judge))) {
      const verdict = majorityVerdict(named.filter((vote) => vote.judge === judge));
      if (verdict !== 'ungraded') insert.run(id, item, judge, verdict);
    }
  }
}

/** Replaces the verdicts of the same items. People's decisions still override them. */
export function replaceVerdicts(library: Library, id: string, fresh: GradedItem[], sandboxed: boolean): void {
  inTransaction(library, () => {
    const items = (JSON.parse(getResultRow(library, id).items) as GradedItem[]).map(
      (earlier) => fresh.find((item) => item.id === earlier.id) ?? earlier,
    );
    library.db
      .prepare('UPDATE results SET items = ?, sandboxed = min(sandboxed, ?) WHERE id = ?')
      .run(JSON.stringify(items), Number(sandboxed), id);
    saveOpinions(library, id, fresh);
  });
}

/** Loads all that is needed to grade a result's delivery again. */
export async function loadDelivery(library: Library, id: string): Promise<LoggedDelivery> {
  const { delivery: label, message, commands, warnings } = getResultRow(library, id);
  const log = library.db.prepare<[string], Buffer>('SELECT log FROM result_logs WHERE result = ?').pluck().get(id);
  return {
    label,
    files: await loadDeliveryFiles(library, id),
    message: message ?? undefined,
    commands: commands === null ? undefined : (JSON.parse(commands) as string[]),
    log: log && gunzipSync(log).toString(),
    warnings: JSON.parse(warnings) as string[],
  };
}

export function getResult(library: Library, id: string): StoredResult {
  return loadResult(library, getResultRow(library, id));
}

export async function loadDeliveryFiles(library: Library, id: string): Promise<Folder> {
  const stored = JSON.parse(getResultRow(library, id).files) as StoredDelivery;
  return restoreTimes(await loadFolder(library.objects, stored), stored.times);
}

export function listResults(library: Library, task?: string): StoredResult[] {
  if (task !== undefined) requireTask(library, task);
  return library.db
    .prepare<[{ task: string | null }], ResultRow>(
      `${RESULTS} WHERE @task IS NULL OR r.task = @task ORDER BY r.rowid DESC`,
    )
    .all({ task: task ?? null })
    .map((row) => loadResult(library, row));
}

/** `blind`: the person had not been shown the grader's verdict. */
export function decideItem(
  library: Library,
  id: string,
  item: string,
  decision: Omit<Decision, 'time'>,
  blind = false,
): void {
  if (!getResult(library, id).items.some((graded) => graded.id === item)) {
    throw notFound(`Result ${id} has no item ${item}.`);
  }
  if (decision.reason.trim() === '') throw badInput('A decision needs a reason.');
  inTransaction(library, () => insertDecision(library, id, { ...decision, item, time: Date.now() }, blind));
}

export function deleteResult(library: Library, id: string): void {
  library.db.prepare('DELETE FROM results WHERE id = ?').run(getResultRow(library, id).id);
}
