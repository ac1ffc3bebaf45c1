// Parses an LLM's reply, and validates it against the question's schema and its `verify` function.
import { z } from 'zod';
import { oneLine } from '../../lib/words';
import { LlmError, type LlmQuestion } from './model';
import type { LlmReply } from './transport';

/** Local models put their thinking first, or a code fence around the answer. Nothing is picked out of other prose. */
function unwrapJson(text: string): string {
  const answer = text.replace(/^\s*<think>.*?<\/think>/s, '').trim();
  return /^```(?:json)?(.*)```$/s.exec(answer)?.[1] ?? answer;
}

export async function parseLlmAnswer<T>(
  { text, ending, refusalCategory }: Pick<LlmReply, 'text' | 'ending' | 'refusalCategory'>,
  question: LlmQuestion<T>,
): Promise<T> {
  const excerpt = (): string => (text.trim() === '' ? '' : `: “${oneLine(text, 200)}”`);
  const category = refusalCategory ? ` (${oneLine(refusalCategory, 60)})` : '';
  if (ending === 'refusal') throw new LlmError('refusal', `refused to answer${category}${excerpt()}.`);
  if (ending === 'cut-off') throw new LlmError('cut-off', 'gave an answer that was cut off for its length.');
  let value: unknown;
  try {
    value = JSON.parse(unwrapJson(text));
  } catch {
    if (text.trim() === '') throw new LlmError('invalid', 'gave an empty answer.');
    throw new LlmError('invalid', `gave an answer that is not JSON${excerpt()}.`);
  }
  const parsed = question.schema.safeParse(value);
  if (!parsed.success) {
    const issues = oneLine(z.prettifyError(parsed.error).replaceAll('✖ ', ''), 300);
    throw new LlmError('invalid', `gave an answer of the wrong shape: ${issues}.`);
  }
  const complaint = await question.verify?.(parsed.data);
  if (complaint !== undefined) throw new LlmError('unfounded', `gave an answer that does not hold. ${complaint}`);
  return parsed.data;
}
