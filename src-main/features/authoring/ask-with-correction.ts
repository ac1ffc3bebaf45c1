import type { LlmQuestion, Model } from '../../platform/llm/model';

/**
 * Sends the validation errors in a model's list back to it once, then accepts the list as it is. The caller drops the
 * invalid entries, so that one invented quote does not cost the author all the rest.
 */
export function askWithOneCorrection<T>(
  model: Model,
  question: LlmQuestion<T>,
  findErrors: (answer: T) => Promise<string | undefined>[],
): Promise<T> {
  let hasCorrected = false;
  const verify = async (answer: T): Promise<string | undefined> => {
    if (hasCorrected) return undefined;
    const errors = (await Promise.all(findErrors(answer))).filter(Boolean);
    hasCorrected = errors.length > 0;
    return hasCorrected ? errors.join('\n') : undefined;
  };
  return model.ask({ ...question, verify });
}
