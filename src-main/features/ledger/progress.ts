// The progress of one version of an objective. Other versions never count, and no baseline is taken from a trial.
import type { Library } from '../../platform/library/library';
import { resolveLedgerLink } from './links';
import type { PageInput } from './shared/inputs';
import type { LedgerPage, LedgerRecord, MeasuredResult, Standings } from './shared/records';
import type { LedgerReader } from './store';

export function findBaseline(
  records: LedgerReader,
  { objective, version }: LedgerRecord<'version'>,
): LedgerRecord<'baseline'> | undefined {
  return records.first('baseline', 'objective = ? AND version = ? ORDER BY seq DESC', objective, version);
}

export function readStandings(records: LedgerReader, definition: LedgerRecord<'version'>): Standings {
  const { objective, version, direction } = definition;
  const ofVersion = 'FROM ledger_results WHERE objective = ? AND version = ?';
  const accepted = (order: string): Standings['best'] =>
    records
      .sql<Standings['best']>(
        `SELECT id AS result, value ${ofVersion} AND state = 'accepted' ORDER BY ${order} LIMIT 1`,
      )
      .get(objective, version) ?? null;
  return {
    baseline: findBaseline(records, definition)?.value ?? null,
    latest: accepted('acceptedEvent DESC'),
    best: accepted(`value ${direction === 'higher' ? 'DESC' : 'ASC'}, acceptedEvent`),
    trials: records.sql<number | null>(`SELECT sum(trials) ${ofVersion}`).pluck().get(objective, version) ?? 0,
  };
}

export type ObjectiveProgress = Standings & LedgerPage<MeasuredResult> & { definition: LedgerRecord<'version'> };

export function readObjectiveProgress(
  records: LedgerReader,
  input: PageInput & { objective: string; version?: number },
): ObjectiveProgress {
  const objective = records.get('objective', input.objective);
  const definition = records.getVersion({ objective: objective.id, version: input.version ?? objective.version });
  const filters = { 'objective = ?': objective.id, 'version = ?': definition.version };
  const { rows, next } = records.page('result', filters, input);
  const measured = rows.map(({ id, created, author, state, value, trials, changeSet, hypothesis }) => ({
    ...{ id, created, author, state, value, trials, changeSet },
    title: records.get('hypothesis', hypothesis).title,
    outcome: changeSet === null ? null : records.get('change-set', changeSet).outcome,
  }));
  return { definition, ...readStandings(records, definition), rows: measured, next };
}

/** The progress, with what only the administrator sees: the baseline's note, and the link to the suite. */
export function readLinkedProgress(
  records: LedgerReader,
  input: Parameters<typeof readObjectiveProgress>[1],
  library: Library,
): ObjectiveProgress & { baselineNote: string; suite: ReturnType<typeof resolveLedgerLink> | null } {
  const progress = readObjectiveProgress(records, input);
  const { suite } = progress.definition;
  return {
    ...progress,
    baselineNote: findBaseline(records, progress.definition)?.note ?? '',
    suite: suite === null ? null : resolveLedgerLink(library, 'suite', suite),
  };
}
