// What a model's answer is cached under: a hash of everything that could change it.
import { sha256Of } from '../folder';
import type { Question } from './model';
import { promptText } from './prompts';
import { jsonSchemaOf } from './transport';

/** Thousands of questions share a prompt and a schema, and the votes on one input follow each other. */
export class QuestionKeys {
  private readonly forms = new WeakMap<object, Map<string, string>>();
  private last = { input: '', hash: sha256Of([]) };

  /** `answerer` tells this model from every other. */
  constructor(private readonly answerer: unknown) {}

  of<T>(question: Question<T>): string {
    const { input, vote = 0 } = question;
    if (input !== this.last.input) this.last = { input, hash: sha256Of([input]) };
    return sha256Of([`${this.formOf(question)} ${this.last.hash} ${vote}`]);
  }

  private formOf<T>({ prompt, schema }: Question<T>): string {
    const forms = this.forms.get(schema) ?? new Map<string, string>();
    const form =
      forms.get(prompt) ?? sha256Of([JSON.stringify([this.answerer, promptText(prompt), jsonSchemaOf(schema)])]);
    this.forms.set(schema, forms.set(prompt, form));
    return form;
  }
}
