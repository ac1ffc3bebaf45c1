// Grading a kept delivery again, with no new rollout.
import { z } from 'zod';
import { estimateJudging, isJudged } from '../../grading/grade';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import type { Estimate } from '../../model/models';
import { type Finding, type GradedItem, REGRADE_SCOPES, scoreOf } from '../../model/verdict';
import { listSome, oneLine } from '../../model/words';
import { doubtMasked } from '../../rollouts/masking';
import {
  getResult,
  type KeptResult,
  keptDelivery,
  replaceVerdicts,
  saveOpinions,
  saveResult,
} from '../../tasks/results';
import { loadTask, sealTask } from '../../tasks/store';
import { type Grading, gradeWith, itemsOf, judgedTask } from './deliveries';
import type { Engine } from '../engine';
import { runsCommand } from '../../model/rubric';
import { SandboxInput } from '../rollouts/hidden';
import { panelFor, PanelInput, usageOf } from '../models/model-access';

export const RegradeOrder = SandboxInput.extend({
  ...PanelInput.shape,
  id: z.string(),
  scope: z.enum(REGRADE_SCOPES).default('judged'),
});
type RegradeOrder = z.infer<typeof RegradeOrder>;

/** What the grader found, under any decision of a person. */
const findingOf = (item: GradedItem): Finding => item.grader ?? item;

/** `seal`: make a version of the draft, so that verdicts can name it. */
export async function regradingOf(engine: Engine, order: RegradeOrder, seal: boolean): Promise<Grading> {
  const { library } = engine;
  const { id, scope } = order;
  const earlier = getResult(library, id);
  const panel = panelFor(engine, order);
  if (!panel && (scope === 'judged' || scope === 'opinion')) {
    throw new CutpointError('bad-input', 'No model is set up to judge. Add one with `cutpoint model add`.');
  }
  const version = scope !== 'latest' ? earlier.version : seal ? sealTask(library, earlier.task) : undefined;
  const task = await loadTask(library, earlier.task, version);
  const open = earlier.items.filter((item) => findingOf(item).verdict === 'ungraded').map((item) => item.id);
  const items = itemsOf(task).filter(
    (item) => scope === 'latest' || (scope === 'ungraded' ? open.includes(item.id) : isJudged(item)),
  );
  return { task, items, delivery: await keptDelivery(library, id), panel };
}

export function estimateOf({ task, items, delivery, panel }: Grading, progress: Progress): Promise<Estimate> {
  return estimateJudging(items, delivery, { ...judgedTask(task), panel, progress });
}

/** Judges who disagree have spoken. One that could not be asked has not, and must not erase a verdict. */
const isNoAnswer = ({ verdict, votes = [] }: GradedItem): boolean =>
  verdict === 'ungraded' && (votes.length === 0 || votes.some((vote) => vote.failure));

export async function regrade(engine: Engine, order: RegradeOrder, progress: Progress): Promise<KeptResult> {
  const { library } = engine;
  const { id, scope } = order;
  const grading = await regradingOf(engine, order, true);
  const { task, items, delivery, panel } = grading;
  const graded = doubtMasked(await gradeWith(engine, grading, order, progress), items, delivery);

  const runsCommands = items.some(({ when, check }) => [check, when].some(runsCommand));
  const lost = runsCommands ? delivery.files.leftOut : [];
  const warnings = lost.length > 0 ? [`Commands ran without ${listSome(lost)}, which the library does not keep.`] : [];
  const earlier = getResult(library, id);
  const usage = usageOf(panel);
  if (scope === 'latest') {
    const fresh = { title: task.text.title, version: task.version ?? earlier.version, time: Date.now(), usage };
    const verdicts = { items: graded, score: scoreOf(graded), sandboxed: !order.noSandbox };
    return saveResult(
      library,
      { ...earlier, ...fresh, ...verdicts, warnings: [...earlier.warnings, ...warnings] },
      delivery,
    );
  }

  const decided = earlier.items.filter((item) => findingOf(item).verdict !== 'ungraded').map((item) => item.id);
  const failed = graded.filter((item) => isNoAnswer(item) && (scope === 'opinion' || decided.includes(item.id)));
  saveOpinions(library, id, graded);
  if (scope !== 'opinion') {
    replaceVerdicts(
      library,
      id,
      graded.filter((item) => !failed.includes(item)),
      !(runsCommands && order.noSandbox),
    );
  }
  warnings.push(...failed.map((item) => `${item.id} got no new verdict: ${oneLine(item.evidence, 400)}`));
  return { ...getResult(library, id), warnings: [...earlier.warnings, ...warnings], usage };
}
