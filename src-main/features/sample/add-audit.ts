// Adds the sample's audit, which is made from stored answers in place of an LLM's.
import type { Progress } from '../../lib/progress';
import { inTransaction } from '../../platform/library/library';
import { NO_USAGE } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { beginAudit, findAudit, finishAudit, saveLoggedResults, saveRunLabels } from '../audits/store';
import type { Sample } from './sample';

const JUDGE = 'sample/stored-answers';
const LABELS = { model: 'scripted model', task: 'Reproduce Pegasos' };

/** Idempotent: an audit that the library already has stays as it is, with its corrections. */
export async function addSampleAudit(
  engine: Engine,
  { session }: Sample,
  progress: Progress,
): Promise<{ audit: string }> {
  const { library } = engine;
  const key = { session, judge: JUDGE, cheap: true };
  const known = findAudit(library, key);
  if (known !== undefined) return { audit: known };

  const [{ runExtraction }, { sampleAuditFile, createSampleJudge }, { readLoggedResults }, { loadAuditTarget }] =
    await Promise.all([
      import('../audits/extraction/extraction'),
      import('./audit'),
      import('../audits/input-tables'),
      import('../audits/target'),
    ]);
  const { steps, facts } = await loadAuditTarget(engine, session, true, progress);
  const extraction = await runExtraction(steps, LABELS, createSampleJudge(), progress);
  const results = await readLoggedResults({ file: sampleAuditFile('results.csv'), better: 'lower' }, steps, facts.span);
  return inTransaction(library, () => {
    const audit = beginAudit(library, key, steps.length, null, `a-${session.slice(2)}`);
    saveRunLabels(library, audit, LABELS);
    saveLoggedResults(library, audit, results);
    finishAudit(library, audit, steps, { ...facts, usage: NO_USAGE }, extraction);
    return { audit };
  });
}
