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

function loadResult({ db }: Library, row: ResultRow): StoredResult {
  const decisions = db
    .prepare<[string], Decision & { item: string }>(
      'SELECT item, verdict, reason, time FROM result_decisions WHERE result = ? ORDER BY id',
    )
    .all(row.id);
  const items = (JSON.parse(row.items) as GradedItem[]).map((graded) =>
    withDecisions(
      graded,
      decisions.flatMap(({ item, ...decision }) => (item === graded.id ? decision : [])),
    ),
  );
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

export async function storeDeliveryFiles(objects: Library['objects'], files: Folder): Promise<StoredDelivery> {
  const times = toStoredTimes(files);
  return { ...(await storeFolder(objects, files)), times };
}

export async function saveResult(
  { db, objects }: Library,
  result: Result & { version: number },
  delivery: LoggedDelivery,
): Promise<StoredResult> {
  const id = newId('r');
  const log = delivery.log === undefined ? undefined : gzipSync(await maskSecrets(delivery.log));
  const files = await storeDeliveryFiles(objects, delivery.files);
  inTransaction({ db }, () => {
    db.prepare('INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
      id,
      result.task,
      result.version,
      result.delivery,
      JSON.stringify(files),
      delivery.message ?? null,
      delivery.commands ? JSON.stringify(delivery.commands) : null,
      JSON.stringify(result.items),
      JSON.stringify(result.warnings),
      Number(result.sandboxed),
      result.time,
    );
    if (log) db.prepare('INSERT INTO result_logs VALUES (?, ?)').run(id, log);
    saveOpinions({ db }, id, result.items);
  });
  return { ...result, id };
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
  inTransaction(library, () => {
    const { lastInsertRowid } = library.db
      .prepare('INSERT INTO result_decisions (result, item, verdict, reason, time) VALUES (?, ?, ?, ?, ?)')
      .run(id, item, decision.verdict, decision.reason, Date.now());
    if (blind) library.db.prepare('INSERT INTO blind_decisions VALUES (?)').run(lastInsertRowid);
  });
}

export function deleteResult(library: Library, id: string): void {
  library.db.prepare('DELETE FROM results WHERE id = ?').run(getResultRow(library, id).id);
}
