// Loads a study with everything that is computed from its measurements.
import { NO_PROGRESS, type Progress } from '../../lib/progress';
import { count } from '../../lib/words';
import type { Library } from '../../platform/library/library';
import { leakWarnings } from '../reports/runs';
import { loadSuiteRuns } from '../reports/suite-runs';
import { findSuite } from '../rollouts/suite-store';
import { listEpisodeJobs, listEpisodes } from './episodes/store';
import { summariseEpisodes } from './episodes/summary';
import { prepareMeasurements } from './estimation/prepare';
import type { StudyMethod } from './shared/configurations';
import type { RecoveryCurves, Study, StudyAnalysis, StudyReport } from './shared/study';
import { getStudy, getStudyRun, listMeasurements, listStudies } from './store';

/** Caches the last result. With eight options one takes long, and the page asks again whenever an episode moves on. */
function cacheLast<Result>(): (input: unknown, work: () => Result | Promise<Result>) => Promise<Result> {
  let last: { key: string; result: Result } | undefined;
  return async (input, work) => {
    const key = JSON.stringify(input);
    last = last?.key === key ? last : { key, result: await work() };
    return last.result;
  };
}

const lastAnalysis = cacheLast<StudyAnalysis>();
const lastCurves = cacheLast<RecoveryCurves>();

/** The live jobs that are measuring the study or playing its episodes. */
export const listStudyJobs = (library: Library, { id }: Study): number[] =>
  [getStudyRun(library, id).job ?? [], listEpisodeJobs(library, id)].flat();

/** `measured` counts the configurations that have a value. */
export function listStudySummaries(
  library: Library,
): (Study & { measured: number; episodes: number; running: boolean })[] {
  return listStudies(library).map((study) => {
    const valued = listMeasurements(library, study).filter(({ value }) => value !== undefined);
    return {
      ...study,
      measured: new Set(valued.map(({ mask }) => mask)).size,
      episodes: listEpisodes(library, study.id).length,
      running: listStudyJobs(library, study).length > 0,
    };
  });
}

/** `earlier` are warnings from the caller's own work, which come first. */
export async function loadStudyReport(
  library: Library,
  idOrName: string,
  earlier: string[] = [],
  method?: StudyMethod,
): Promise<StudyReport> {
  const study = getStudy(library, idOrName);
  const { analyseStudy } = await import('./estimation/analysis');
  // Read before the results, so that a study which is reported as idle has all of them.
  const { plan, job } = getStudyRun(library, study.id);
  const running = job !== undefined || listEpisodeJobs(library, study.id).length > 0;
  const measurements = listMeasurements(library, study);
  const episodes = listEpisodes(library, study.id);
  const analysis = await lastAnalysis([study, measurements, method], () => analyseStudy(study, measurements, method));
  const groups = summariseEpisodes(episodes.map((episode) => ({ study, episode })));
  const outdated = episodes.filter(({ values }) =>
    values.some((value, cell) => value !== analysis.cells[cell]?.measured),
  );
  const warnings = [...earlier, ...analysis.warnings];
  if (outdated.length > 0)
    warnings.push(
      `The measurements have changed since ${count(outdated.length, 'episode')}, whose scores are still for the earlier ones.`,
    );
  if (study.source.kind === 'suite' && findSuite(library, study.source.suite)) {
    warnings.push(...leakWarnings(loadSuiteRuns(library, study.source.suite)));
  }
  return { study, ...analysis, warnings: [...new Set(warnings)], measurements, running, plan, episodes, groups };
}

export async function loadCurves(library: Library, study: Study, caller: Partial<Progress>): Promise<RecoveryCurves> {
  const { computeCurves } = await import('./estimation/curves');
  const progress: Progress = {
    signal: caller.signal ?? NO_PROGRESS.signal,
    report: (...step) => caller.report?.(...step),
  };
  const { utilities, setting } = prepareMeasurements(study, listMeasurements(library, study));
  return lastCurves([[...utilities], setting], () => computeCurves(utilities, setting, progress));
}

/** Summarises the episodes of the named studies, or with no names of all. */
export function loadEpisodeGroups(library: Library, names: string[]): StudyReport['groups'] {
  const wanted = names.map((name) => getStudy(library, name).id);
  const studies = listStudies(library).filter(({ id }) => wanted.length === 0 || wanted.includes(id));
  return summariseEpisodes(
    studies.flatMap((study) => listEpisodes(library, study.id).map((episode) => ({ study, episode }))),
  );
}
