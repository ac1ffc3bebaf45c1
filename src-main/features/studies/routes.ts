// The `studies` routes.
import { z } from 'zod';
import { omitUndefined } from '../../lib/collections';
import { badInput } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import { cancelJob } from '../../platform/jobs';
import type { Library } from '../../platform/library/library';
import { RemoveInput } from '../../platform/library/shared/trash';
import { mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import type { RenderedFile } from '../reports/render';
import { writeReportFile } from '../reports/report-file';
import { RunInput } from '../rollouts/run-job';
import { baselineRoute } from './baseline-route';
import { createStudyFromSource, NewStudyInput } from './create';
import { editStudy, reloadSurface, StudyChanges } from './edit';
import { episodeRoutes } from './episode-routes';
import { recordMeasurementFile, recordMeasurementText } from './episodes/hidden-files';
import { listEpisodes } from './episodes/store';
import { findSuiteStudyWarnings, measureStudy } from './measure';
import { listStudyJobs, loadCurves, loadStudyReport } from './report';
import { STUDY_METHODS } from './shared/configurations';
import { Repeats, STUDY_FORMATS, type StudyFormat, StudyPlan } from './shared/study';
import * as store from './store';

/** An id or a name. */
const StudyInput = z.object({ study: z.string().min(1) });
/** The default method is the GP on effect variance, code-aware if the study has rules. */
const EstimateInput = StudyInput.extend({ method: z.enum(STUDY_METHODS).optional() });
const MeasureInput = RunInput.extend({ allowLeaks: z.boolean().optional() });
const RunStudyInput = StudyInput.extend(StudyPlan.shape)
  .extend(MeasureInput.shape)
  .extend({ repeats: Repeats.optional(), fresh: z.boolean().optional() });

async function renderExport(
  library: Library,
  input: z.infer<typeof EstimateInput>,
  format: StudyFormat,
  progress: Partial<Progress>,
): Promise<RenderedFile & { warnings: string[] }> {
  const report = await loadStudyReport(library, input.study, [], input.method);
  const { renderStudy } = await import('./export');
  return {
    ...(await renderStudy(report, () => loadCurves(library, report.study, progress), format)),
    warnings: report.warnings,
  };
}

function inferFormat(file: string): StudyFormat {
  const format = STUDY_FORMATS.find((one) => file.toLowerCase().endsWith(`.${one}`));
  if (format) return format;
  throw badInput(`The name ${file} does not tell the format. End it in .html, .json or .csv.`);
}

const studies = {
  /** Newest first. */
  list: procedure.handler(({ context: { engine } }) =>
    store.listStudies(engine.library).map((study) => {
      const valued = store.listMeasurements(engine.library, study).filter(({ value }) => value !== undefined);
      const measured = new Set(valued.map(({ mask }) => mask)).size;
      return {
        ...study,
        measured,
        episodes: listEpisodes(engine.library, study.id).length,
        running: listStudyJobs(engine.library, study).length > 0,
      };
    }),
  ),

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
    .handler(({ context: { engine }, input: { study, ...changes } }) =>
      loadStudyReport(engine.library, editStudy(engine.library, study, changes)),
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
    .handler(async ({ context: { engine, report }, input, signal }) => {
      const file = await renderExport(engine.library, input, input.format, { signal, report });
      recordMeasurementText(engine.library, file.text);
      return file;
    }),

  /** Writes a file on the engine's machine. By default its name tells the format. */
  save: procedure
    .input(
      EstimateInput.extend({
        out: z.string().min(1),
        format: z.enum(STUDY_FORMATS).optional(),
        overwrite: z.boolean().optional(),
      }),
    )
    .handler(async ({ context: { engine, report }, input, signal }) => {
      const { library } = engine;
      const format = input.format ?? inferFormat(input.out);
      const { source } = store.getStudy(library, input.study);
      const { text, warnings } = await renderExport(library, input, format, { signal, report });
      const file = writeReportFile(input.out, text, {
        overwrite: input.overwrite,
        source: source.kind === 'surface' ? source.file : undefined,
      });
      recordMeasurementFile(library, file);
      return { file, format, warnings };
    }),

  baseline: baselineRoute,
};

export const studyRoutes = { studies, episodes: episodeRoutes };
