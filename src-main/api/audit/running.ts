// Estimates and runs audits. Every LLM answer is cached as it arrives, so running an audit again resumes it.
import { estimateReading } from '../../audit/reading/estimate';
import { callSize, type Judge, votesFor } from '../../audit/reading/judge';
import { readRecord } from '../../audit/reading/read';
import * as store from '../../audit/store';
import type { Audit, AuditEstimate } from '../../model/audit';
import { CutpointError, messageOf } from '../../model/errors';
import type { Progress } from '../../model/job';
import { type ModelSettings, NO_USAGE, PROVIDER_FACTS } from '../../model/models';
import type { JobProgress } from '../../platform/jobs';
import { openModel } from '../../platform/models/gateway';
import { ModelFailure } from '../../platform/models/model';
import { countAnswers, memoryOf, requireModel, rolesOf } from '../../platform/models/store';
import type { Engine } from '../engine';
import type { AuditOrder, ReadingOrder } from './inputs';
import { readResults } from './tables';
import { openTarget } from './target';

function resolveJudge({ existingLibrary: library }: Engine, { judge }: ReadingOrder): ModelSettings {
  const name = judge ?? (library && rolesOf(library).audit);
  if (name !== undefined) return requireModel(library, name);
  const remedy = 'Add one in the settings, or with `cutpoint model add`';
  throw new CutpointError('bad-input', `No model is set up to audit. ${remedy}.`);
}

export async function estimateAudit(engine: Engine, input: ReadingOrder, progress: Progress): Promise<AuditEstimate> {
  const model = openModel(resolveJudge(engine, input));
  const target = await openTarget(engine, input.target, false, progress);
  return {
    judge: model.id,
    cheap: input.cheap,
    ...estimateReading(target.steps, { size: callSize(model), votes: votesFor(input.cheap) }),
    cached: (target.session ?? target.rollout) ? countAnswers(engine.library, model.name, target) : 0,
  };
}

export async function runAudit(
  engine: Engine,
  input: AuditOrder,
  progress: Progress,
  onBegun?: (id: string) => void,
): Promise<Audit> {
  const settings = resolveJudge(engine, input);
  const { library } = engine;
  const { cheap } = input;
  const { steps, facts, ...source } = await openTarget(engine, input.target, true, progress);
  const given = input.results && (await readResults(input.results, steps, facts.span));

  const cache = memoryOf(library, settings.name, source);
  // Cache hits are recorded once, at the end: a write for each would take longer than the rest of a cached audit.
  const model = openModel(settings, { ...cache, spend: (usage) => usage.calls > 0 && cache.spend(usage) });
  const judge: Judge = {
    size: callSize(model),
    votes: votesFor(cheap),
    width: settings.concurrency ?? PROVIDER_FACTS[settings.provider].concurrency,
    ask: ({ about, ...question }, vote) => model.ask({ ...question, vote, signal: progress.signal }),
  };

  const { job } = progress as JobProgress;
  const id = store.beginAudit(library, { ...source, judge: model.id, cheap }, steps.length, job);
  try {
    const named = Object.entries(input.labels).filter(([, label]) => label !== undefined);
    const labels = { ...store.auditHead(library, id).labels, ...Object.fromEntries(named) };
    if (named.length > 0) store.saveLabels(library, id, labels);
    if (given) store.saveResults(library, id, given);
    engine.publish({ changed: 'audits' });
    onBegun?.(id);
    const extraction = await readRecord(steps, labels, judge, progress);
    store.finishAudit(library, id, steps, { ...facts, usage: model.usage() }, extraction);
    const stored = store.resultsOf(library, id);
    // The log may have grown since the pattern was last run over it.
    if (!given && stored?.from === 'pattern')
      store.saveResults(library, id, await readResults({ ...stored, pattern: stored.source }, steps, facts.span));
    return store.getAudit(library, id);
  } catch (error) {
    store.stopAudit(library, id, messageOf(error));
    if (!(error instanceof ModelFailure)) throw error;
    const message = `${error.message} The audit stopped. Run it again to go on: its answers so far are kept.`;
    throw new ModelFailure(error.reason, message);
  } finally {
    cache.spend({ ...NO_USAGE, cached: model.usage().cached });
  }
}

/** Audits one target after another in the background. Resolves to the first audit's id as soon as it has one. */
export function startAudits(engine: Engine, inputs: AuditOrder[]): Promise<string> {
  return new Promise((resolve, reject) => {
    let hasBegun = false;
    const onBegun = (id: string): void => {
      hasBegun = true;
      resolve(id);
    };
    engine.detach(async (signal) => {
      for (const [index, input] of inputs.entries()) {
        const title = inputs.length > 1 ? `Auditing ${index + 1} of ${inputs.length}` : 'Auditing';
        try {
          await engine.job(title, { signal }, (progress) => runAudit(engine, input, progress, onBegun));
        } catch (error) {
          if (!hasBegun) return reject(error instanceof Error ? error : new Error(messageOf(error)));
          // A single audit shows its own error. With several, the user has to be told that the rest were not begun.
          if (inputs.length > 1) throw error;
        } finally {
          engine.publish({ changed: 'audits' });
        }
      }
    });
  });
}
