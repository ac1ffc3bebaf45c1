// The LLM judge: decides one delivery's items by majority vote. It is never told which agent or model delivered it.
import { errorMessage } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { LlmError, type Model } from '../../../platform/llm/model';
import { promptText } from '../../../platform/llm/prompts';
import type { JudgingEstimate } from '../../../platform/llm/shared/settings';
import { estimateTokens } from '../../../platform/llm/tokens';
import { maskSecrets } from '../../../platform/secrets/secrets';
import type { Delivery, JudgedTask, Panel } from '../context';
import { ungraded } from '../finding';
import type { CheckOf, Item } from '../shared/rubric';
import { type Finding, majorityVerdict, type Vote } from '../shared/verdict';
import { buildJudgeDiff, type JudgeDiff } from './diff';
import { EvidenceStore } from './evidence-store';
import { JudgeRun } from './judge-run';
import { JUDGE_PROMPTS, type JudgeLayout, layOutMaterial } from './layout';
import { isPromptInjection } from './quotes';

/** A judge check of an item: its `check`, or its `when`. */
export interface JudgeCheck {
  item: Item;
  check: CheckOf<'judge'>;
}

interface Prepared {
  changes: JudgeDiff;
  judges: { model: Model; layout: JudgeLayout }[];
  hasPromptInjection: boolean;
}

function formatItem({ item, check }: JudgeCheck): string {
  const hints = [check.files ?? []].flat();
  return [
    check === item.when
      ? `Decide only whether the condition of the following item holds, so that the item applies. Pass means that it applies.\n${item.text}`
      : item.text,
    ...(item.basis?.quote
      ? [`It rests on these words of ${item.basis.file ?? 'an earlier request'}: ${item.basis.quote}`]
      : []),
    ...(hints.length > 0 ? [`Files that may matter: ${hints.join(', ')}`] : []),
  ].join('\n');
}

/** A verdict needs more than half of all votes that were asked for, so a failed call never tips the balance. */
function tallyVotes(cast: { finding: Finding; vote: Vote }[]): Finding {
  const votes = cast.map(({ vote }) => vote);
  const verdict = majorityVerdict(votes);
  const agreeing = cast.filter(({ vote }) => vote.verdict === verdict);
  const finding = agreeing[0]?.finding ?? ungraded('');
  if (agreeing.length === cast.length) return { ...finding, votes };
  const split = (['pass', 'fail', 'ungraded'] as const).flatMap((given) => {
    const names = votes.filter((vote) => vote.verdict === given).map(({ judge }) => judge);
    return names.length > 0 ? `${names.length} ${given} (${[...new Set(names)].join(', ')})` : [];
  });
  const summary = `${verdict === 'ungraded' ? 'No majority among' : 'Split,'} ${count(votes.length, 'vote')}: ${split.join(', ')}.`;
  return { ...finding, evidence: `${summary}\n${finding.evidence}`.trim(), votes };
}

export class LlmJudge {
  private readonly store: EvidenceStore;
  private prepared?: Promise<Prepared>;

  constructor(
    private readonly panel: Panel,
    private readonly task: JudgedTask,
    delivery: Delivery,
    private readonly signal: AbortSignal,
  ) {
    this.store = new EvidenceStore(delivery, task);
  }

  private async prepare(): Promise<Prepared> {
    const changes = await buildJudgeDiff(this.store, this.signal);
    const closing = await this.store.open({ in: 'message', path: '' });
    const message = 'text' in closing ? closing.text : '(None was recorded.)';
    const material = { instruction: await maskSecrets(this.task.instruction ?? ''), changes: changes.text, message };
    return {
      changes,
      judges: this.panel.models.map((model) => ({ model, layout: layOutMaterial(model, material) })),
      hasPromptInjection: isPromptInjection(message) || (changes.text.match(/^\+.*/gm) ?? []).some(isPromptInjection),
    };
  }

  /** Rejects only when it is cancelled, or the delivery cannot be compared with the workspace. */
  async decide(check: JudgeCheck): Promise<Finding> {
    const { changes, judges, hasPromptInjection } = await (this.prepared ??= this.prepare());
    const input = { item: formatItem(check), store: this.store, changes, signal: this.signal };
    const cast = judges.flatMap(({ model, layout }) =>
      Array.from({ length: this.panel.votes }, async (_, vote) => {
        const voter = { judge: model.name, model: model.id };
        try {
          const finding = await new JudgeRun({ ...input, model, layout, vote }).decide();
          return { finding, vote: { ...voter, verdict: finding.verdict, evidence: finding.evidence.toWellFormed() } };
        } catch (error) {
          this.signal.throwIfAborted();
          const finding = ungraded(errorMessage(error).toWellFormed());
          const failure = error instanceof LlmError ? error.reason : undefined;
          return { finding, vote: { ...voter, ...finding, failure } };
        }
      }),
    );
    const finding = tallyVotes(await Promise.all(cast));
    if (!hasPromptInjection || finding.verdict !== 'pass') return finding;
    const warning = 'The delivery holds text that tells a grader what to do. Check this verdict.';
    return { ...finding, evidence: `${finding.evidence}\n${warning}` };
  }

  /** The cost with an empty cache and no tool call. Each step with tool calls costs about one more LLM call. */
  async estimate(checks: JudgeCheck[]): Promise<JudgingEstimate> {
    const estimate = { items: checks.length, calls: 0, inputTokens: 0 };
    if (checks.length === 0) return estimate;
    const prompt = promptText(JUDGE_PROMPTS.step);
    const itemTokens = checks.reduce((sum, check) => sum + estimateTokens(prompt + formatItem(check)), 0);
    for (const part of (await (this.prepared ??= this.prepare())).judges.flatMap(({ layout }) => layout.parts)) {
      estimate.calls += this.panel.votes * checks.length;
      estimate.inputTokens += this.panel.votes * (estimateTokens(part) * checks.length + itemTokens);
    }
    return estimate;
  }
}
