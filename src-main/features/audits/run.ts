// Estimates and runs audits. Every LLM answer is cached as it arrives, so running an audit again resumes it.
import { errorMessage } from '../../lib/errors';
import type { Progress } from '../../lib/progress';
import type { JobProgress } from '../../platform/jobs';
import { openModel } from '../../platform/llm/gateway';
import { LlmError } from '../../platform/llm/model';
import { type ModelSettings, NO_USAGE, PROVIDER_INFO } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { missingModelError } from '../models/offer';
import { countOwnedAnswers, openResponseCache, readModelRoles, requireModel } from '../models/store';
import { estimateExtraction } from './extraction/estimate';
import { runExtraction } from './extraction/extraction';
import { auditCallSize, type AuditJudge, countVotes } from './extraction/judge';
import { readLoggedResults } from './input-tables';
import type { AuditEstimateInput, AuditInput } from './inputs';
import type { Audit, AuditEstimate, AuditStep, LoggedResults } from './shared/audit';
import * as store from './store';
import { loadAuditTarget } from './target';

function resolveJudge(engine: Engine, { judge }: AuditEstimateInput): ModelSettings {
  const library = engine.existingLibrary;
  const name = judge ?? (library && readModelRoles(library).audit);
  if (name !== undefined) return requireModel(library, name);
  throw missingModelError(engine, 'audit');
}

export async function estimateAudit(
  engine: Engine,
  input: AuditEstimateInput,
  progress: Progress,
): Promise<AuditEstimate> {
  const model = openModel(resolveJudge(engine, input));
  const target = await loadAuditTarget(engine, input.target, false, progress);
  return {
    judge: model.id,
    cheap: input.cheap,
    ...estimateExtraction(target.steps, { size: auditCallSize(model), votes: countVotes(input.cheap) }),
    cached: (target.session ?? target.rollout) ? countOwnedAnswers(engine.library, model.name, target) : 0,
  };
}

/** Keeps each result with its step when the log is read anew and has steps in between that it lacked before. */
function renumber(results: LoggedResults, before: AuditStep[], now: AuditStep[]): LoggedResults {
  const numbers = new Map(now.map(({ key, n }) => [key, n]));
  const rows = results.rows.map((row) => ({ ...row, step: numbers.get(before[row.step]?.key ?? '') ?? row.step }));
  return { ...results, rows };
}

export async function runAudit(
  engine: Engine,
  input: AuditInput,
  progress: Progress,
  onBegun?: (id: string) => void,
): Promise<Audit> {
  const settings = resolveJudge(engine, input);
  const { library } = engine;
  const { cheap } = input;
  const { steps, facts, ...source } = await loadAuditTarget(engine, input.target, true, progress);
  const given = input.results && (await readLoggedResults(input.results, steps, facts.span));

  const cache = openResponseCache(library, settings.name, source);
  // Cache hits are recorded once, at the end: a write for each would take longer than the rest of a cached audit.
  const model = openModel(settings, { ...cache, recordUsage: (usage) => usage.calls > 0 && cache.recordUsage(usage) });
  const judge: AuditJudge = {
    size: auditCallSize(model),
    votes: countVotes(cheap),
    concurrency: settings.concurrency ?? PROVIDER_INFO[settings.provider].concurrency,
    ask: ({ about, ...question }, vote) => model.ask({ ...question, vote, signal: progress.signal }),
  };

  const { job } = progress as JobProgress;
  const id = store.beginAudit(library, { ...source, judge: model.id, cheap }, steps.length, job);
  try {
    const named = Object.entries(input.labels).filter(([, label]) => label !== undefined);
    const labels = { ...store.getAuditHead(library, id).labels, ...Object.fromEntries(named) };
    if (named.length > 0) store.saveRunLabels(library, id, labels);
    if (given) store.saveLoggedResults(library, id, given);
    engine.publish({ changed: 'audits' });
    onBegun?.(id);
    const extraction = await runExtraction(steps, labels, judge, progress);
    const earlierSteps = store.readAuditSteps(library, id);
    store.finishAudit(library, id, steps, { ...facts, usage: model.usage() }, extraction);
    const stored = store.getLoggedResults(library, id);
    // The log may have grown since the pattern was last run over it.
    if (!given && stored?.from === 'pattern')
      store.saveLoggedResults(
        library,
        id,
        await readLoggedResults({ ...stored, pattern: stored.source }, steps, facts.span),
      );
    if (!given && stored?.from === 'file') store.saveLoggedResults(library, id, renumber(stored, earlierSteps, steps));
    return store.getAudit(library, id);
  } catch (error) {
    store.stopAudit(library, id, errorMessage(error));
    if (!(error instanceof LlmError)) throw error;
    const message = `${error.message} The audit stopped. Run it again to go on: its answers so far are kept.`;
    throw new LlmError(error.reason, message);
  } finally {
    cache.recordUsage({ ...NO_USAGE, cached: model.usage().cached });
  }
}

/** Audits one target after another in the background. Resolves to the first audit's id as soon as it has one. */
export function startAudits(engine: Engine, inputs: AuditInput[]): Promise<string> {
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
          if (!hasBegun) return reject(error instanceof Error ? error : new Error(errorMessage(error)));
          // A single audit shows its own error. With several, the user has to be told that the rest were not begun.
          if (inputs.length > 1) throw error;
        } finally {
          engine.publish({ changed: 'audits' });
        }
      }
    }, 'Auditing');
  });
}
