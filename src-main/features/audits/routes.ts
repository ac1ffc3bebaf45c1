// The audit routes. Extraction, comparison and export are imported lazily, to keep start-up fast.
import { z } from 'zod';
import { RemoveInput } from '../../platform/library/shared/trash';
import { mutation, procedure, runAsJob } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { buildCorrections } from './corrections';
import { AuditEstimateInput, AuditIdInput, AuditInput, ResultsInput, TableSource } from './inputs';
import { AUDIT_FORMATS, type AuditSummary, RunLabels } from './shared/audit';
import * as store from './store';

const Format = z.enum(AUDIT_FORMATS);

const NonEmpty = z.string().min(1);
const audits = {
  /** Newest first. */
  list: procedure.handler(({ context: { engine } }): AuditSummary[] =>
    store.listAudits(engine.library).map(({ digest, ...head }) => ({ ...head, values: digest?.values ?? null })),
  ),

  get: procedure.input(AuditIdInput).handler(({ context, input }) => store.getAudit(context.engine.library, input.id)),

  /** The steps as the judge read them, from `first` to `last`. */
  steps: procedure
    .input(AuditIdInput.extend({ first: z.int().optional(), last: z.int().optional() }))
    .handler(({ context: { engine }, input: { id, first, last } }) =>
      store.readAuditSteps(engine.library, store.getAuditHead(engine.library, id).id, first, last),
    ),

  /** Expands a suite into its finished rollouts. Of `names`, each suite is expanded and the rest are passed on. */
  targets: procedure
    .input(z.union([z.object({ suite: NonEmpty }), z.object({ names: z.array(NonEmpty) })]))
    .handler(async ({ context: { engine }, input }) => {
      const { expandTargets, listSuiteTargets } = await import('./suites');
      return 'suite' in input ? listSuiteTargets(engine, input.suite) : expandTargets(engine, input.names);
    }),

  /** No model is asked, and nothing is imported. */
  estimate: procedure.input(AuditEstimateInput).handler(async (call) => {
    const { estimateAudit } = await import('./run');
    return runAsJob(call, 'Estimating an audit', (progress) =>
      estimateAudit(call.context.engine, call.input, progress),
    );
  }),

  /** A log has one audit for each judge and mode. Running again resumes it, or brings it up to date. */
  run: mutation('audits', 'sessions')
    .input(AuditInput)
    .handler(async (call) => {
      const { runAudit } = await import('./run');
      return runAsJob(call, 'Auditing', (progress) => runAudit(call.context.engine, call.input, progress));
    }),

  /** Like `run` for each target in turn, but it returns once the first audit has begun, and goes on by itself. */
  start: procedure
    .input(AuditInput.omit({ target: true, results: true }).extend({ targets: z.array(NonEmpty).min(1) }))
    .handler(async ({ context, input: { targets, ...shared } }) => {
      const inputs = targets.map((target) => ({ ...shared, target }));
      return { id: await (await import('./run')).startAudits(context.engine, inputs) };
    }),

  /** Sets the run's logged results, or with null removes them. The LLM judge never sees them. */
  setResults: mutation('audits')
    .input(AuditIdInput.extend({ results: ResultsInput.nullable() }))
    .handler(async ({ context: { engine }, input: { id, results } }) => {
      const { library } = engine;
      const { record } = store.requireAuditData(library, id);
      const { readLoggedResults } = await import('./input-tables');
      store.saveLoggedResults(
        library,
        id,
        results && (await readLoggedResults(results, store.readAuditSteps(library, id), record.span)),
      );
      return store.getAudit(library, id);
    }),

  /** Replaces all its labels. */
  setLabels: mutation('audits')
    .input(AuditIdInput.extend({ labels: RunLabels }))
    .handler(({ context: { engine }, input: { id, labels } }) => {
      store.saveRunLabels(engine.library, id, labels);
      return store.getAudit(engine.library, id);
    }),

  /** `changes` gives each field as a person would type it. The field `removed` takes the node out. */
  correct: mutation('audits')
    .input(
      AuditIdInput.extend({
        node: z.string(),
        changes: z.record(z.string(), z.string()),
        reason: z.string().trim().default(''),
      }),
    )
    .handler(({ context: { engine }, input: { id, ...typed } }) => {
      const { reading, corrections } = store.requireAuditData(engine.library, id);
      store.addCorrections(engine.library, id, buildCorrections(reading.nodes, corrections, typed));
      return store.getAudit(engine.library, id);
    }),

  undoCorrection: mutation('audits')
    .input(AuditIdInput.extend({ correction: z.int() }))
    .handler(({ context: { engine }, input: { id, correction } }) => {
      store.undoCorrection(engine.library, id, correction);
      return store.getAudit(engine.library, id);
    }),

  /** Model cards, rankings and the variance split of the finished audits, for each suite, judge and mode. */
  groups: procedure
    .input(z.object({ suite: NonEmpty.optional() }).default({}))
    .handler(async ({ context, input }) =>
      (await import('./suites')).listAuditGroups(context.engine.library, input.suite),
    ),

  /** The variance split of each habit in a table of runs. It needs no library. */
  compare: procedure
    .input(z.object({ runs: TableSource, habits: z.array(NonEmpty).optional() }))
    .handler(async ({ input }) => (await import('./input-tables')).compareRunTable(input.runs, input.habits)),

  /** The text of a file, for a page to offer as a download. */
  render: procedure
    .input(AuditIdInput.extend({ format: Format }))
    .handler(async ({ context, input }) =>
      (await import('./export')).renderAudit(context.engine.library, input.id, input.format),
    ),

  /** Writes a file on the engine's machine. By default its name tells the format. */
  save: procedure
    .input(AuditIdInput.extend({ out: NonEmpty, format: Format.optional(), overwrite: z.boolean().optional() }))
    .handler(async ({ context, input }) => (await import('./export')).saveAudit(context.engine.library, input)),

  /** The judge's cached answers stay for as long as the session or rollout does. */
  remove: mutation('audits')
    .input(AuditIdInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title } = store.getAuditHead(library, call.input.id);
      return removeItem(call, { kind: 'audit', id, title }, () => store.deleteAudit(library, id));
    }),
};

export const auditRoutes = { audits };
