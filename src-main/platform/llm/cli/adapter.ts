// What an adapter has to provide so that an agent's CLI can be used as an LLM.
import { z } from 'zod';
import type { ProviderError } from '../provider-errors';
import type { LlmReply, LlmRequest } from '../transport';

export interface CliContext {
  /** Saves a text outside the CLI's empty working folder, and returns its path. */
  writeFile: (name: string, text: string) => string;
  /** Runs the CLI with other arguments, and returns the JSON values that it printed. */
  query: (args: string[]) => Promise<unknown[]>;
}

export interface LlmCliAdapter {
  args(call: LlmRequest, surroundings: CliContext): string[] | Promise<string[]>;
  env: Record<string, string>;
  /** Undefined if it printed neither an answer nor an error. */
  read(events: unknown[]): LlmReply | ProviderError | undefined;
}

export const TokenCount = z.number().default(0);

export function findLastEvent<T>(events: unknown[], schema: z.ZodType<T>): T | undefined {
  return events.map((event) => schema.safeParse(event).data).findLast((event) => event !== undefined);
}
