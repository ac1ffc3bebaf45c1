// A study as it stands, with all that follows from its measurements.
import { analyse, knowledgeOf } from '../../effects/analysis';
import { curvesOf } from '../../effects/curves';
import { jobsPlaying, listEpisodes } from '../../effects/episodes/store';
import { summarise } from '../../effects/episodes/summary';
import { measurementsOf, runOf } from '../../effects/store';
import type { Method } from '../../model/effects';
import { UNWATCHED } from '../../model/job';
import type { Curves, Study, StudyReport } from '../../model/study';
import type { Library } from '../../platform/library/library';

/** With eight options a fit takes long, and a page asks again whenever an episode moves on. */
function remembering<Input extends unknown[], Output>(work: (...input: Input) => Output): (...input: Input) => Output {
  let last: { key: string; output: Output } | undefined;
  return (...input) => {
    const key = JSON.stringify(input);
    if (last?.key !== key) last = { key, output: work(...input) };
    return last.output;
  };
}

const analysisOf = remembering(analyse);

export function reportOn(library: Library, study: Study, method?: Method): StudyReport {
  const [measurements, episodes, { plan, job }] = [
    measurementsOf(library, study),
    listEpisodes(library, study.id),
    runOf(library, study.id),
  ];
  return {
    study,
    ...analysisOf(study, measurements, method),
    measurements,
    running: job !== undefined || jobsPlaying(library, study.id).length > 0,
    plan,
    episodes,
    groups: summarise(episodes.map((episode) => ({ study, episode }))),
  };
}

let lastCurves: { key: string; curves: Curves } | undefined;

export async function curvesFor(library: Library, study: Study, signal = UNWATCHED.signal): Promise<Curves> {
  const { utilities, setting } = knowledgeOf(study, measurementsOf(library, study));
  const key = JSON.stringify([[...utilities], setting]);
  const curves = lastCurves?.key === key ? lastCurves.curves : await curvesOf(utilities, setting, signal);
  lastCurves = { key, curves };
  return curves;
}
