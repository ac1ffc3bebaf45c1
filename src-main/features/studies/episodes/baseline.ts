// Plays an episode with a built-in method instead of an agent, on a fully measured grid.
import type { EstimatorFit } from '../estimation/estimator';
import { Learner } from '../estimation/learner';
import { scoreTable } from '../estimation/metrics';
import { type GroundTruth, toUtilities } from '../estimation/values';
import { type RecoveryMetrics, type StudyMethod, type SubmittedFit, toMask } from '../shared/configurations';
import type { EpisodeScore } from '../shared/study';
import { EpisodeGame } from './game';

export interface BaselineResult extends Partial<EpisodeScore> {
  bought: string[];
  metrics: RecoveryMetrics;
  gp?: EstimatorFit['gp'];
  /** The expected information gain of each purchase, where the method chose by it. */
  gains?: number[];
  sharedGp?: RecoveryMetrics;
}

export function runBaseline(
  reference: GroundTruth,
  { method, budget, bought, seed }: { method: StudyMethod; budget: number; bought?: string[]; seed?: number },
): BaselineResult {
  const { d, rules, scale, values } = reference;
  const game = new EpisodeGame(reference, budget);
  const learner = new Learner(method, { d, rules, bounded: scale.bounded, seed });
  const gains: number[] = [];
  if (bought) game.buy(bought);
  else if (budget > 0) {
    for (const { cell, gain } of learner.buy(new Map(game.observed), toUtilities(scale, new Map(values.entries())))) {
      game.buy([toMask(cell, d)]);
      if (gain !== undefined) gains.push(gain);
      if (game.status().creditsLeft === 0) break;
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
export function scoreExternalEpisode(
  reference: GroundTruth,
  { budget, bought, submitted }: { budget: number; bought: string[]; submitted: SubmittedFit | number[] },
): BaselineResult {
  const game = new EpisodeGame(reference, budget);
  game.buy(bought);
  game.submit(submitted);
  const { metrics, ...rest } = game.score();
  if (!metrics) throw new Error('An accepted table has no score.');
  return { bought: game.record().bought, metrics, sharedGp: rest.refits.gp, ...rest };
}
