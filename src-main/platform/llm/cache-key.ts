// The cache key of an LLM's answer: a hash of everything that could change the answer.
import { sha256Hex } from '../folders/folder';
import type { LlmQuestion } from './model';
import { promptText } from './prompts';
import { toLlmSchema } from './transport';

/** Memoises partial hashes: thousands of questions share a prompt and a schema, and votes repeat one input. */
export class CacheKeys {
  private readonly promptHashes = new WeakMap<object, Map<string, string>>();
  private last = { input: '', hash: sha256Hex([]) };

  /** `modelIdentity` tells this model from every other. */
  constructor(private readonly modelIdentity: unknown) {}

  keyFor<T>(question: LlmQuestion<T>): string {
    const { input, vote = 0 } = question;
    if (input !== this.last.input) this.last = { input, hash: sha256Hex([input]) };
    return sha256Hex([`${this.hashPrompt(question)} ${this.last.hash} ${vote}`]);
  }

  private hashPrompt<T>({ prompt, schema }: LlmQuestion<T>): string {
    const hashes = this.promptHashes.get(schema) ?? new Map<string, string>();
    const hash =
      hashes.get(prompt) ?? sha256Hex([JSON.stringify([this.modelIdentity, promptText(prompt), toLlmSchema(schema)])]);
    this.promptHashes.set(schema, hashes.set(prompt, hash));
    return hash;
  }
}
