// The interface to an LLM: it answers a question with a value that matches a schema, or throws an `LlmError`.
import type { z } from 'zod';
import { CutpointError } from '../../lib/errors';
import type { FailureReason, LlmUsage } from './shared/settings';

export interface LlmQuestion<T> {
  /** A file of resources/prompts without `.md`, such as `judge.v2`. It is sent as the system prompt. */
  prompt: string;
  /** The material. Secrets in it are masked, so check quotes against `maskSecrets(text)`. */
  input: string;
  /** How many characters at the start of `input` other questions have too, so that the provider can cache them. */
  sharedLength?: number;
  /** An object at the top. Use `nullable`, not `optional`: OpenAI wants every field to be present. */
  schema: z.ZodType<T>;
  /** Returns what is wrong with an answer, such as a quote that is not there. The model is told, and asked again. */
  verify?: (answer: T) => string | undefined | Promise<string | undefined>;
  /** Tells repeats of one question apart, so that each vote is a call of its own. */
  vote?: number;
  /** Ask even if the cache has the answer. */
  fresh?: boolean;
  signal?: AbortSignal;
}

export interface Model {
  /** The user's name for it. */
  readonly name: string;
  /** Provider and model, as in `anthropic/claude-opus-5-5`. */
  readonly id: string;
  /** The context window in tokens, for prompt, input and answer together. */
  readonly window: number;
  /** How many tokens of input fit beside this prompt and an answer. A longer input fails as `too-long`. */
  maxInputTokens(prompt: string): number;
  /**
   * Queues, retries and caches valid answers, so ask as many questions at once as you like.
   * Rejects with an `LlmError`, or with the signal's reason.
   */
  ask<T>(question: LlmQuestion<T>): Promise<T>;
  /** What this instance's questions have used so far. */
  usage(): LlmUsage;
}

/** The model gave no usable answer. The message names the model, the cause and the remedy, and holds no key. */
export class LlmError extends CutpointError {
  constructor(
    readonly reason: FailureReason,
    message: string,
    /** How long the provider asked us to wait. */
    readonly retryAfterMs?: number,
  ) {
    super('bad-input', message);
  }
}
