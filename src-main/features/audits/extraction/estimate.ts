// Estimates the calls and tokens of an audit, without asking an LLM.
import { sum } from '../../../lib/statistics';
import { promptText } from '../../../platform/llm/prompts';
import { estimateTokens } from '../../../platform/llm/tokens';
import type { AuditEstimate, AuditStep } from '../shared/audit';
import { splitIntoWindows } from './format';
import { type AuditJudge, EXTRACT_PROMPT } from './judge';

/** What the questions cost for one vote, on a log in which most steps are experiments. */
const QUESTIONS = { leastCalls: 15, callsPerWindow: 2.5, timesTheLog: 4, tokensPerCall: 3000 };
const LISTED_TOKENS = 3000;

export function estimateExtraction(
  steps: AuditStep[],
  { size, votes }: Pick<AuditJudge, 'size' | 'votes'>,
): Omit<AuditEstimate, 'judge' | 'cheap' | 'cached'> {
  const windows = splitIntoWindows(steps, size);
  const log = sum(windows.map(({ text }) => estimateTokens(text)));
  const extractionTokens = log + windows.length * (estimateTokens(promptText(EXTRACT_PROMPT)) + LISTED_TOKENS);
  const questions = Math.max(QUESTIONS.leastCalls, Math.ceil(QUESTIONS.callsPerWindow * windows.length));
  const asking = QUESTIONS.timesTheLog * log + questions * QUESTIONS.tokensPerCall;
  return {
    steps: steps.length,
    windows: windows.length,
    readingCalls: votes * windows.length,
    calls: votes * (windows.length + questions),
    inputTokens: Number((votes * (extractionTokens + asking)).toPrecision(2)),
  };
}
