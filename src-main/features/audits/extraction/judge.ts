// The LLM judge as an audit uses it, and the limits that keep every call to one size.
import type { z } from 'zod';
import { badInput } from '../../../lib/errors';
import { count } from '../../../lib/words';
import { mapConcurrently } from '../../../lib/worker-pool';
import type { Model } from '../../../platform/llm/model';

export const EXTRACT_PROMPT = 'audit-extract.v2';
/** The characters of material in one call: a window of 24,000, and half as much about the log before it. */
const MAX_CALL_SIZE = 36_000;
const MIN_CALL_SIZE = 8000;
/** Characters reserved for the delimiters of blocks, and for the rules that open a list of questions. */
const OVERHEAD = 1200;

export interface AuditRequest<T> {
  prompt: string;
  input: string;
  /** As in `LlmQuestion`. */
  sharedLength?: number;
  schema: z.ZodType<T>;
  /** The numbers of the window's steps, or the ids of the items. */
  about: string[];
}

export interface AuditJudge {
  /** The most characters of material in one call. */
  size: number;
  /** Passes over the log, and votes on a question. */
  votes: number;
  /** How many requests may be in flight. */
  concurrency: number;
  ask<T>(request: AuditRequest<T>, vote: number): Promise<T>;
}

export const countVotes = (cheap: boolean): number => (cheap ? 1 : 3);
export const majority = (votes: number): number => Math.floor(votes / 2) + 1;

/** The characters that fit into one call. Each counts as a token, as in Chinese, so that no text can be too long. */
export function auditCallSize(model?: Model): number {
  const size = Math.min(MAX_CALL_SIZE, (model?.maxInputTokens(EXTRACT_PROMPT) ?? Infinity) - OVERHEAD);
  if (!model || size >= MIN_CALL_SIZE) return size;
  const window = `The model ${model.name} has a window of ${count(model.window, 'token')}`;
  throw badInput(`${window}, and an audit needs 16,000. Give it a larger one, or use another.`);
}

export const mapVotes = <R>(
  { votes }: AuditJudge,
  work: (vote: number, hasFailed: () => boolean) => Promise<R>,
): Promise<R[]> => mapConcurrently([...Array(votes).keys()], votes, (vote, _, hasFailed) => work(vote, hasFailed));
