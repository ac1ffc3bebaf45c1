// The routes of studies, and of their episodes, in which agents predict a grid from a budget of measurements.
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
import { badInput } from '../../lib/errors';
import { cancelJob } from '../../platform/jobs';
import { RemoveInput } from '../../platform/library/shared/trash';
import { IdInput, mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { RunInput } from '../rollouts/run-job';
import { BaselineInput, scoreBaseline } from './score-baseline';
import { createStudyFromSource, NewStudyInput } from './create';
import { editStudy, reloadSurface, StudyChanges } from './edit';
import { playEpisodes, PlayInput } from './episodes/play';
import { getEpisode } from './episodes/store';
import { findSuiteStudyWarnings, measureStudy } from './measure';
import { listStudyJobs, listStudySummaries, loadCurves, loadEpisodeGroups, loadStudyReport } from './report';
import { STUDY_METHODS } from './shared/configurations';
import { Repeats, STUDY_FORMATS, StudyPlan } from './shared/study';
import * as store from './store';

/** An id or a name. */
const StudyInput = z.object({ study: z.string().min(1) });
/** The default method is the GP on effect variance, code-aware if the study has rules. */
const EstimateInput = StudyInput.extend({ method: z.enum(STUDY_METHODS).optional() });
const MeasureInput = RunInput.extend({ allowLeaks: z.boolean().optional() });
const RunStudyInput = StudyInput.extend(StudyPlan.shape)
  .extend(MeasureInput.shape)
  .extend({ repeats: Repeats.optional(), fresh: z.boolean().optional() });

export const studyRoutes = {
  /** Newest first. */
  list: procedure.handler(({ context }) => listStudySummaries(context.engine.library)),

  get: procedure
    .input(EstimateInput)
    .handler(({ context, input }) => loadStudyReport(context.engine.library, input.study, [], input.method)),

  /** Recovery against budget, for each method. */
  curves: procedure
    .input(StudyInput)
    .handler(({ context: { engine, report }, input, signal }) =>
      loadCurves(engine.library, store.getStudy(engine.library, input.study), { signal, report }),
    ),

  create: mutation('studies', 'results', 'tasks')
    .input(NewStudyInput)
    .handler(async ({ context: { engine }, input }) => {
      const { study, warnings } = await createStudyFromSource(engine, input);
      if (study.source.kind === 'suite') warnings.push(...(await findSuiteStudyWarnings(engine, study, study.source)));
      return loadStudyReport(engine.library, study.id, warnings);
    }),

  edit: mutation('studies')
    .input(StudyInput.extend(StudyChanges.shape))
    .handler(async ({ context: { engine }, input: { study, ...changes } }) =>
      loadStudyReport(engine.library, await editStudy(engine.library, study, changes)),
    ),

  /** Replaces a surface study's measurements with those in its file, or in another. */
  reload: mutation('studies')
    .input(StudyInput.extend({ file: z.string().min(1).optional() }))
    .handler(({ context: { engine }, input }) => {
      const { library } = engine;
      const study = store.getStudy(library, input.study);
      return loadStudyReport(library, study.id, reloadSurface(library, study, input.file));
    }),

  /** Measures the whole grid, some masks or a budget. What has a value already is not run again, unless `fresh`. */
  run: mutation('studies', 'results')
    .input(RunStudyInput)
    .handler(async (call) => {
      const { library } = call.context.engine;
      const { masks, budget, method, repeats, fresh } = call.input;
      const study = { ...store.getStudy(library, call.input.study), ...omitUndefined({ repeats }) };
      const plan = { masks, budget, method, since: fresh ? Date.now() : undefined };
      return loadStudyReport(library, study.id, await measureStudy(call, study, plan), method);
    }),

  /** Continues the run that was stopped. */
  resume: mutation('studies', 'results')
    .input(StudyInput.extend(MeasureInput.shape))
    .handler(async (call) => {
      const { library } = call.context.engine;
      const study = store.getStudy(library, call.input.study);
      const { plan } = store.getStudyRun(library, study.id);
      const warnings = plan
        ? await measureStudy(call, study, plan)
        : ['No run was stopped, so there was nothing to do.'];
      return loadStudyReport(library, study.id, warnings, plan?.method);
    }),

  /** Stops its run and its episodes, in whichever process they are. */
  stop: mutation('studies', 'jobs')
    .input(StudyInput)
    .handler(({ context: { engine }, input }) => {
      const jobs = listStudyJobs(engine.library, store.getStudy(engine.library, input.study));
      for (const job of jobs) cancelJob(engine.library, job);
      return { stopped: jobs.length };
    }),

  /** Also removes its episodes and their logs. The suite that holds its rollouts stays. */
  remove: mutation('studies', 'sessions')
    .input(StudyInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const study = store.getStudy(library, call.input.study);
      if (listStudyJobs(library, study).length > 0)
        throw badInput(`The study ${study.name} is being run. Stop it first.`);
      return removeItem(call, { kind: 'study', id: study.id, title: study.name }, () =>
        store.deleteStudy(library, study.id),
      );
    }),

  /** The text of a file, for a page to offer as a download. */
  render: procedure
    .input(EstimateInput.extend({ format: z.enum(STUDY_FORMATS) }))
    .handler(async ({ context: { engine, report }, input, signal }) =>
      (await import('./export')).downloadStudy(engine.library, input, { signal, report }),
    ),

  /** Writes a file on the engine's machine. By default its name tells the format. */
  save: procedure
    .input(
      EstimateInput.extend({
        out: z.string().min(1),
        format: z.enum(STUDY_FORMATS).optional(),
        overwrite: z.boolean().optional(),
      }),
    )
    .handler(async ({ context: { engine, report }, input, signal }) =>
      (await import('./export')).saveStudyFile(engine.library, input, { signal, report }),
    ),

  baseline: procedure.input(BaselineInput).handler(({ context, input }) => scoreBaseline(context.engine, input)),
};

export const episodeRoutes = {
  /** Plays setups × rounds. With `detach` the result is empty, and the study lists the episodes as they begin. */
  play: mutation('studies').input(PlayInput).handler(playEpisodes),

  get: procedure.input(IdInput).handler(({ context, input }) => getEpisode(context.engine.library, input.id)),

  /** Summarises the episodes of these studies, or of all. */
  summary: procedure
    .input(z.object({ studies: z.array(z.string()).default([]) }).prefault({}))
    .handler(({ context, input }) => loadEpisodeGroups(context.engine.library, input.studies)),
};
