// Grading a stored delivery again, with no new rollout.
import { z } from 'zod';
import type { Progress } from '../../lib/progress';
import { listSome, oneLine } from '../../lib/words';
import type { JudgingEstimate } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { buildTaskPolicy } from '../environments/task-policy';
import { estimateJudging, isJudged } from '../grading/grade';
import { runsCommand } from '../grading/shared/rubric';
import { computeScore, type Finding, type GradedItem, REGRADE_SCOPES } from '../grading/shared/verdict';
import { missingModelError } from '../models/offer';
import { openPanel, PanelInput, panelUsage } from '../models/open-model';
import { loadTask, sealTask } from '../tasks/store';
import { SandboxInput } from '../workspaces/sandbox-policy';
import { type GradingPlan, requireItems, runGrading, toJudgedTask } from './grade-delivery';
import { ungradeMaskedFailures } from './mask-delivery';
import { getResult, loadDelivery, replaceVerdicts, saveOpinions, saveResult, type StoredResult } from './store';

export const RegradeInput = SandboxInput.extend({
  ...PanelInput.shape,
  id: z.string(),
  scope: z.enum(REGRADE_SCOPES).default('judged'),
});
type RegradeInput = z.infer<typeof RegradeInput>;

/** What the grader found, whatever a person decided afterwards. */
const graderFinding = (item: GradedItem): Finding => item.grader ?? item;

/** Picks the items in scope. With `seal`, the draft becomes a version, so that the verdicts can name it. */
export async function planRegrading(engine: Engine, input: RegradeInput, seal: boolean): Promise<GradingPlan> {
  const { library } = engine;
  const { id, scope } = input;
  const earlier = getResult(library, id);
  const panel = openPanel(engine, input);
  if (!panel && (scope === 'judged' || scope === 'opinion')) {
    throw missingModelError(engine, 'judge');
  }
  let version = scope === 'latest' ? undefined : earlier.version;
  if (scope === 'latest' && seal) version = sealTask(library, earlier.task);
  const task = await loadTask(library, earlier.task, version);
  const open = earlier.items.filter((item) => graderFinding(item).verdict === 'ungraded').map((item) => item.id);
  const items = requireItems(task).filter(
    (item) => scope === 'latest' || (scope === 'ungraded' ? open.includes(item.id) : isJudged(item)),
  );
  return { task, items, delivery: await loadDelivery(library, id), panel };
}

export function estimateGrading(
  { task, items, delivery, panel }: GradingPlan,
  progress: Progress,
): Promise<JudgingEstimate> {
  return estimateJudging(items, delivery, { ...toJudgedTask(task), panel, progress });
}

/** A split vote is an answer. A judge that could not be reached gave none, and must not erase an earlier verdict. */
const isNoAnswer = ({ verdict, votes = [] }: GradedItem): boolean =>
  verdict === 'ungraded' && (votes.length === 0 || votes.some((vote) => vote.failure));

export async function regradeResult(engine: Engine, input: RegradeInput, progress: Progress): Promise<StoredResult> {
  const { library } = engine;
  const { id, scope } = input;
  const grading = await planRegrading(engine, input, true);
  const { task, items, delivery, panel } = grading;
  const found = await runGrading(grading, buildTaskPolicy(engine, task, input), progress);
  const graded = ungradeMaskedFailures(found, items, delivery);

  const runsCommands = items.some(({ when, check }) => [check, when].some(runsCommand));
  const lost = runsCommands ? delivery.files.leftOut : [];
  const warnings = lost.length > 0 ? [`Commands ran without ${listSome(lost)}, which the library does not keep.`] : [];
  const earlier = getResult(library, id);
  const usage = panelUsage(panel);
  if (scope === 'latest') {
    const fresh = { title: task.text.title, version: task.version ?? earlier.version, time: Date.now(), usage };
    const verdicts = { items: graded, score: computeScore(graded), sandboxed: !input.noSandbox };
    const result = { ...earlier, ...fresh, ...verdicts, warnings: [...earlier.warnings, ...warnings] };
    return saveResult(library, result, delivery);
  }

  const decided = earlier.items.filter((item) => graderFinding(item).verdict !== 'ungraded').map((item) => item.id);
  const failed = graded.filter((item) => isNoAnswer(item) && (scope === 'opinion' || decided.includes(item.id)));
  saveOpinions(library, id, graded);
  const answered = graded.filter((item) => !failed.includes(item));
  if (scope !== 'opinion') replaceVerdicts(library, id, answered, !(runsCommands && input.noSandbox));
  warnings.push(...failed.map((item) => `${item.id} got no new verdict: ${oneLine(item.evidence, 400)}`));
  return { ...getResult(library, id), warnings: [...earlier.warnings, ...warnings], usage };
}
