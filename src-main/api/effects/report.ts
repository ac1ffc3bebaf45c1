// Loads a study with everything that is computed from its measurements.
import { jobsPlaying, listEpisodes } from '../../effects/episodes/store';
import { summarise } from '../../effects/episodes/summary';
import { knowledgeOf } from '../../effects/knowledge';
import { getStudy, measurementsOf, runOf } from '../../effects/store';
import type { Method } from '../../model/effects';
import { type Progress, UNWATCHED } from '../../model/job';
import type { Analysis, Curves, Study, StudyReport } from '../../model/study';
import { count } from '../../model/words';
import type { Library } from '../../platform/library/library';
import { leakWarnings } from '../../reports/runs';
import { runsOfSuite } from '../../reports/suite-runs';
import { findSuite } from '../../rollouts/suites';

/** Caches the last result. With eight options one takes long, and the page asks again whenever an episode moves on. */
function cacheLast<Result>(): (input: unknown, work: () => Result | Promise<Result>) => Promise<Result> {
  let last: { key: string; result: Result } | undefined;
  return async (input, work) => {
    const key = JSON.stringify(input);
    last = last?.key === key ? last : { key, result: await work() };
    return last.result;
  };
}

const lastAnalysis = cacheLast<Analysis>();
const lastCurves = cacheLast<Curves>();

/** The live jobs that are measuring the study or playing its episodes. */
export const listStudyJobs = (library: Library, { id }: Study): number[] =>
  [runOf(library, id).job ?? [], jobsPlaying(library, id)].flat();

/** `earlier` are warnings from the caller's own work, which come first. */
export async function reportOn(
  library: Library,
  idOrName: string,
  earlier: string[] = [],
  method?: Method,
): Promise<StudyReport> {
  const study = getStudy(library, idOrName);
  const { analyse } = await import('../../effects/analysis');
  // Read before the results, so that a study which is reported as idle has all of them.
  const { plan, job } = runOf(library, study.id);
  const running = job !== undefined || jobsPlaying(library, study.id).length > 0;
  const measurements = measurementsOf(library, study);
  const episodes = listEpisodes(library, study.id);
  const analysis = await lastAnalysis([study, measurements, method], () => analyse(study, measurements, method));
  const groups = summarise(episodes.map((episode) => ({ study, episode })));
  const outdated = episodes.filter(({ values }) =>
    values.some((value, cell) => value !== analysis.cells[cell]?.measured),
  );
  const warnings = [...earlier, ...analysis.warnings];
  if (outdated.length > 0)
    warnings.push(
      `The measurements have changed since ${count(outdated.length, 'episode')}, whose scores are still for the earlier ones.`,
    );
  if (study.source.kind === 'suite' && findSuite(library, study.source.suite)) {
    warnings.push(...leakWarnings(runsOfSuite(library, study.source.suite)));
  }
  return { study, ...analysis, warnings: [...new Set(warnings)], measurements, running, plan, episodes, groups };
}

export async function curvesFor(library: Library, study: Study, caller: Partial<Progress>): Promise<Curves> {
  const { curvesOf } = await import('../../effects/curves');
  const progress: Progress = {
    signal: caller.signal ?? UNWATCHED.signal,
    report: (...step) => caller.report?.(...step),
  };
  const { utilities, setting } = knowledgeOf(study, measurementsOf(library, study));
  return lastCurves([[...utilities], setting], () => curvesOf(utilities, setting, progress));
}
