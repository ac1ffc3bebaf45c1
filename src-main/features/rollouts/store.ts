// Rollouts in the database. A rollout's delivery and verdicts are stored as an ordinary result.
import { badInput, isSkippable, notFound } from '../../lib/errors';
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { inTransaction, type Library, newId } from '../../platform/library/library';
import { RunFacts, type Setup } from '../agents/shared/setup';
import type { Item } from '../grading/shared/rubric';
import type { GradedItem } from '../grading/shared/verdict';
import { type ItemDecision, type LoggedDelivery, parseDecidedItems, prepareResult } from '../results/store';
import { importLog } from '../sessions/store/import-log';
import { type ArmFlags, decodeArm, encodeArm } from './shared/arms';
import { describeRollout, type GradedRollout, type Rollout, type RolloutKey } from './shared/suite';
import { getSuite, pinSetup } from './suite-store';

interface RolloutRow extends Pick<Rollout, 'id' | 'suite' | 'task' | 'version' | 'setup' | 'round' | 'state'> {
  withheld: number;
  result: string | null;
  session: string | null;
  facts: string;
  error: string | null;
}

const COLUMNS = 'o.id, o.suite, o.task, t.version, setup, round, state, withheld, o.result, session, facts, error';
const ROLLOUTS = 'rollouts o JOIN suite_tasks t USING (suite, task)';

function toRollout({ withheld, result, session, facts, error, ...row }: RolloutRow): Rollout {
  return {
    ...row,
    ...(JSON.parse(facts) as RunFacts),
    ...decodeArm(withheld),
    result: result ?? undefined,
    session: session ?? undefined,
    error: error ?? undefined,
  };
}

export function getRollout({ db }: Library, id: string): Rollout {
  const row = db.prepare<[string], RolloutRow>(`SELECT ${COLUMNS} FROM ${ROLLOUTS} WHERE o.id = ?`).get(id);
  if (row) return toRollout(row);
  throw notFound(`The library has no rollout ${id}. \`cutpoint suite show\` lists a suite's.`);
}

export function findRollout(library: Library, suite: string, key: RolloutKey): Rollout | undefined {
  const id = library.db
    .prepare<unknown[], string>(
      'SELECT id FROM rollouts WHERE suite = ? AND task = ? AND setup = ? AND round = ? AND withheld = ?',
    )
    .pluck()
    .get(suite, key.task, key.setup, key.round, encodeArm(key));
  return id === undefined ? undefined : getRollout(library, id);
}

/** People's decisions on the suite's verdicts, by result. */
function readDecisions({ db }: Library, suite: string): Map<string, ItemDecision[]> {
  const rows = db
    .prepare<[string], ItemDecision & { result: string }>(
      `SELECT result, item, verdict, reason, time FROM result_decisions d JOIN rollouts o USING (result)
       WHERE o.suite = ? ORDER BY d.id`,
    )
    .all(suite);
  const decisions = new Map<string, ItemDecision[]>();
  for (const { result, ...decision } of rows) decisions.set(result, [...(decisions.get(result) ?? []), decision]);
  return decisions;
}

/** Every rollout of a suite, given by id or name, in the order in which they were planned. */
export function listRollouts(library: Library, suite: string): GradedRollout[] {
  const { id } = getSuite(library, suite);
  const decisions = readDecisions(library, id);
  return library.db
    .prepare<[string], RolloutRow & { items: string | null; sandboxed: number | null }>(
      `SELECT ${COLUMNS}, r.items, r.sandboxed FROM ${ROLLOUTS}
       LEFT JOIN results r ON r.id = o.result AND o.state = 'done' WHERE o.suite = ? ORDER BY o.rowid`,
    )
    .all(id)
    .map(({ items, sandboxed, ...row }) => ({
      ...toRollout(row),
      sandboxed: sandboxed === null ? undefined : sandboxed === 1,
      items: parseDecidedItems(items ?? '[]', decisions.get(row.result ?? '') ?? []),
    }));
}

/** Each rollout's delivery label or, if it has no result, its error. */
export function listRolloutLabels({ db }: Library, suite: string): { id: string; label: string }[] {
  return db
    .prepare<[string], { id: string; label: string }>(
      `SELECT o.id, coalesce(r.delivery, o.error, '') AS label FROM rollouts o LEFT JOIN results r ON r.id = o.result
       WHERE o.suite = ?`,
    )
    .all(suite);
}

/** The rollout with this key, which is made as a queued one if the suite lacks it. */
export function ensureRollout(library: Library, suite: string, key: RolloutKey): Rollout {
  const known = findRollout(library, suite, key);
  if (known) return known;
  const id = newId('o');
  library.db
    .prepare(
      `INSERT INTO rollouts (id, suite, task, setup, round, withheld, state) VALUES (?, ?, ?, ?, ?, ?, 'queued')`,
    )
    .run(id, suite, key.task, key.setup, key.round, encodeArm(key));
  return getRollout(library, id);
}

export function toUngradedItem({ id, text, source, dimension }: Item): GradedItem {
  return { id, text, source, dimension, verdict: 'ungraded', evidence: 'This item has not been graded yet.' };
}

export interface GradedDelivery {
  delivery: LoggedDelivery;
  /** People's decisions on them are kept too. */
  items: GradedItem[];
  sandboxed: boolean;
}

/**
 * Stores a delivery's files, and returns a function that inserts its result and returns the id. The caller runs that
 * in the transaction that updates the rollout, so that no crash leaves an orphaned result.
 */
export async function prepareRolloutResult(
  library: Library,
  { delivery, items, sandboxed }: GradedDelivery,
): Promise<(rollout: Rollout) => string> {
  const insert = await prepareResult(library, delivery);
  const { label, warnings } = delivery;
  return ({ task, version }) =>
    insert({ task, version, delivery: label, items, warnings, sandboxed, time: Date.now() });
}

export interface FinishedRollout extends RunFacts, Partial<ArmFlags> {
  /** An id or a name. The suite has to hold the task. */
  suite: string;
  task: string;
  /** For a setup that cannot be run here: `Setup.parse({ name, agent: 'external', model })`. */
  setup: Setup;
  round: number;
  outcome: GradedDelivery | { error: string };
  /** The agent's log, to be imported. One that cannot be read becomes a warning of the result. */
  log?: string;
  /** Instead of `log`: a session that the library holds. */
  session?: string;
}

/** Records a rollout that ran elsewhere. If the suite has a `done` one with that key, that one stays. */
export async function recordRollout(
  library: Library,
  finished: FinishedRollout,
  progress: Progress = NO_PROGRESS,
): Promise<{ rollout: Rollout; added: boolean }> {
  const { task, setup, round, withheld = false, history, outcome, log } = finished;
  const suite = getSuite(library, finished.suite);
  const key = { task, setup: setup.name, round, withheld, history };
  if (!suite.tasks.some((pin) => pin.task === task)) throw notFound(`The suite ${suite.name} has no task ${task}.`);
  const known = findRollout(library, suite.id, key);
  if (known?.state === 'done') return { rollout: known, added: false };

  let { session } = finished;
  const warnings: string[] = [];
  try {
    if (log !== undefined) session = (await importLog(library, log, progress)).id;
  } catch (error) {
    if (!isSkippable(error)) throw error;
    warnings.push(`The agent's log was not kept: ${error.message}`);
  }
  const addResult =
    'error' in outcome
      ? undefined
      : await prepareRolloutResult(library, {
          ...outcome,
          delivery: { ...outcome.delivery, warnings: [...outcome.delivery.warnings, ...warnings] },
        });

  return inTransaction(library, () => {
    pinSetup(library, suite.id, setup);
    const rollout = ensureRollout(library, suite.id, key);
    if (rollout.state === 'done') return { rollout, added: false };
    if (rollout.result !== undefined || rollout.state === 'running') {
      throw badInput(`${describeRollout(key)} of ${task} is under way here. Let it finish first.`);
    }
    library.db
      .prepare('UPDATE rollouts SET state = ?, job = NULL, result = ?, session = ?, facts = ?, error = ? WHERE id = ?')
      .run(
        addResult ? 'done' : 'error',
        addResult?.(rollout) ?? null,
        session ?? null,
        JSON.stringify(RunFacts.parse(finished)),
        'error' in outcome ? outcome.error : null,
        rollout.id,
      );
    return { rollout: getRollout(library, rollout.id), added: true };
  });
}

/** The sessions that are the logs of rollouts, and so no person's work. */
export function listRolloutSessions({ db }: Library): Set<string> {
  return new Set(db.prepare<[], string>('SELECT session FROM rollouts WHERE session NOT NULL').pluck().all());
}
