// The state and rules of an episode: two free anchors, a budget of measurements, and one table of predictions.
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { Learner } from '../estimation/learner';
import { scoreTable } from '../estimation/metrics';
import { countViolatedPairs, findRepresentatives, projectOnRules } from '../estimation/rules';
import { type CellValues, fromUtility, type GroundTruth, toUtilities, toUtility, valueAt } from '../estimation/values';
import { anchorCells, parseMask, requireBudget, type SubmittedFit, toMask } from '../shared/configurations';
import type { Episode, EpisodeScore } from '../shared/study';

interface EpisodeStatus {
  /** In the order of purchase, the anchors first. */
  observations: { mask: string; value: number }[];
  creditsLeft: number;
  closed: boolean;
}

export class EpisodeGame {
  private readonly purchased: Map<number, number>;
  /** The accepted table as utilities, and in the form in which it is stored. */
  private table?: number[];
  private submission: Pick<Episode, 'submitted' | 'table'> = {};

  constructor(
    readonly reference: GroundTruth,
    private readonly budget: number,
  ) {
    requireBudget(budget, reference.d);
    this.purchased = new Map(anchorCells(reference.d).map((cell) => [cell, valueAt(reference.values, cell)]));
  }

  /** The purchased values, as utilities. */
  get observed(): CellValues {
    return toUtilities(this.reference.scale, this.purchased);
  }

  status(): EpisodeStatus {
    return {
      observations: [...this.purchased].map(([cell, value]) => ({ mask: toMask(cell, this.reference.d), value })),
      creditsLeft: this.budget + 2 - this.purchased.size,
      closed: this.table !== undefined,
    };
  }

  record(): Pick<Episode, 'bought' | 'submitted' | 'table'> {
    return {
      bought: [...this.purchased.keys()].slice(2).map((cell) => toMask(cell, this.reference.d)),
      ...this.submission,
    };
  }

  requireOpen(): void {
    if (this.table) throw badInput('A table has been accepted, so the episode is closed.');
  }

  /** Atomic: a batch that cannot be bought whole changes nothing. */
  buy(masks: unknown[]): void {
    this.requireOpen();
    const { d, values } = this.reference;
    const fresh = new Set(masks.map((mask) => parseMask(mask, d)).filter((cell) => !this.purchased.has(cell)));
    const { creditsLeft } = this.status();
    if (fresh.size > creditsLeft) {
      throw badInput(
        `The batch has ${count(fresh.size, 'new mask')}, and the budget has ${count(creditsLeft, 'credit')} left.`,
      );
    }
    for (const cell of fresh) this.purchased.set(cell, valueAt(values, cell));
  }

  private fitTable(method: SubmittedFit | 'gp_effect'): number[] {
    const { d, scale } = this.reference;
    return new Learner(method, { d, rules: [], bounded: scale.bounded }).fit(this.observed).table;
  }

  /** A table has a value for each cell, in the values' own unit. */
  submit(given: SubmittedFit | number[]): void {
    this.requireOpen();
    const { scale } = this.reference;
    if (Array.isArray(given)) {
      this.table = given.map((value) => toUtility(scale, value));
      this.submission = { submitted: 'table', table: given };
    } else {
      this.table = this.fitTable(given);
      this.submission = { submitted: given, table: this.table.map((utility) => fromUtility(scale, utility)) };
    }
  }

  score(): EpisodeScore {
    const { reference, observed, table } = this;
    const refits = {
      ridge_main: scoreTable(reference, this.fitTable('ridge_main')),
      ridge_pair: scoreTable(reference, this.fitTable('ridge_pair')),
      gp: scoreTable(reference, this.fitTable('gp_effect')),
    };
    if (!table) return { refits };
    const metrics = scoreTable(
      reference,
      table.map((utility, cell) => observed.get(cell) ?? utility),
    );
    if (reference.rules.length === 0) return { metrics, refits };
    const representative = findRepresentatives(reference.rules, reference.d);
    const projected = scoreTable(reference, projectOnRules(table, observed, representative));
    return { metrics, refits, projected, violatedPairs: countViolatedPairs(table, representative, reference.d) };
  }
}
