// Averages episodes within a data source, then sources within a family, then families.
import { groupBy } from '../../../lib/collections';
import { mean } from '../../../lib/statistics';
import type { Episode, EpisodeGroup, Study } from '../shared/study';

interface StudyEpisode {
  study: Pick<Study, 'id' | 'family' | 'dataSource' | 'options'>;
  episode: Episode;
}

const sourceKey = ({ study }: StudyEpisode): string => study.dataSource ?? study.id;
/** A study that names no family is one of its own. */
const familyKey = (played: StudyEpisode): string => played.study.family ?? sourceKey(played);

function nestedMean(played: StudyEpisode[], figure: (episode: Episode) => number | undefined): number | null {
  const overSource = (own: StudyEpisode[]): number => mean(own.map(({ episode }) => figure(episode) ?? 0));
  const overFamily = (own: StudyEpisode[]): number => mean([...groupBy(own, sourceKey).values()].map(overSource));
  return played.length > 0 ? mean([...groupBy(played, familyKey).values()].map(overFamily)) : null;
}

/** Episodes with different budgets, numbers of options or views are never pooled, nor setups that only share a name. */
export function summariseEpisodes(all: StudyEpisode[]): EpisodeGroup[] {
  const groupKey = ({ study, episode: { setup, budget, view, sandboxed } }: StudyEpisode): string => {
    const { name, agent, command, model, minutes, baseUrl, allow } = setup;
    const conditions = [study.options.length, budget, view, sandboxed];
    return JSON.stringify([name, agent, command, model, minutes, baseUrl, allow, conditions]);
  };
  return [...groupBy(all, groupKey).values()].flatMap((played) => {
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
      families: groupBy(attempts, familyKey).size,
      sources: groupBy(attempts, sourceKey).size,
      attempts: attempts.length,
      valid: valid.length,
      exact: valid.filter(({ episode }) => episode.score?.metrics?.exactChoice).length,
      strict: valid.filter(({ episode }) => episode.score?.metrics?.strict).length,
      unscored: played.length - attempts.length,
      recovery: nestedMean(attempts, own),
      validRecovery: nestedMean(valid, own),
      sharedGp: nestedMean(attempts, shared),
      validSharedGp: nestedMean(valid, shared),
      projected: nestedMean(attempts, (episode) => episode.score?.projected?.effectRecovery ?? own(episode)),
    };
  });
}
