// Resolves the ledger's links to suites, rollouts, audits, studies and sessions. Only the administrator's calls use
// it: an agent's ids are stored as given, so that no reply reveals what the library contains.
import type { Library } from '../../platform/library/library';
import { buildReport } from '../reports/build';
import type { SetupScores } from '../reports/shared/report';
import { loadSuiteRuns } from '../reports/suite-runs';
import { findSuite } from '../rollouts/suite-store';
import { LedgerError } from './shared/errors';
import type { LedgerEvidence, ObjectiveDefinition } from './shared/records';

export function resolveSuiteId(library: Library, given: string): string {
  const suite = findSuite(library, given);
  if (!suite) throw new LedgerError('not-found', `The library has no suite ${given}.`);
  return suite.id;
}

export type SuiteScoreOutcome = { value: number } | { problem: string };

/** Scores setups on a definition's suite, as it is now. A score that could still change is reported as a problem. */
export function createSuiteScorer(
  library: Library,
  { suite, score }: ObjectiveDefinition,
): (setup: string) => SuiteScoreOutcome {
  let setups: SetupScores[] | undefined;
  return (setup) => {
    if (suite === null || score === null) return { problem: 'The objective is not a suite’s score.' };
    if (!findSuite(library, suite)) return { problem: 'The objective’s suite is gone.' };
    setups ??= buildReport(loadSuiteRuns(library, suite)).setups;
    const scores = setups.find(({ name }) => name === setup);
    const estimate = scores?.estimates?.[score === 'isr' ? 'full' : score];
    if (!estimate) return { problem: `The suite has no scored run of ${setup}.` };
    if (estimate.upTo > estimate.value) return { problem: `Ungraded items leave the score of ${setup} open.` };
    if (scores.unscored.unfinished + scores.unscored.errors > 0)
      return { problem: `Some runs of ${setup} are unfinished or ended in an error.` };
    return { value: estimate.value };
  };
}

export type LedgerLink = { id: string; gone: true } | { id: string; gone: false; title: string; suite?: string };
export type LedgerLinkKind = Exclude<LedgerEvidence['kind'], 'note' | 'url'> | 'session' | 'suite';

const ROLLOUT_TITLE = `(SELECT text ->> 'title' FROM tasks WHERE id = task) || ': ' || setup || ', round ' || round ||
  CASE withheld WHEN 1 THEN ', no Background' WHEN 2 THEN ', history' ELSE '' END`;

const LOOKUPS: Record<LedgerLinkKind, string> = {
  rollout: `SELECT ${ROLLOUT_TITLE} AS title, suite FROM rollouts`,
  audit: `SELECT coalesce((SELECT ${ROLLOUT_TITLE} FROM rollouts WHERE id = a.rollout AND session IS a.session),
    (SELECT title FROM sessions WHERE id = a.session), id) AS title FROM audits a`,
  study: 'SELECT name AS title FROM studies',
  session: 'SELECT title FROM sessions',
  suite: 'SELECT name AS title FROM suites',
};

export function resolveLedgerLink({ db }: Library, kind: LedgerLinkKind, id: string): LedgerLink {
  const found = db.prepare<[string], { title: string; suite?: string }>(`${LOOKUPS[kind]} WHERE id = ?`).get(id);
  return found ? { id, gone: false, ...found } : { id, gone: true };
}
