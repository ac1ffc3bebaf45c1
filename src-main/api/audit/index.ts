// Reading, counting across runs and exporting are loaded only when they are asked for.
import { z } from 'zod';
import { correctionOf, withCorrections } from '../../audit/corrections';
import * as store from '../../audit/store';
import { AUDIT_FORMATS, type AuditSummary, RunLabels } from '../../model/audit';
import { describeValue } from '../../model/audit/nodes';
import { CutpointError } from '../../model/errors';
import { Removing } from '../../model/upkeep';
import { asJob, changing, procedure } from '../procedure';
import { removeItem } from '../upkeep/removing';
import { AuditOrder, Id, ReadingOrder, ResultsInput, TableInput } from './inputs';

const Format = z.enum(AUDIT_FORMATS);

const audits = {
  /** Newest first. */
  list: procedure.handler(({ context: { engine } }): AuditSummary[] =>
    store.listAudits(engine.library).map(({ digest, ...head }) => ({ ...head, values: digest?.values ?? null })),
  ),

  get: procedure.input(Id).handler(({ context, input }) => store.getAudit(context.engine.library, input.id)),

  /** The steps as the judge read them, from `first` to `last`. */
  steps: procedure
    .input(Id.extend({ first: z.int().optional(), last: z.int().optional() }))
    .handler(({ context: { engine }, input: { id, first, last } }) =>
      store.stepsOf(engine.library, store.auditHead(engine.library, id).id, first, last),
    ),

  /** What auditing a suite means: its agents' finished rollouts. The warnings name those that are left out. */
  targets: procedure
    .input(z.object({ suite: z.string().min(1) }))
    .handler(async ({ context, input }) => (await import('./suites')).targetsOf(context.engine, input.suite)),

  /** No model is asked, and nothing is imported. */
  estimate: procedure.input(ReadingOrder).handler(async (call) => {
    const { estimateAudit } = await import('./running');
    return asJob(call, 'Estimating an audit', (progress) => estimateAudit(call.context.engine, call.input, progress));
  }),

  /** A log has one audit for each judge and mode. Running again resumes it, or brings it up to date. */
  run: changing('audits', 'sessions')
    .input(AuditOrder)
    .handler(async (call) => {
      const { runAudit } = await import('./running');
      return asJob(call, 'Auditing', (progress) => runAudit(call.context.engine, call.input, progress));
    }),

  /** Like `run`, for each target in turn, but it answers once the first audit has begun and goes on in the background. */
  start: procedure
    .input(
      AuditOrder.omit({ target: true, results: true }).extend({ targets: z.array(ReadingOrder.shape.target).min(1) }),
    )
    .handler(async ({ context, input: { targets, ...order } }) => {
      const { startAudits } = await import('./running');
      return {
        id: await startAudits(
          context.engine,
          targets.map((target) => ({ ...order, target })),
        ),
      };
    }),

  /** Null takes them away. The judge never sees them. */
  setResults: changing('audits')
    .input(Id.extend({ results: ResultsInput.nullable() }))
    .handler(async ({ context: { engine }, input: { id, results } }) => {
      const { library } = engine;
      const { record } = store.requireMaterial(library, id);
      const { readResults } = await import('./tables');
      store.saveResults(library, id, results && (await readResults(results, store.stepsOf(library, id), record.span)));
      return store.getAudit(library, id);
    }),

  /** Replaces all its labels. */
  setLabels: changing('audits')
    .input(Id.extend({ labels: RunLabels }))
    .handler(({ context: { engine }, input: { id, labels } }) => {
      store.saveLabels(engine.library, id, labels);
      return store.getAudit(engine.library, id);
    }),

  /** `changes` gives each field as a person would type it. The field `removed` takes the node out. */
  correct: changing('audits')
    .input(
      Id.extend({ node: z.string(), changes: z.record(z.string(), z.string()), reason: z.string().trim().default('') }),
    )
    .handler(({ context: { engine }, input: { id, node, changes, reason } }) => {
      const { reading, corrections: earlier } = store.requireMaterial(engine.library, id);
      const made: typeof earlier = [];
      // A new kind comes first, since it decides which fields there are.
      for (const [field, text] of Object.entries(changes).sort(
        ([a], [b]) => Number(b === 'kind') - Number(a === 'kind'),
      )) {
        const { nodes } = withCorrections(reading.nodes, [...earlier, ...made]);
        made.push({ ...correctionOf(nodes, node, field, text), id: 0, reason, time: Date.now() });
      }
      const changed = made.filter(({ from, to }) => describeValue(from) !== describeValue(to));
      if (changed.length === 0) throw new CutpointError('bad-input', `That would change nothing in ${node}.`);
      store.addCorrections(engine.library, id, changed);
      return store.getAudit(engine.library, id);
    }),

  undoCorrection: changing('audits')
    .input(Id.extend({ correction: z.int() }))
    .handler(({ context: { engine }, input: { id, correction } }) => {
      store.undoCorrection(engine.library, id, correction);
      return store.getAudit(engine.library, id);
    }),

  /** Cards, rankings and the split of the finished audits, for each suite, judge and mode. */
  groups: procedure
    .input(z.object({ suite: z.string().min(1).optional() }).default({}))
    .handler(async ({ context, input }) => (await import('./suites')).groupsIn(context.engine.library, input.suite)),

  /** The split of each habit in a table of runs. It needs no library. */
  compare: procedure
    .input(z.object({ runs: TableInput, habits: z.array(z.string().min(1)).optional() }))
    .handler(async ({ input }) => (await import('./tables')).compareRuns(input.runs, input.habits)),

  /** The text of a file, for a page to offer as a download. */
  render: procedure
    .input(Id.extend({ format: Format }))
    .handler(async ({ context, input }) =>
      (await import('./exporting')).renderAudit(context.engine.library, input.id, input.format),
    ),

  /** Writes a file on the engine's machine. By default its name tells the format. */
  save: procedure
    .input(Id.extend({ out: z.string().min(1), format: Format.optional(), overwrite: z.boolean().optional() }))
    .handler(async ({ context, input }) => (await import('./exporting')).saveAudit(context.engine.library, input)),

  /** The judge's cached answers stay for as long as the session or rollout does. */
  remove: changing('audits')
    .input(Id.extend(Removing.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title } = store.auditHead(library, call.input.id);
      return removeItem(call, { kind: 'audit', id, title }, () => store.deleteAudit(library, id));
    }),
};

export const auditRoutes = { audits };
