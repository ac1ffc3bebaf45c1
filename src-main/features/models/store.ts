// Stores the library's LLMs, their roles, their cached answers and their usage. It never stores an API key.
import { notFound } from '../../lib/errors';
import { listSome } from '../../lib/words';
import { inTransaction, type Library } from '../../platform/library/library';
import type { SqlRow } from '../../platform/library/schema';
import { dropTrashedRows, iterateRowsWithTrash } from '../../platform/library/trash';
import type { ResponseCache } from '../../platform/llm/gateway';
import { type LlmUsage, type ModelRoles, ModelSettings } from '../../platform/llm/shared/settings';

export interface StoredModel {
  settings: ModelSettings;
  usage: LlmUsage;
  /** How many of its answers are in the cache. */
  answers: number;
}

export function listModels({ db }: Library): StoredModel[] {
  const columns = `settings, calls, cached, input_tokens AS inputTokens, output_tokens AS outputTokens,
    (SELECT count(*) FROM model_answers WHERE model = name) AS answers`;
  return db
    .prepare<[], LlmUsage & { settings: string; answers: number }>(`SELECT ${columns} FROM models ORDER BY rowid`)
    .all()
    .map(({ settings, answers, ...usage }) => ({
      settings: ModelSettings.parse(JSON.parse(settings)),
      usage,
      answers,
    }));
}

export function findModel({ db }: Library, name: string): ModelSettings | undefined {
  const settings = db.prepare<[string], string>('SELECT settings FROM models WHERE name = ?').pluck().get(name);
  return settings === undefined ? undefined : ModelSettings.parse(JSON.parse(settings));
}

export function requireModel(library: Library | undefined, name: string): ModelSettings {
  const settings = library && findModel(library, name);
  if (settings) return settings;
  const names = library ? listModels(library).map((model) => model.settings.name) : [];
  const remedy = names.length > 0 ? `The library has ${listSome(names)}.` : 'Set one up with `cutpoint model add`.';
  throw notFound(`There is no model called ${name}. ${remedy}`);
}

/** The first model takes every role, so that one step is enough to start. */
export function saveModel(library: Library, settings: ModelSettings): void {
  const { name } = settings;
  const upsert =
    'INSERT INTO models (name, settings) VALUES (?, ?) ON CONFLICT DO UPDATE SET settings = excluded.settings';
  inTransaction(library, () => {
    const isFirst = library.db.prepare('SELECT 1 FROM models').get() === undefined;
    library.db.prepare(upsert).run(name, JSON.stringify(settings));
    if (isFirst) saveRoles(library, { draft: name, audit: name, judge: [name], votes: 1 });
  });
}

export function removeModel(library: Library, name: string): void {
  library.db.prepare('DELETE FROM models WHERE name = ?').run(requireModel(library, name).name);
}

export function readModelRoles({ db }: Library): ModelRoles {
  const rows = db
    .prepare<[], { role: string; model: string; votes: number }>('SELECT * FROM model_roles ORDER BY rowid')
    .all();
  const holders = (role: string): string[] => rows.filter((row) => row.role === role).map((row) => row.model);
  const votes = rows.find((row) => row.role === 'judge')?.votes ?? 1;
  return { draft: holders('draft')[0], audit: holders('audit')[0], judge: holders('judge'), votes };
}

export function saveRoles(library: Library, { draft, audit, judge, votes }: ModelRoles): void {
  inTransaction(library, () => {
    library.db.exec('DELETE FROM model_roles');
    // A model that is restored from the trash must not join the judges that were chosen since.
    dropTrashedRows(library, 'model_roles');
    const insert = library.db.prepare('INSERT OR IGNORE INTO model_roles VALUES (?, ?, ?)');
    if (draft) insert.run('draft', requireModel(library, draft).name, 1);
    if (audit) insert.run('audit', requireModel(library, audit).name, 1);
    for (const name of judge) insert.run('judge', requireModel(library, name).name, votes);
  });
}

/** The session or rollout that cached answers quote. They are keyed by it, and deleted with it. */
export interface CacheOwner {
  session?: string;
  rollout?: string;
}

const keyPrefix = ({ session, rollout }: CacheOwner): string => ((session ?? rollout) ? `${session ?? rollout} ` : '');

export function countOwnedAnswers({ db }: Library, name: string, owner: CacheOwner): number {
  const sql = 'SELECT count(*) FROM model_answers WHERE model = ? AND key GLOB ?';
  const select = db.prepare<[string, string], number>(sql).pluck();
  return select.get(name, `${keyPrefix(owner)}*`) ?? 0;
}

export function openResponseCache({ db }: Library, name: string, owner: CacheOwner = {}): ResponseCache {
  const prefix = keyPrefix(owner);
  const { session = null, rollout = null } = owner;
  const select = db.prepare<[string, string], string>('SELECT answer FROM model_answers WHERE model = ? AND key = ?');
  // The model, or what it quotes, may have been removed while it was answering.
  const insert = `INSERT OR REPLACE INTO model_answers
    SELECT name, @key, @answer, @session, @rollout FROM models WHERE name = @name
    AND (@session IS NULL OR @session IN (SELECT id FROM sessions))
    AND (@rollout IS NULL OR @rollout IN (SELECT id FROM rollouts))`;
  const addUsage = `UPDATE models SET calls = calls + @calls, cached = cached + @cached,
    input_tokens = input_tokens + @inputTokens, output_tokens = output_tokens + @outputTokens WHERE name = @name`;
  return {
    get: (key) => select.pluck().get(name, prefix + key),
    set: (key, answer) => void db.prepare(insert).run({ key: prefix + key, answer, name, session, rollout }),
    recordUsage: (usage) => void db.prepare(addUsage).run({ ...usage, name }),
  };
}

/** `unowned` picks answers that name no session or rollout. Those in the trash count, since they can be restored. */
interface AnswerFilter {
  model?: string;
  unowned?: boolean;
}

function matchesFilter(row: SqlRow, { model, unowned }: AnswerFilter): boolean {
  return (model === undefined || row.model === model) && !(unowned && (row.session ?? row.rollout));
}

export function countCachedAnswers(library: Library, filter: AnswerFilter): number {
  let found = 0;
  for (const row of iterateRowsWithTrash<SqlRow>(library, 'model_answers')) found += Number(matchesFilter(row, filter));
  return found;
}

/** Returns how many answers there were. */
export function clearCachedAnswers(library: Library, filter: AnswerFilter): number {
  const model = filter.model === undefined ? null : requireModel(library, filter.model).name;
  const clear = library.db.prepare(
    'DELETE FROM model_answers WHERE (@model IS NULL OR model = @model) AND (NOT @unowned OR coalesce(session, rollout) IS NULL)',
  );
  return inTransaction(library, () => {
    const { changes } = clear.run({ model, unowned: filter.unowned ? 1 : 0 });
    return changes + dropTrashedRows(library, 'model_answers', (row) => matchesFilter(row, filter));
  });
}
