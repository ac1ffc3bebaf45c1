// The ledger's history: packages, contributions, integrations, audit events and changes, in pages, newest first.
import type { z } from 'zod';
import { LedgerError } from './shared/errors';
import type { ContributionsInput, LedgerAdminInput } from './shared/inputs';
import {
  BUILT_IN_ACTORS,
  type Contribution,
  type IdeaThread,
  type LedgerEvent,
  type LedgerPage,
  type LedgerRecord,
  type PublicChange,
} from './shared/records';
import { buildWhere, type LedgerReader, recordNotFound, type SqlFilters, toLedgerPage } from './store';

/** A misspelt filter is an error, since an empty list would look like an answer. */
function buildFilters(
  records: LedgerReader,
  input: { project: string; objective?: string; role?: string; since?: string; until?: string },
  time: string,
): SqlFilters {
  const { objective, role, since, until } = input;
  const project = records.get('project', input.project).id;
  if (objective && records.find('objective', objective)?.project !== project)
    throw recordNotFound('objective', `${objective} in ${project}`);
  const from = since && new Date(since).toISOString();
  const to = until && new Date(until.includes('T') ? until : `${until}T23:59:59.999Z`).toISOString();
  if (from && to && from > to) throw new LedgerError('bad-input', 'The period ends before it starts.');
  return {
    'project = ?': project,
    'objective = ?': objective,
    'role = ?': role,
    [`${time} >= ?`]: from,
    [`${time} <= ?`]: to,
  };
}

const resolveActor = (records: LedgerReader, given: string | undefined): string | undefined =>
  given === undefined || Object.hasOwn(BUILT_IN_ACTORS, given) ? given : records.get('agent', given).id;

export function listPackages(
  records: LedgerReader,
  input: LedgerAdminInput<'packages'>,
): LedgerPage<LedgerRecord<'package'>> {
  const filters = {
    ...buildFilters(records, input, 'created'),
    'agent = ?': resolveActor(records, input.agent),
    'state = ?': input.state,
  };
  return records.page('package', filters, input);
}

/** Filtered one by one and then merged, so that a page reads only its own rows. */
const CONTRIBUTIONS = [
  `event, created AS time, author, 'proposer' AS role, state AS outcome FROM ledger_hypotheses`,
  `event, created AS time, author, 'experimenter' AS role, iif(state = 'submitted', 'unreviewed', state) AS outcome FROM ledger_results`,
  `event, created AS time, author, 'reviewer' AS role, 'reviewed' AS outcome FROM ledger_reviews WHERE author != '${BUILT_IN_ACTORS.ledger}'`,
  `event, created AS time, author, 'integrator' AS role, coalesce(outcome, 'not-reported') AS outcome FROM ledger_change_sets`,
  `endEvent AS event, ended AS time, agent AS author, role, state AS outcome FROM ledger_packages WHERE +state IN ('released', 'expired')`,
].map(
  (rest) => `SELECT id, event, time, objective, author, role, outcome FROM (SELECT id, project, objective, ${rest})`,
);

export function readRecordTitle(records: LedgerReader, id: string): string {
  const [kind, record] = records.getOneOf(['hypothesis', 'result', 'review', 'change-set', 'package'], id);
  if (kind === 'result') return readRecordTitle(records, record.hypothesis);
  if (kind === 'review') return readRecordTitle(records, record.subject);
  return kind === 'change-set' ? record.reference : record.title;
}

/** One event can release several packages, so a page ends only between events, and may then exceed its limit. */
export function listContributions(
  records: LedgerReader,
  input: z.infer<typeof ContributionsInput>,
): LedgerPage<Contribution> {
  const read = (more: SqlFilters, limit: number): Omit<Contribution, 'title'>[] => {
    const own = { 'author = ?': resolveActor(records, input.agent), 'outcome = ?': input.outcome };
    const [where, values] = buildWhere({ ...buildFilters(records, input, 'time'), ...own, ...more });
    const select = CONTRIBUTIONS.map((query) => `${query} WHERE ${where}`).join(' UNION ALL ');
    return records.sql<Contribution>(`${select} ORDER BY event DESC LIMIT ?`).all(
      CONTRIBUTIONS.flatMap(() => values),
      limit,
    );
  };
  const latest = read({ 'event < ?': input.before }, input.limit + 1);
  const { rows, next } = toLedgerPage(latest, input.limit, ({ event }) => event);
  const whole =
    next === null ? rows : [...rows.filter(({ event }) => event > next), ...read({ 'event = ?': next }, -1)];
  return { rows: whole.map((row) => ({ ...row, title: readRecordTitle(records, row.id) })), next };
}

export function listIntegrations(
  records: LedgerReader,
  input: LedgerAdminInput<'integrations'>,
): LedgerPage<LedgerRecord<'change-set'> & { reports: LedgerRecord<'outcome'>[] }> {
  const filters = {
    ...buildFilters(records, input, 'created'),
    [`coalesce(outcome, 'not-reported') = ?`]: input.outcome,
  };
  const { rows, next } = records.page('change-set', filters, input);
  return { rows: rows.map((row) => ({ ...row, reports: listOutcomeReports(records, row.id) })), next };
}

export const listOutcomeReports = (records: LedgerReader, changeSet: string): LedgerRecord<'outcome'>[] =>
  records.all('outcome', 'changeSet = ? ORDER BY seq', changeSet);

/** The project's events, and those of no project, such as changes to agents and requests without a token. */
export function listLedgerEvents(
  records: LedgerReader,
  input: LedgerAdminInput<'events'>,
): LedgerPage<LedgerEvent & { changes: number }> & { unlisted: number } {
  const project = records.get('project', input.project).id;
  const [where, values] = buildWhere({
    'project IS NULL OR project = ?': project,
    'request = ?': input.request,
    'actor = ?': resolveActor(records, input.agent),
    'outcome = ?': input.outcome,
    'seq < ?': input.before,
  });
  const changes =
    '(SELECT count(*) FROM ledger_changes WHERE event = e.seq AND coalesce(project = ?, TRUE)) AS changes';
  const rows = records
    .sql<LedgerEvent & { changes: number }>(
      `SELECT *, ${changes} FROM ledger_events e WHERE ${where} ORDER BY seq DESC LIMIT ?`,
    )
    .all(project, values, input.limit + 1);
  const unlisted = records.sql<number | null>('SELECT sum(unlisted) FROM ledger_strangers').pluck().get() ?? 0;
  return { ...toLedgerPage(rows, input.limit, ({ seq }) => seq), unlisted };
}

export type PublicChangeRow = Omit<PublicChange, 'fields'> & { fields: string };
export const toPublicChange = <Row extends PublicChangeRow>(row: Row): Omit<Row, 'fields'> & PublicChange => ({
  ...row,
  fields: JSON.parse(row.fields) as PublicChange['fields'],
});

type Attributed = Pick<LedgerEvent, 'request' | 'time' | 'actor'>;

export function listLedgerChanges(
  records: LedgerReader,
  input: LedgerAdminInput<'changes'>,
): LedgerPage<PublicChange & Attributed> {
  // An id or a request matches few rows. The unary plus keeps SQLite from using the project's index instead.
  const scope = `${(input.id ?? input.request) ? '+' : ''}c.project IS ?`;
  const read = (project: string | null): (PublicChangeRow & Attributed)[] => {
    const [where, values] = buildWhere({
      [scope]: project,
      'e.request = ?': input.request,
      'c.kind = ?': input.kind,
      'c.id = ?': input.id,
      'c.seq < ?': input.before,
    });
    const from = 'ledger_changes c JOIN ledger_events e ON e.seq = c.event';
    return records
      .sql<PublicChangeRow & Attributed>(
        `SELECT c.*, e.request, e.time, e.actor FROM ${from} WHERE ${where} ORDER BY c.seq DESC LIMIT ?`,
      )
      .all(values, input.limit + 1);
  };
  const rows = [records.get('project', input.project).id, null].flatMap(read).sort((a, b) => b.seq - a.seq);
  return toLedgerPage(rows.map(toPublicChange), input.limit, ({ seq }) => seq);
}

function findSourceHypotheses(records: LedgerReader, id: string): string[] {
  const [kind, record] = records.getOneOf(['hypothesis', 'result', 'review', 'change-set'], id);
  if (kind === 'hypothesis') return [id];
  if (kind === 'result') return findSourceHypotheses(records, record.hypothesis);
  if (kind === 'review') return findSourceHypotheses(records, record.subject);
  return record.results.flatMap((result) => findSourceHypotheses(records, result));
}

/** Everything on the path of the idea that `id` belongs to, its revisions included. */
export function readIdeaThread(records: LedgerReader, id: string): IdeaThread {
  const ids = new Set(findSourceHypotheses(records, id));
  const hypotheses: LedgerRecord<'hypothesis'>[] = [];
  for (const hypothesisId of ids) {
    const hypothesis = records.get('hypothesis', hypothesisId);
    hypotheses.push(hypothesis);
    for (const other of [hypothesis.revises, hypothesis.answeredBy]) if (other) ids.add(other);
  }
  hypotheses.sort((a, b) => a.event - b.event);
  const results = hypotheses.flatMap((hypothesis) =>
    records.all('result', 'hypothesis = ? ORDER BY seq', hypothesis.id),
  );
  const reviews = [...hypotheses, ...results].flatMap((subject) => records.all('review', 'subject = ?', subject.id));
  const changeSetIds = new Set(results.flatMap(({ changeSet }) => changeSet ?? []));
  const changeSets = [...changeSetIds].map((changeSetId) => records.get('change-set', changeSetId));
  const outcomes = changeSets.flatMap((changeSet) => listOutcomeReports(records, changeSet.id));
  return { hypotheses, results, reviews, changeSets, outcomes };
}
