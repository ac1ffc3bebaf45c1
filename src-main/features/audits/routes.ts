// The audit routes. Extraction, comparison and export are imported lazily, to keep start-up fast.
import { z } from 'zod';
import { Base } from '../../lib/precondition';
import { RemoveInput } from '../../platform/library/shared/trash';
import { IdInput, job, mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { buildCorrections } from './corrections';
import { AuditEstimateInput, AuditInput, ResultsInput, TableSource } from './inputs';
import { AUDIT_FORMATS, type AuditSummary, RunLabels } from './shared/audit';
import * as store from './store';

const Format = z.enum(AUDIT_FORMATS);
const NonEmpty = z.string().min(1);

export const auditRoutes = {
  /** Newest first. */
  list: procedure.handler(({ context: { engine } }): AuditSummary[] =>
    store.listAudits(engine.library).map(({ digest, ...head }) => ({ ...head, values: digest?.values ?? null })),
  ),

  get: procedure.input(IdInput).handler(({ context, input }) => store.getAudit(context.engine.library, input.id)),

  /** The steps as the judge read them, from `first` to `last`. */
  steps: procedure
    .input(IdInput.extend({ first: z.int().optional(), last: z.int().optional() }))
    .handler(({ context: { engine }, input: { id, first, last } }) =>
      store.loadAuditSteps(engine.library, id, first, last),
    ),

  /** Expands a suite into its finished rollouts. Of `names`, each suite is expanded and the rest are passed on. */
  targets: procedure
    .input(z.union([z.object({ suite: NonEmpty }), z.object({ names: z.array(NonEmpty) })]))
    .handler(async ({ context: { engine }, input }) => {
      const { expandTargets, listSuiteTargets } = await import('./suites');
      return 'suite' in input ? listSuiteTargets(engine, input.suite) : expandTargets(engine, input.names);
    }),

  /** No model is asked, and nothing is imported. */
  estimate: procedure
    .input(AuditEstimateInput)
    .handler(job('Estimating an audit', async (...args) => (await import('./run')).estimateAudit(...args))),

  /** A log has one audit for each judge and mode. Running again resumes it, or brings it up to date. */
  run: mutation('audits', 'sessions')
    .input(AuditInput)
    .handler(job('Auditing', async (...args) => (await import('./run')).runAudit(...args))),

  /** Like `run` for each target in turn, but it returns once the first audit has begun, and goes on by itself. */
  start: procedure
    .input(AuditInput.omit({ target: true, results: true }).extend({ targets: z.array(NonEmpty).min(1) }))
    .handler(async ({ context, input: { targets, ...shared } }) => {
      const inputs = targets.map((target) => ({ ...shared, target }));
      return { id: await (await import('./run')).startAudits(context.engine, inputs) };
    }),

  /** Sets the run's logged results, or with null removes them. The LLM judge never sees them. */
  setResults: mutation('audits')
    .input(IdInput.extend({ results: ResultsInput.nullable(), base: Base }))
    .handler(async ({ context, input }) =>
      (await import('./input-tables')).setLoggedResults(context.engine.library, input.id, input.results, input.base),
    ),

  /** Replaces all its labels. */
  setLabels: mutation('audits')
    .input(IdInput.extend({ labels: RunLabels, base: Base }))
    .handler(({ context: { engine }, input: { id, labels, base } }) => {
      store.saveRunLabels(engine.library, id, labels, base);
      return store.getAudit(engine.library, id);
    }),

  /** `changes` gives each field as a person would type it. The field `removed` takes the node out. */
  correct: mutation('audits')
    .input(
      IdInput.extend({
        node: z.string(),
        changes: z.record(z.string(), z.string()),
        reason: z.string().trim().default(''),
      }),
    )
    .handler(({ context: { engine }, input: { id, ...edit } }) => {
      const { extraction, corrections } = store.requireAuditData(engine.library, id);
      store.addCorrections(engine.library, id, buildCorrections(extraction.nodes, corrections, edit));
      return store.getAudit(engine.library, id);
    }),

  undoCorrection: mutation('audits')
    .input(IdInput.extend({ correction: z.int() }))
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
    .input(IdInput.extend({ format: Format }))
    .handler(async ({ context, input }) =>
      (await import('./export')).renderAudit(context.engine.library, input.id, input.format),
    ),

  /** Writes a file on the engine's machine. By default its name tells the format. */
  save: procedure
    .input(IdInput.extend({ out: NonEmpty, format: Format.optional(), overwrite: z.boolean().optional() }))
    .handler(async ({ context, input }) => (await import('./export')).saveAudit(context.engine.library, input)),

  /** The judge's cached answers stay for as long as the session or rollout does. */
  remove: mutation('audits')
    .input(IdInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title } = store.getAuditHead(library, call.input.id);
      return removeItem(call, { kind: 'audit', id, title }, () => store.deleteAudit(library, id));
    }),
};
