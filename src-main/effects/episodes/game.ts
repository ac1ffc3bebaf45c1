// The rules of an episode: two free anchors, a budget of measurements, and one table at the end.
import { anchorsOf, cellOf, maskOf, requireBudget, type SubmittedFit } from '../../model/effects';
import { CutpointError } from '../../model/errors';
import type { Episode, EpisodeScore } from '../../model/study';
import { count } from '../../model/words';
import { Learner } from '../methods';
import { scoreTable } from '../metrics';
import { project, representatives, violatedPairs } from '../rules';
import { at, type Observed, type Reference, utilitiesOf, utilityOf, valueOf } from '../values';

interface Receipt {
  /** In the order of purchase, the anchors first. */
  observations: { mask: string; value: number }[];
  creditsLeft: number;
  closed: boolean;
}

export class Game {
  private readonly held: Map<number, number>;
  /** Utilities, and what the agent handed in for them. */
  private table?: number[];
  private handedIn: Pick<Episode, 'submitted' | 'table'> = {};

  constructor(
    readonly reference: Reference,
    private readonly budget: number,
  ) {
    requireBudget(budget, reference.d);
    this.held = new Map(anchorsOf(reference.d).map((cell) => [cell, at(reference.values, cell)]));
  }

  /** As utilities. */
  get observed(): Observed {
    return utilitiesOf(this.reference.scale, this.held);
  }

  receipt(): Receipt {
    return {
      observations: [...this.held].map(([cell, value]) => ({ mask: maskOf(cell, this.reference.d), value })),
      creditsLeft: this.budget + 2 - this.held.size,
      closed: this.table !== undefined,
    };
  }

  record(): Pick<Episode, 'bought' | 'submitted' | 'table'> {
    return { bought: [...this.held.keys()].slice(2).map((cell) => maskOf(cell, this.reference.d)), ...this.handedIn };
  }

  requireOpen(): void {
    if (this.table) throw new CutpointError('bad-input', 'A table has been accepted, so the episode is closed.');
  }

  /** All of the batch, or none of it. */
  buy(masks: unknown[]): void {
    this.requireOpen();
    const { d, values } = this.reference;
    const fresh = new Set(masks.map((mask) => cellOf(mask, d)).filter((cell) => !this.held.has(cell)));
    const { creditsLeft } = this.receipt();
    if (fresh.size > creditsLeft) {
      throw new CutpointError(
        'bad-input',
        `The batch has ${count(fresh.size, 'new mask')}, and the budget has ${count(creditsLeft, 'credit')} left.`,
      );
    }
    for (const cell of fresh) this.held.set(cell, at(values, cell));
  }

  private fitted(method: SubmittedFit | 'gp_effect'): number[] {
    const { d, scale } = this.reference;
    return new Learner(method, { d, rules: [], bounded: scale.bounded }).fit(this.observed).table;
  }

  /** A table holds a value for each configuration, in their own unit. */
  submit(given: SubmittedFit | number[]): void {
    this.requireOpen();
    const { scale } = this.reference;
    if (Array.isArray(given)) {
      this.table = given.map((value) => utilityOf(scale, value));
      this.handedIn = { submitted: 'table', table: given };
    } else {
      this.table = this.fitted(given);
      this.handedIn = { submitted: given, table: this.table.map((utility) => valueOf(scale, utility)) };
    }
  }

  score(): EpisodeScore {
    const { reference, observed, table } = this;
    const refits = {
      ridge_main: scoreTable(reference, this.fitted('ridge_main')),
      ridge_pair: scoreTable(reference, this.fitted('ridge_pair')),
      gp: scoreTable(reference, this.fitted('gp_effect')),
    };
    if (!table) return { refits };
    const metrics = scoreTable(
      reference,
      table.map((utility, cell) => observed.get(cell) ?? utility),
    );
    if (reference.rules.length === 0) return { metrics, refits };
    const lowest = representatives(reference.rules, reference.d);
    const projected = scoreTable(reference, project(table, observed, lowest));
    return { metrics, refits, projected, violatedPairs: violatedPairs(table, lowest, reference.d) };
  }
}
