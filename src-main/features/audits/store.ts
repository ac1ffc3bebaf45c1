// Stores audits in the library. An audit has nodes only once the judge has gone through its whole log.
import { badInput, notFound } from '../../lib/errors';
import { type Base, requireUnchanged } from '../../lib/precondition';
import { listRunningJobs } from '../../platform/jobs';
import { inTransaction, type Library, newId } from '../../platform/library/library';
import type { Setup } from '../agents/shared/setup';
import type { CacheOwner } from '../models/store';
import { decodeArm, withArmMark } from '../rollouts/shared/arms';
import { describeRollout } from '../rollouts/shared/suite';
import { correctRequest, upgradeSession } from '../sessions/store/upgrade';
import { COUNTING_VERSION } from './metrics/graph';
import { type AuditData, type AuditDigest, buildAuditReport, type LogFacts, toAuditDigest } from './report';
import type { Audit, AuditHead, AuditStep, Extraction, LoggedResults, RunLabels } from './shared/audit';
import type { Correction } from './shared/nodes';

interface HeadRow {
  id: string;
  session: string | null;
  rollout: string | null;
  judge: string;
  cheap: number;
  labels: string;
  steps: number;
  job: number | null;
  error: string | null;
  updated: number;
  summary: string | null;
  title: string | null;
  format: string | null;
  logged_model: string | null;
  suite: string | null;
  task: string | null;
  setup: string | null;
  round: number | null;
  withheld: number | null;
}

/** If a rollout has been run again since, its audit belongs only to the old session: hence `o.session IS a.session`. */
const HEADS = `
  SELECT a.id, a.session, o.id AS rollout, judge, cheap, labels, steps, a.job, a.error, a.updated, summary, s.format,
    record ->> 'model' AS logged_model,
    coalesce(t.text ->> 'title', s.title) AS title, o.suite, o.task, u.definition AS setup, o.round, o.withheld
  FROM audits a LEFT JOIN sessions s ON s.id = a.session
  LEFT JOIN rollouts o ON o.id = a.rollout AND o.session IS a.session
  LEFT JOIN suite_setups u ON u.suite = o.suite AND u.name = o.setup
  LEFT JOIN tasks t ON t.id = o.task`;

type StoredAudit = AuditHead & { digest: AuditDigest | null };

const parseJson = <T>(json: string | null): T | null => (json === null ? null : (JSON.parse(json) as T));

function toHead(row: HeadRow, jobs: number[]): StoredAudit {
  const { id, judge, steps, updated, round } = row;
  const labels = JSON.parse(row.labels) as RunLabels;
  const setup = parseJson<Setup>(row.setup);
  const arm = decodeArm(row.withheld);
  const isRunning = row.job !== null && jobs.includes(row.job);
  const error = row.error ?? (row.job === null || isRunning ? undefined : 'Cutpoint was closed before it was done.');
  const title = row.title ?? 'An earlier run of a rollout';
  const model = setup?.model ?? setup?.name ?? row.logged_model ?? row.format ?? 'unknown';
  const restingState = row.summary === null ? 'stopped' : 'done';
  return {
    id,
    title: setup && round !== null ? `${title}: ${describeRollout({ setup: setup.name, round, ...arm })}` : title,
    session: row.session ?? undefined,
    rollout: row.rollout ?? undefined,
    suite: row.suite ?? undefined,
    model: labels.model ?? withArmMark(model, arm),
    loggedModel: row.logged_model ?? undefined,
    task: labels.task ?? row.task ?? row.session ?? id,
    labels,
    judge,
    cheap: row.cheap === 1,
    state: isRunning ? 'running' : restingState,
    error,
    steps,
    updated,
    digest: parseJson<AuditDigest>(row.summary),
  };
}

const listJobIds = (library: Library): number[] => listRunningJobs(library).map(({ id }) => id);

/** Newest first. */
export function listAudits(library: Library): StoredAudit[] {
  const jobs = listJobIds(library);
  const rows = library.db.prepare<[], HeadRow>(`${HEADS} ORDER BY a.rowid DESC`).all();
  return rows.map((row) => toHead(row, jobs));
}

export function getAuditHead(library: Library, id: string): StoredAudit {
  const row = library.db.prepare<[string], HeadRow>(`${HEADS} WHERE a.id = ?`).get(id);
  if (row) return toHead(row, listJobIds(library));
  throw notFound(`The library has no audit ${id}. \`cutpoint audit list\` lists them.`);
}

type AuditKey = CacheOwner & Pick<AuditHead, 'judge' | 'cheap'>;

export function findAudit({ db }: Library, { session, rollout, judge, cheap }: AuditKey): string | undefined {
  return db
    .prepare<unknown[], string>('SELECT id FROM audits WHERE session IS ? AND rollout IS ? AND judge = ? AND cheap = ?')
    .pluck()
    .get(session ?? null, rollout ?? null, judge, Number(cheap));
}

/** The first rollout whose log is this session. */
export const findRolloutId = ({ db }: Library, session: string): string | undefined =>
  db.prepare<[string], string>('SELECT id FROM rollouts WHERE session = ? ORDER BY rowid').pluck().get(session);

function readData({ db }: Library, id: string): AuditData | undefined {
  const row = db
    .prepare<[string], Record<'record' | 'reading' | 'results' | 'labels', string | null>>(
      'SELECT record, reading, results, labels FROM audits WHERE id = ?',
    )
    .get(id);
  const record = parseJson<LogFacts>(row?.record ?? null);
  const extraction = parseJson<Extraction>(row?.reading ?? null);
  if (!row || !record || !extraction) return undefined;
  const corrections = db
    .prepare<[string], { id: number; correction: string }>(
      'SELECT * FROM audit_corrections WHERE audit = ? ORDER BY id',
    )
    .all(id)
    .map((stored) => ({ ...(JSON.parse(stored.correction) as Correction), id: stored.id }));
  return { record, extraction, corrections, results: parseJson(row.results), labels: parseJson(row.labels) ?? {} };
}

export function requireAuditData(library: Library, id: string): AuditData {
  const { session, rollout } = getAuditHead(library, id);
  const data = readData(library, id);
  if (data) return data;
  throw badInput(`The audit ${id} is not finished. \`cutpoint audit run ${rollout ?? session}\` goes on with it.`);
}

export function getAudit(library: Library, id: string): Audit {
  const { digest, ...head } = getAuditHead(library, id);
  const data = readData(library, id);
  if (!data) return { ...head, report: null, warnings: [] };
  const { report, warnings } = buildAuditReport(data);
  const entries = library.db
    .prepare<unknown[], number>('SELECT entries FROM sessions WHERE id = ?')
    .pluck()
    .get(head.session ?? null);
  if ((entries ?? 0) > (data.record.entries ?? Infinity)) {
    const figures = `These figures are of its first ${head.steps} steps`;
    warnings.unshift(`The session has grown since. ${figures}: audit it again for the rest.`);
  }
  if (head.error) warnings.unshift(`The last run stopped, so these figures are from the one before. ${head.error}`);
  return { ...head, report, warnings };
}

/** Runs `work` in a transaction, and then recomputes the stored digest. */
function updateAudit(library: Library, id: string, work: () => void): void {
  inTransaction(library, () => {
    getAuditHead(library, id);
    work();
    const data = readData(library, id);
    const summary = data ? JSON.stringify(toAuditDigest(data)) : null;
    library.db.prepare('UPDATE audits SET summary = ?, updated = ? WHERE id = ?').run(summary, Date.now(), id);
  });
}

/** Claims the audit for a job, creating it if needed. An earlier result stays until a whole new one replaces it. */
export function beginAudit(library: Library, key: AuditKey, steps: number, job: number | null, fresh?: string): string {
  const insert = library.db.prepare(
    `INSERT INTO audits (id, session, rollout, judge, cheap, labels, steps, job, updated) VALUES (?, ?, ?, ?, ?, '{}', ?, ?, ?)`,
  );
  return inTransaction(library, () => {
    const known = findAudit(library, key);
    const id = known ?? fresh ?? newId('a');
    if (known === undefined)
      insert.run(id, key.session ?? null, key.rollout ?? null, key.judge, Number(key.cheap), steps, job, Date.now());
    else if (getAuditHead(library, id).state === 'running')
      throw badInput(`The audit ${id} is under way already. \`cutpoint jobs\` shows how far it is.`);
    else library.db.prepare('UPDATE audits SET job = ?, error = NULL WHERE id = ?').run(job, id);
    return id;
  });
}

export function stopAudit({ db }: Library, id: string, error: string): void {
  db.prepare('UPDATE audits SET job = NULL, error = ? WHERE id = ?').run(error, id);
}

export function finishAudit(
  library: Library,
  id: string,
  steps: AuditStep[],
  record: LogFacts,
  extraction: Extraction,
): void {
  const { db } = library;
  updateAudit(library, id, () => {
    db.prepare('DELETE FROM audit_steps WHERE audit = ? AND n >= ?').run(id, steps.length);
    const save = db.prepare(
      'INSERT INTO audit_steps VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET step = excluded.step WHERE step != excluded.step',
    );
    for (const step of steps) save.run(id, step.n, JSON.stringify(step));
    const finish = db.prepare(
      'UPDATE audits SET job = NULL, error = NULL, steps = ?, record = ?, reading = ? WHERE id = ?',
    );
    const facts: LogFacts = { ...record, countingVersion: COUNTING_VERSION };
    finish.run(steps.length, JSON.stringify(facts), JSON.stringify(extraction), id);
  });
}

export function readAuditSteps({ db }: Library, id: string, first = 0, last = Number.MAX_SAFE_INTEGER): AuditStep[] {
  return db
    .prepare<[string, number, number], string>(
      'SELECT step FROM audit_steps WHERE audit = ? AND n BETWEEN ? AND ? ORDER BY n',
    )
    .pluck()
    .all(id, first, last)
    .map((json) => JSON.parse(json) as AuditStep);
}

/** For showing: each step has today's number for its request. */
export async function loadAuditSteps(
  library: Library,
  id: string,
  first?: number,
  last?: number,
): Promise<AuditStep[]> {
  const { session = '' } = getAuditHead(library, id);
  await upgradeSession(library, session);
  return Promise.all(readAuditSteps(library, id, first, last).map((step) => correctRequest(library, session, step)));
}

export function getLoggedResults({ db }: Library, id: string): LoggedResults | null {
  return parseJson(
    db.prepare<[string], string | null>('SELECT results FROM audits WHERE id = ?').pluck().get(id) ?? null,
  );
}

export function saveLoggedResults(library: Library, id: string, results: LoggedResults | null, base?: Base): void {
  const update = library.db.prepare('UPDATE audits SET results = ? WHERE id = ?');
  updateAudit(library, id, () => {
    requireUnchanged(base, readData(library, id)?.results, ['from', 'source', 'column', 'better', 'margin']);
    update.run(results && JSON.stringify(results), id);
  });
}

export function saveRunLabels(library: Library, id: string, labels: RunLabels, base?: Base): void {
  const update = library.db.prepare('UPDATE audits SET labels = ? WHERE id = ?');
  updateAudit(library, id, () => {
    requireUnchanged(base, getAuditHead(library, id).labels);
    update.run(JSON.stringify(labels), id);
  });
}

export function addCorrections(library: Library, id: string, corrections: Omit<Correction, 'id'>[]): void {
  const insert = library.db.prepare('INSERT INTO audit_corrections VALUES (NULL, ?, ?)');
  updateAudit(library, id, () => corrections.forEach((correction) => insert.run(id, JSON.stringify(correction))));
}

export function undoCorrection(library: Library, id: string, correction: number): void {
  const remove = library.db.prepare('DELETE FROM audit_corrections WHERE audit = ? AND id = ?');
  updateAudit(library, id, () => {
    if (remove.run(id, correction).changes === 0) throw notFound(`The audit ${id} has no correction ${correction}.`);
  });
}

export function deleteAudit({ db }: Library, id: string): void {
  db.prepare('DELETE FROM audits WHERE id = ?').run(id);
}
