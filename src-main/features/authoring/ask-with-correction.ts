import type { LlmQuestion, Model } from '../../platform/llm/model';
import { estimateTokens } from '../../platform/llm/tokens';

/**
 * Shows a model its list and the validation errors in it once, then accepts the list as it is. The caller drops the
 * invalid entries, so that one invented quote does not cost the author all the rest.
 */
export async function askWithOneCorrection<T>(
  model: Model,
  question: LlmQuestion<T>,
  findErrors: (answer: T) => Promise<string | undefined>[],
): Promise<T> {
  const answer = await model.ask(question);
  const errors = (await Promise.all(findErrors(answer))).filter(Boolean);
  if (errors.length === 0) return answer;
  const previous = `[your previous answer]\n${JSON.stringify(answer)}`;
  const correction = `[what is wrong with your previous answer]\n${errors.join('\n')}\n\nAnswer again in full. Correct these, and keep the rest as it was.`;
  // In a full context window, the previous answer is the first to go.
  const input = [`${previous}\n\n${correction}`, correction]
    .map((ending) => `${question.input}\n\n${ending}`)
    .find((text) => estimateTokens(text) <= model.maxInputTokens(question.prompt));
  return input === undefined ? answer : model.ask({ ...question, input });
}
