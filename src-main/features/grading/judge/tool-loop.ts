// The steps in which an LLM lists, reads and searches before it answers. The judge and the rubric's drafter share them.
import { clip, count, oneLine } from '../../../lib/words';
import { estimateTokens } from '../../../platform/llm/tokens';
import type { EvidenceStore } from './evidence-store';
import { fenceText, type JudgeLayout } from './layout';
import { type JudgeToolCall, type JudgeToolResult, runJudgeTool } from './tools';

const MAX_STEPS = 8;
const MAX_CALLS_PER_STEP = 4;

interface ToolLoopOptions {
  store: EvidenceStore;
  layout: Omit<JudgeLayout, 'parts'>;
  /** What the model is told to give in the end. */
  goal: 'verdict' | 'draft';
  signal: AbortSignal;
}

/** A step ends the loop, calls tools, or has its answer sent back. */
export type StepOutcome<Result> =
  { result: Result } | { looks: JudgeToolCall[]; explanation: string } | { objection: string };

export class ToolLoop {
  readonly results: JudgeToolResult[] = [];
  private stepsLeft = MAX_STEPS;

  constructor(private readonly options: ToolLoopOptions) {}

  /** `takeStep` asks the model, with `sofar` at the end of its input, and passes any tool calls to `validateLooks`. */
  async run<Result>(takeStep: (sofar: string) => Promise<StepOutcome<Result>>): Promise<Result> {
    const { store, layout, signal } = this.options;
    for (let feedback = ''; ; this.stepsLeft--) {
      const outcome = await takeStep(this.describeProgress(feedback));
      if ('result' in outcome) return outcome.result;
      if ('objection' in outcome) {
        feedback = outcome.objection;
        continue;
      }
      for (const call of outcome.looks) this.results.push(await runJudgeTool(store, call, layout.pageTokens, signal));
      feedback = fenceText('your last explanation', clip(outcome.explanation, layout.noteTokens));
    }
  }

  validateLooks(looks: JudgeToolCall[]): string | undefined {
    if (this.stepsLeft <= 1) return `No look is left, and it gives no ${this.options.goal}.`;
    const isInRange = looks.length > 0 && looks.length <= MAX_CALLS_PER_STEP;
    return isInRange ? undefined : `A step takes 1 to ${MAX_CALLS_PER_STEP} looks.`;
  }

  /** The newest tool results are shown whole. Older ones that no longer fit are cut down to their summary. */
  private describeProgress(feedback: string): string {
    let room = this.options.layout.resultTokens;
    const shown = this.results.toReversed().map(({ summary, text }) => {
      const whole = fenceText('look', `${summary}\n${text}`);
      return (room -= estimateTokens(whole)) >= 0 ? whole : `No room to show this look: ${oneLine(summary, 100)}`;
    });
    const pace =
      this.stepsLeft > 1
        ? `You may look ${count(this.stepsLeft - 1, 'more time')}.`
        : `You cannot look again. Give your ${this.options.goal}.`;
    return [...shown.reverse(), feedback, pace].filter(Boolean).join('\n\n');
  }
}
