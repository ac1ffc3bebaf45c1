// Plays an episode with a built-in method instead of an agent, on a fully measured grid.
import { maskOf, type Method, type Metrics, type SubmittedFit } from '../model/effects';
import type { EpisodeScore } from '../model/study';
import { Game } from './episodes/game';
import type { Fit } from './estimator';
import { Learner } from './methods';
import { scoreTable } from './metrics';
import { type Reference, utilitiesOf } from './values';

export interface Baseline extends Partial<EpisodeScore> {
  bought: string[];
  metrics: Metrics;
  gp?: Fit['gp'];
  /** The expected information gain of each purchase, where the method chose by it. */
  gains?: number[];
  sharedGp?: Metrics;
}

export function runBaseline(
  reference: Reference,
  { method, budget, bought, seed }: { method: Method; budget: number; bought?: string[]; seed?: number },
): Baseline {
  const { d, rules, scale, values } = reference;
  const game = new Game(reference, budget);
  const learner = new Learner(method, { d, rules, bounded: scale.bounded, seed });
  const gains: number[] = [];
  if (bought) game.buy(bought);
  else if (budget > 0) {
    for (const { cell, gain } of learner.buy(new Map(game.observed), utilitiesOf(scale, new Map(values.entries())))) {
      game.buy([maskOf(cell, d)]);
      if (gain !== undefined) gains.push(gain);
      if (game.receipt().creditsLeft === 0) break;
    }
  }
  const { table, gp } = learner.fit(game.observed);
  return {
    bought: game.record().bought,
    metrics: scoreTable(reference, table),
    gp,
    ...(gains.length > 0 && { gains }),
  };
}

/** Scores an episode that was played elsewhere. */
export function replayAgent(
  reference: Reference,
  { budget, bought, submitted }: { budget: number; bought: string[]; submitted: SubmittedFit | number[] },
): Baseline {
  const game = new Game(reference, budget);
  game.buy(bought);
  game.submit(submitted);
  const { metrics, ...rest } = game.score();
  if (!metrics) throw new Error('An accepted table has no score.');
  return { bought: game.record().bought, metrics, sharedGp: rest.refits.gp, ...rest };
}
