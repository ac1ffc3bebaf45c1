// Has a model read a log. Every answer is cached as it comes, so running again is how an audit is resumed.
import { estimateReading } from '../../audit/reading/estimate';
import { callSize, type Judge, votesFor } from '../../audit/reading/judge';
import { readRecord } from '../../audit/reading/read';
import {
  auditHead,
  beginAudit,
  finishAudit,
  getAudit,
  resultsOf,
  saveLabels,
  saveResults,
  stopAudit,
} from '../../audit/store';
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

function judgeSettings({ existingLibrary: library }: Engine, { judge }: ReadingOrder): ModelSettings {
  const name = judge ?? (library && rolesOf(library).audit);
  if (name !== undefined) return requireModel(library, name);
  throw new CutpointError(
    'bad-input',
    'No model is set up to audit. Add one in the settings, or with `cutpoint model add`.',
  );
}

export async function estimateAudit(engine: Engine, order: ReadingOrder, progress: Progress): Promise<AuditEstimate> {
  const model = openModel(judgeSettings(engine, order));
  const target = await openTarget(engine, order.target, false, progress);
  return {
    judge: model.id,
    cheap: order.cheap,
    ...estimateReading(target.steps, { size: callSize(model), votes: votesFor(order.cheap) }),
    cached: (target.session ?? target.rollout) ? countAnswers(engine.library, model.name, target) : 0,
  };
}

export async function runAudit(
  engine: Engine,
  order: AuditOrder,
  progress: Progress,
  onBegun?: (id: string) => void,
): Promise<Audit> {
  const settings = judgeSettings(engine, order);
  const { library } = engine;
  const { cheap } = order;
  const { steps, facts, ...quoted } = await openTarget(engine, order.target, true, progress);
  const given = order.results && (await readResults(order.results, steps, facts.span));

  const memory = memoryOf(library, settings.name, quoted);
  // Writing down each use of the cache would take longer than all the rest of a cached audit.
  const model = openModel(settings, { ...memory, spend: (usage) => usage.calls > 0 && memory.spend(usage) });
  const judge: Judge = {
    size: callSize(model),
    votes: votesFor(cheap),
    width: settings.concurrency ?? PROVIDER_FACTS[settings.provider].concurrency,
    ask: ({ about, ...question }, vote) => model.ask({ ...question, vote, signal: progress.signal }),
  };

  const id = beginAudit(library, { ...quoted, judge: model.id, cheap }, steps.length, (progress as JobProgress).job);
  try {
    const named = Object.entries(order.labels).filter(([, label]) => label !== undefined);
    const labels = { ...auditHead(library, id).labels, ...Object.fromEntries(named) };
    if (named.length > 0) saveLabels(library, id, labels);
    if (given) saveResults(library, id, given);
    engine.publish({ changed: 'audits' });
    onBegun?.(id);
    const reading = await readRecord(steps, labels, judge, progress);
    finishAudit(library, id, steps, { ...facts, usage: model.usage() }, reading);
    const kept = resultsOf(library, id);
    // The log may have grown since the pattern was last run over it.
    if (!given && kept?.from === 'pattern')
      saveResults(library, id, await readResults({ ...kept, pattern: kept.source }, steps, facts.span));
    return getAudit(library, id);
  } catch (error) {
    stopAudit(library, id, messageOf(error));
    if (!(error instanceof ModelFailure)) throw error;
    throw new ModelFailure(
      error.reason,
      `${error.message} The audit stopped. Run it again to go on: its answers so far are kept.`,
    );
  } finally {
    memory.spend({ ...NO_USAGE, cached: model.usage().cached });
  }
}

/** Audits one target after another in the background. Answers with the first audit's id as soon as it has one. */
export function startAudits(engine: Engine, orders: AuditOrder[]): Promise<string> {
  return new Promise((resolve, reject) => {
    let hasBegun = false;
    const onBegun = (id: string): void => {
      hasBegun = true;
      resolve(id);
    };
    engine.detach(async (signal) => {
      for (const [place, order] of orders.entries()) {
        const title = orders.length > 1 ? `Auditing ${place + 1} of ${orders.length}` : 'Auditing';
        try {
          await engine.job(title, { signal }, (progress) => runAudit(engine, order, progress, onBegun));
        } catch (error) {
          if (!hasBegun) return reject(error instanceof Error ? error : new Error(messageOf(error)));
          // A lone audit shows its own fault. With several, it has to be said that the rest were not begun.
          if (orders.length > 1) throw error;
        } finally {
          engine.publish({ changed: 'audits' });
        }
      }
    });
  });
}
