// Averages episodes within a data source, then sources within a family, then families.
import type { Episode, EpisodeGroup, Study } from '../../model/study';
import { groupBy } from '../../reports/runs';
import { mean } from '../../reports/statistics';

interface Played {
  study: Pick<Study, 'id' | 'family' | 'dataSource' | 'options'>;
  episode: Episode;
}

const sourceOf = ({ study }: Played): string => study.dataSource ?? study.id;
/** A study that names no family is one of its own. */
const familyOf = (played: Played): string => played.study.family ?? sourceOf(played);

function average(played: Played[], figure: (episode: Episode) => number | undefined): number | null {
  const overSource = (own: Played[]): number => mean(own.map(({ episode }) => figure(episode) ?? 0));
  const overFamily = (own: Played[]): number => mean([...groupBy(own, sourceOf).values()].map(overSource));
  return played.length > 0 ? mean([...groupBy(played, familyOf).values()].map(overFamily)) : null;
}

/** Budgets, numbers of options and views are never pooled, nor are setups that only share a name. */
export function summarise(all: Played[]): EpisodeGroup[] {
  const keyOf = ({ study, episode: { setup, budget, view, sandboxed } }: Played): string =>
    JSON.stringify([
      setup.name,
      setup.agent,
      setup.command,
      setup.model,
      setup.minutes,
      setup.baseUrl,
      setup.allow,
      study.options.length,
      budget,
      view,
      sandboxed,
    ]);
  return [...groupBy(all, keyOf).values()].flatMap((played) => {
    const [first] = played;
    if (!first) return [];
    const { setup, budget, view, sandboxed } = first.episode;
    const attempts = played.filter(({ episode }) => ['valid', 'invalid'].includes(episode.state));
    const valid = attempts.filter(({ episode }) => episode.state === 'valid');
    const own = ({ score }: Episode): number | undefined => score?.metrics?.effectRecovery;
    const shared = ({ score }: Episode): number | undefined => score?.refits.gp.effectRecovery;
    return {
      setup: setup.name,
      options: first.study.options.length,
      budget,
      view,
      sandboxed,
      families: groupBy(attempts, familyOf).size,
      sources: groupBy(attempts, sourceOf).size,
      attempts: attempts.length,
      valid: valid.length,
      exact: valid.filter(({ episode }) => episode.score?.metrics?.exactChoice).length,
      strict: valid.filter(({ episode }) => episode.score?.metrics?.strict).length,
      unscored: played.length - attempts.length,
      recovery: average(attempts, own),
      validRecovery: average(valid, own),
      sharedGp: average(attempts, shared),
      validSharedGp: average(valid, shared),
      projected: average(attempts, (episode) => episode.score?.projected?.effectRecovery ?? own(episode)),
    };
  });
}
