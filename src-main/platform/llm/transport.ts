// A transport makes one call to an LLM provider, with no retry and no cache.
import { z } from 'zod';

export type LlmSchema = z.core.JSONSchema.BaseSchema;

export interface LlmRequest {
  system: string;
  input: string;
  /** As in `LlmQuestion`. */
  sharedLength?: number;
  schema: LlmSchema;
  answerTokens: number;
  signal: AbortSignal;
}

export interface LlmReply {
  text: string;
  ending: 'done' | 'cut-off' | 'refusal';
  /** The provider's name for what it refused. */
  refusalCategory?: string;
  inputTokens: number;
  outputTokens: number;
}

export function replyEnding(isRefusal: boolean, isCutOff: boolean): LlmReply['ending'] {
  if (isRefusal) return 'refusal';
  return isCutOff ? 'cut-off' : 'done';
}

/** Rejects with an `LlmError` whose message continues a sentence that opens with the model's name. */
export type LlmTransport = (call: LlmRequest) => Promise<LlmReply>;

const schemas = new WeakMap<z.ZodType, LlmSchema>();

/** Memoised, since converting a schema takes longer than finding its answer in the cache. */
export function toLlmSchema(schema: z.ZodType): LlmSchema {
  const known = schemas.get(schema);
  if (known) return known;
  const { $schema, ...described } = z.toJSONSchema(schema, {
    target: 'draft-7',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      // Providers know `anyOf`, but not `oneOf`.
      if (jsonSchema.oneOf) jsonSchema.anyOf = jsonSchema.oneOf;
      delete jsonSchema.oneOf;
    },
  });
  schemas.set(schema, described);
  return described;
}

/** OpenAI enforces a schema only if every object requires all its fields and allows no others. */
export function isStrictSchema(node: unknown): boolean {
  if (typeof node !== 'object' || node === null) return true;
  const { type, properties = {}, required = [], additionalProperties } = node as LlmSchema;
  const isOpen = additionalProperties !== false || Object.keys(properties).length !== required.length;
  return !(type === 'object' && isOpen) && Object.values(node).every(isStrictSchema);
}

/** The system prompt with the schema spelled out, for a provider that may not enforce it. */
export function promptWithSchema({ system, schema }: LlmRequest): string {
  return `${system}\n\nReply with one JSON object and nothing else. Its schema:\n${JSON.stringify(schema)}`;
}
