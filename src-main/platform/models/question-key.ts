// The cache key of an LLM's answer: a hash of everything that could change the answer.
import { sha256Of } from '../folder';
import type { Question } from './model';
import { promptText } from './prompts';
import { jsonSchemaOf } from './transport';

/** Memoises partial hashes: thousands of questions share a prompt and a schema, and votes repeat one input. */
export class QuestionKeys {
  private readonly promptHashes = new WeakMap<object, Map<string, string>>();
  private last = { input: '', hash: sha256Of([]) };

  /** `modelIdentity` tells this model from every other. */
  constructor(private readonly modelIdentity: unknown) {}

  of<T>(question: Question<T>): string {
    const { input, vote = 0 } = question;
    if (input !== this.last.input) this.last = { input, hash: sha256Of([input]) };
    return sha256Of([`${this.hashPrompt(question)} ${this.last.hash} ${vote}`]);
  }

  private hashPrompt<T>({ prompt, schema }: Question<T>): string {
    const hashes = this.promptHashes.get(schema) ?? new Map<string, string>();
    const hash =
      hashes.get(prompt) ?? sha256Of([JSON.stringify([this.modelIdentity, promptText(prompt), jsonSchemaOf(schema)])]);
    this.promptHashes.set(schema, hashes.set(prompt, hash));
    return hash;
  }
}
