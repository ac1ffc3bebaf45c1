// The queue of rollouts in the database. A job claims each one, so that two processes never run the same.
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { removeScratch } from '../../lib/node/disk';
import { listRunningJobs } from '../../platform/jobs';
import { inTransaction, type Library } from '../../platform/library/library';
import type { RunFacts, Setup } from '../agents/shared/setup';
import { type Arm, toArmFlags } from './shared/arms';
import type { Rollout, RolloutState, Suite } from './shared/suite';
import { ensureRollout, getRollout } from './store';
import { pinSetup } from './suite-store';

export interface RolloutPlan {
  setups: Setup[];
  rounds: number;
  arms: Arm[];
  /** By default all of the suite's. */
  tasks?: string[];
}

/** Adds the rollouts that the suite lacks, and returns the plan's, round by round so that a partial run is balanced. */
export function planRollouts(library: Library, suite: Suite, plan: RolloutPlan): Rollout[] {
  return inTransaction(library, () => {
    for (const setup of plan.setups) pinSetup(library, suite.id, setup, { local: true });
    const rollouts: Rollout[] = [];
    for (let round = 1; round <= plan.rounds; round++) {
      for (const task of plan.tasks ?? suite.tasks.map((pin) => pin.task)) {
        for (const { name: setup } of plan.setups) {
          for (const arm of plan.arms)
            rollouts.push(ensureRollout(library, suite.id, { task, setup, round, ...toArmFlags(arm) }));
        }
      }
    }
    return rollouts;
  });
}

/** Records which of the rollouts' tasks have a leak. A rollout that has delivered never loses the mark. */
export function markLeaked({ db }: Library, rollouts: Rollout[], leaking: string[]): void {
  const mark = db.prepare(`UPDATE rollouts SET facts = json_set(facts, '$.leaked', json('true')) WHERE id = ?`);
  const clear = db.prepare(
    `UPDATE rollouts SET facts = json_remove(facts, '$.leaked') WHERE id = ? AND result IS NULL`,
  );
  for (const { id, task, leaked } of rollouts) {
    if (leaking.includes(task)) mark.run(id);
    else if (leaked) clear.run(id);
  }
}

/** New facts replace the old, except for `leaked`. */
const SET_FACTS = `facts = json_patch(?, json_object('leaked', facts -> 'leaked'))`;

/** The ids of the suite's rollouts that a live job has claimed. */
export function listClaimedRollouts(library: Library, suite: string): Set<string> {
  const jobs = JSON.stringify(listRunningJobs(library).map(({ id }) => id));
  const claimed = library.db.prepare<[string, string], string>(
    'SELECT id FROM rollouts WHERE suite = ? AND job IN (SELECT value FROM json_each(?))',
  );
  return new Set(claimed.pluck().all(suite, jobs));
}

export function requireSuiteIdle(library: Library, suite: Suite): void {
  if (listClaimedRollouts(library, suite.id).size === 0) return;
  throw badInput(`The suite ${suite.name} is being run. Wait for that, or cancel it.`);
}

/** Releases the claims of dead jobs, and removes their scratch folders, which may contain a login. */
export function recoverRollouts(library: Library): void {
  const orphans = (): { id: string; scratch: string | null }[] =>
    library.db
      .prepare<[string], { id: string; scratch: string | null }>(
        'SELECT id, scratch FROM rollouts WHERE job NOT NULL AND job NOT IN (SELECT value FROM json_each(?))',
      )
      .all(JSON.stringify(listRunningJobs(library).map(({ id }) => id)));
  if (orphans().length === 0) return;
  const freed = inTransaction(library, () => {
    const free = library.db.prepare(
      `UPDATE rollouts SET job = NULL, scratch = NULL, state = iif(state = 'running', 'queued', state) WHERE id = ?`,
    );
    return orphans().filter(({ id }) => free.run(id).changes > 0);
  });
  for (const { scratch } of freed)
    if (scratch && /^cutpoint-\w{6}$/.test(path.basename(scratch))) removeScratch(scratch);
}

/** One job's claims on rollouts. A write to a rollout that it has lost, or that was removed, changes nothing. */
export class RolloutClaims {
  constructor(
    private readonly library: Library,
    private readonly job: number,
  ) {}

  /** Claims and returns those of the rollouts that are in one of the `states` and that no other job has claimed. */
  claim(ids: string[], states: RolloutState[]): Rollout[] {
    recoverRollouts(this.library);
    const claim = this.library.db.prepare(
      `UPDATE rollouts SET job = ?, error = NULL,
         state = CASE WHEN state = 'done' THEN state WHEN result IS NULL THEN 'queued' ELSE 'grading' END
       WHERE id = ? AND job IS NULL AND state IN (SELECT value FROM json_each(?))`,
    );
    return inTransaction(this.library, () =>
      ids
        .filter((id) => claim.run(this.job, id, JSON.stringify(states)).changes > 0)
        .map((id) => getRollout(this.library, id)),
    );
  }

  isClaimed(id: string): boolean {
    return this.library.db.prepare('SELECT 1 FROM rollouts WHERE id = ? AND job = ?').get(id, this.job) !== undefined;
  }

  private update(id: string, assignments: string, ...values: unknown[]): boolean {
    const update = this.library.db.prepare(`UPDATE rollouts SET ${assignments} WHERE id = ? AND job = ?`);
    return update.run(...values, id, this.job).changes > 0;
  }

  start(id: string, scratch: string): void {
    const facts = JSON.stringify({ started: Date.now() });
    this.update(id, `state = 'running', session = NULL, scratch = ?, ${SET_FACTS}`, scratch, facts);
    this.saveOutput(id, '');
  }

  saveOutput(id: string, text: string): void {
    this.library.db
      .prepare(
        `INSERT INTO rollout_output SELECT id, @text FROM rollouts WHERE id = @id AND job = @job
         ON CONFLICT DO UPDATE SET text = @text WHERE text != @text`,
      )
      .run({ id, job: this.job, text });
  }

  /** Records the agent's run, and with `addResult` its delivery, which from then on no crash can lose. */
  recordRun(
    rollout: Rollout,
    facts: RunFacts,
    session: string | undefined,
    addResult?: (rollout: Rollout) => string,
  ): void {
    inTransaction(this.library, () => {
      const isClaimed = this.update(rollout.id, `${SET_FACTS}, session = ?`, JSON.stringify(facts), session ?? null);
      if (isClaimed && addResult) this.update(rollout.id, `state = 'grading', result = ?`, addResult(rollout));
    });
  }

  /** Sets the final state and releases the claim. `alongside` runs in the same transaction, if it was still claimed. */
  finish(id: string, state: RolloutState, error?: string, alongside?: () => void): void {
    inTransaction(this.library, () => {
      if (this.update(id, 'state = ?, error = ?, job = NULL, scratch = NULL', state, error ?? null)) alongside?.();
    });
  }

  /** Releases all remaining claims, and marks their rollouts as cancelled. */
  release(): void {
    this.library.db
      .prepare(
        `UPDATE rollouts SET state = iif(state = 'done', state, 'cancelled'), job = NULL, scratch = NULL WHERE job = ?`,
      )
      .run(this.job);
  }
}

export function readRolloutOutput({ db }: Library, id: string): string {
  return db.prepare<[string], string>('SELECT text FROM rollout_output WHERE rollout = ?').pluck().get(id) ?? '';
}

/** Stops rollouts, whichever process runs them: their owner sees that it has lost them. Returns how many. */
export function cancelRollouts({ db }: Library, column: 'id' | 'suite', value: string): number {
  return db
    .prepare(
      `UPDATE rollouts SET state = iif(state = 'done', state, 'cancelled'), job = NULL
       WHERE ${column} = ? AND (job NOT NULL OR state IN ('queued', 'running', 'grading'))`,
    )
    .run(value).changes;
}

/** For a rollout that ran elsewhere. */
export function saveRolloutOutput({ db }: Library, id: string, text: string): void {
  db.prepare('INSERT OR REPLACE INTO rollout_output VALUES (?, ?)').run(id, text);
}
