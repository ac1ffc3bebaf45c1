import { z } from 'zod';
import { rememberSecretFile, rememberSecretText } from '../../effects/episodes/secrecy';
import { jobsPlaying, listEpisodes } from '../../effects/episodes/store';
import { requireRules } from '../../effects/rules';
import * as store from '../../effects/store';
import { describeRule, METHODS, Rule } from '../../model/effects';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import {
  Repeats,
  type Study,
  STUDY_FORMATS,
  StudyFacts,
  type StudyFormat,
  StudyPlan,
  type StudyReport,
} from '../../model/study';
import { Name } from '../../model/suite';
import { Removing } from '../../model/upkeep';
import { cancelJob } from '../../platform/jobs';
import { inTransaction, type Library } from '../../platform/library/library';
import type { Rendered } from '../../reports/render';
import { writeReportFile } from '../../reports/report-file';
import { changing, procedure } from '../procedure';
import { RunInput } from '../rollouts/running';
import { removeItem } from '../upkeep/removing';
import { baseline } from './baseline';
import { create, given, NewStudy } from './creating';
import { episodes } from './episodes';
import { measureStudy, suiteWarnings } from './measuring';
import { reload } from './reloading';
import { curvesFor, reportOn } from './report';

/** An id or a name. */
const Named = z.object({ study: z.string().min(1) });
/** By default the GP on effect variance, code-aware if the study has rules. */
const Estimated = Named.extend({ method: z.enum(METHODS).optional() });
const Measuring = RunInput.extend({ allowLeaks: z.boolean().optional() });

async function reportWith(
  library: Library,
  id: string,
  warnings: string[],
  method?: StudyPlan['method'],
): Promise<StudyReport> {
  const report = await reportOn(library, store.getStudy(library, id), method);
  return { ...report, warnings: [...new Set([...warnings, ...report.warnings])] };
}

async function rendered(
  library: Library,
  input: z.infer<typeof Estimated>,
  format: StudyFormat,
  progress: Partial<Progress>,
): Promise<Rendered & { warnings: string[] }> {
  const report = await reportWith(library, input.study, [], input.method);
  const { renderStudy } = await import('../../effects/export');
  return {
    ...(await renderStudy(report, () => curvesFor(library, report.study, progress), format)),
    warnings: report.warnings,
  };
}

function formatOf(file: string): StudyFormat {
  const format = STUDY_FORMATS.find((one) => file.toLowerCase().endsWith(`.${one}`));
  if (format) return format;
  throw new CutpointError('bad-input', `The name ${file} does not tell the format. End it in .html, .json or .csv.`);
}

const jobsOf = (library: Library, { id }: Study): number[] =>
  [store.runOf(library, id).job ?? [], jobsPlaying(library, id)].flat();

const studies = {
  /** Newest first. */
  list: procedure.handler(({ context: { engine } }) =>
    store.listStudies(engine.library).map((study) => {
      const valued = store.measurementsOf(engine.library, study).filter(({ value }) => value !== undefined);
      const measured = new Set(valued.map(({ mask }) => mask)).size;
      return {
        ...study,
        measured,
        episodes: listEpisodes(engine.library, study.id).length,
        running: jobsOf(engine.library, study).length > 0,
      };
    }),
  ),

  get: procedure
    .input(Estimated)
    .handler(({ context, input }) => reportWith(context.engine.library, input.study, [], input.method)),

  /** Recovery against budget, for each method. */
  curves: procedure
    .input(Named)
    .handler(({ context: { engine, report }, input, signal }) =>
      curvesFor(engine.library, store.getStudy(engine.library, input.study), { signal, report }),
    ),

  create: changing('studies', 'results', 'tasks')
    .input(NewStudy)
    .handler(async ({ context: { engine }, input }) => {
      const { study, warnings } = await create(engine, input);
      if (study.source.kind === 'suite') warnings.push(...(await suiteWarnings(engine, study, study.source)));
      return reportWith(engine.library, study.id, warnings);
    }),

  /** `equivalences` replaces the rules. A new one that the outputs contradict is refused. Null clears a field. */
  edit: changing('studies')
    .input(
      Named.extend({
        ...StudyFacts.shape,
        family: Name.nullish(),
        dataSource: Name.nullish(),
        equivalences: z.array(Rule).optional(),
      }),
    )
    .handler(({ context: { engine }, input: { study: name, family, dataSource, ...changes } }) => {
      const { library } = engine;
      const id = inTransaction(library, () => {
        const study = store.getStudy(library, name);
        const known = study.equivalences.map(describeRule);
        const added = changes.equivalences?.filter((rule) => !known.includes(describeRule(rule))) ?? [];
        requireRules(added, study.options.length, store.measurementsOf(library, study));
        const groups = { ...study, ...given({ family, dataSource }) };
        store.saveStudy(library, {
          ...study,
          ...given(changes),
          family: groups.family ?? undefined,
          dataSource: groups.dataSource ?? undefined,
        });
        return study.id;
      });
      return reportWith(library, id, []);
    }),

  /** Replaces a surface study's measurements with those in its file, or in another. */
  reload: changing('studies')
    .input(Named.extend({ file: z.string().min(1).optional() }))
    .handler(({ context: { engine }, input }) => {
      const { library } = engine;
      const study = store.getStudy(library, input.study);
      return reportWith(library, study.id, reload(library, study, input.file));
    }),

  /** The whole grid, some masks or a budget. What has a value already is not run again, unless `fresh`. */
  run: changing('studies', 'results')
    .input(
      Named.extend({
        ...StudyPlan.shape,
        ...Measuring.shape,
        repeats: Repeats.optional(),
        fresh: z.boolean().optional(),
      }),
    )
    .handler(async (call) => {
      const { library } = call.context.engine;
      const { masks, budget, method, repeats, fresh } = call.input;
      const study = { ...store.getStudy(library, call.input.study), ...given({ repeats }) };
      const plan = { masks, budget, method, since: fresh ? Date.now() : undefined };
      return reportWith(library, study.id, await measureStudy(call, study, plan), method);
    }),

  /** Goes on with the run that was stopped. */
  resume: changing('studies', 'results')
    .input(Named.extend(Measuring.shape))
    .handler(async (call) => {
      const { library } = call.context.engine;
      const study = store.getStudy(library, call.input.study);
      const { plan } = store.runOf(library, study.id);
      const warnings = plan
        ? await measureStudy(call, study, plan)
        : ['No run was stopped, so there was nothing to do.'];
      return reportWith(library, study.id, warnings, plan?.method);
    }),

  /** Stops its run and its episodes, in whichever process they are. */
  stop: changing('studies', 'jobs')
    .input(Named)
    .handler(({ context: { engine }, input }) => {
      const jobs = jobsOf(engine.library, store.getStudy(engine.library, input.study));
      for (const job of jobs) cancelJob(engine.library, job);
      return { stopped: jobs.length };
    }),

  /** With its episodes and their logs. The suite that holds its rollouts stays. */
  remove: changing('studies', 'sessions')
    .input(Named.extend(Removing.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const study = store.getStudy(library, call.input.study);
      if (jobsOf(library, study).length > 0)
        throw new CutpointError('bad-input', `The study ${study.name} is being run. Stop it first.`);
      return removeItem(call, { kind: 'study', id: study.id, title: study.name }, () =>
        store.deleteStudy(library, study.id),
      );
    }),

  /** The text of a file, for a page to offer as a download. */
  render: procedure
    .input(Estimated.extend({ format: z.enum(STUDY_FORMATS) }))
    .handler(async ({ context: { engine, report }, input, signal }) => {
      const file = await rendered(engine.library, input, input.format, { signal, report });
      rememberSecretText(engine.library, file.text);
      return file;
    }),

  /** Writes a file on the engine's machine. By default its name tells the format. */
  save: procedure
    .input(
      Estimated.extend({
        out: z.string().min(1),
        format: z.enum(STUDY_FORMATS).optional(),
        overwrite: z.boolean().optional(),
      }),
    )
    .handler(async ({ context: { engine, report }, input, signal }) => {
      const { library } = engine;
      const format = input.format ?? formatOf(input.out);
      const { source } = store.getStudy(library, input.study);
      const { text, warnings } = await rendered(library, input, format, { signal, report });
      const file = writeReportFile(input.out, text, {
        overwrite: input.overwrite,
        source: source.kind === 'surface' ? source.file : undefined,
      });
      rememberSecretFile(library, file);
      return { file, format, warnings };
    }),

  baseline,
};

export const effectsRoutes = { studies, episodes };
