// A study as it stands, with all that follows from its measurements.
import { jobsPlaying, listEpisodes } from '../../effects/episodes/store';
import { summarise } from '../../effects/episodes/summary';
import { knowledgeOf } from '../../effects/knowledge';
import { measurementsOf, runOf } from '../../effects/store';
import type { Method } from '../../model/effects';
import { type Progress, UNWATCHED } from '../../model/job';
import type { Analysis, Curves, Study, StudyReport } from '../../model/study';
import { count } from '../../model/words';
import type { Library } from '../../platform/library/library';
import { leakWarnings } from '../../reports/runs';
import { runsOfSuite } from '../../reports/suite-runs';
import { findSuite } from '../../rollouts/suites';

/** Keeps the last answer. With eight options one takes long, and a page asks again whenever an episode moves on. */
function memory<Answer>(): (question: unknown, work: () => Answer | Promise<Answer>) => Promise<Answer> {
  let last: { key: string; answer: Answer } | undefined;
  return async (question, work) => {
    const key = JSON.stringify(question);
    last = last?.key === key ? last : { key, answer: await work() };
    return last.answer;
  };
}

const lastAnalysis = memory<Analysis>();
const lastCurves = memory<Curves>();

export async function reportOn(library: Library, study: Study, method?: Method): Promise<StudyReport> {
  const { analyse } = await import('../../effects/analysis');
  // Read before the results, so that a study which is said to be idle has all of them.
  const { plan, job } = runOf(library, study.id);
  const running = job !== undefined || jobsPlaying(library, study.id).length > 0;
  const measurements = measurementsOf(library, study);
  const episodes = listEpisodes(library, study.id);
  const analysis = await lastAnalysis([study, measurements, method], () => analyse(study, measurements, method));
  const groups = summarise(episodes.map((episode) => ({ study, episode })));
  const outdated = episodes.filter(({ values }) =>
    values.some((value, cell) => value !== analysis.cells[cell]?.measured),
  );
  const warnings = [...analysis.warnings];
  if (outdated.length > 0)
    warnings.push(
      `The measurements have changed since ${count(outdated.length, 'episode')}, whose scores are still for the earlier ones.`,
    );
  if (study.source.kind === 'suite' && findSuite(library, study.source.suite)) {
    warnings.push(...leakWarnings(runsOfSuite(library, study.source.suite)));
  }
  return { study, ...analysis, warnings, measurements, running, plan, episodes, groups };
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
