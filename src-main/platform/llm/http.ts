// Calls the LLM providers that are reached over HTTP, through the AI SDK.
import { APICallError, generateText, type JSONSchema7, type LanguageModel, Output } from 'ai';
import { errorMessage } from '../../lib/errors';
import { errorCode } from '../../lib/node/disk';
import { apiKeyRemedy } from './api-keys';
import { LlmError } from './model';
import { toLlmError } from './provider-errors';
import { type ModelSettings, PROVIDER_INFO } from './shared/settings';
import {
  isStrictSchema,
  type LlmReply,
  type LlmRequest,
  type LlmTransport,
  promptWithSchema,
  replyEnding,
} from './transport';

// The SDK would print its warnings to standard output, into the middle of --json.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** A redirect would carry the key and the text to an address that the user did not name. */
const fetchWithoutRedirects: typeof fetch = (url, init) => fetch(url, { ...init, redirect: 'manual' });

const baseUrl = ({ url, provider }: ModelSettings): string => url ?? PROVIDER_INFO[provider].url ?? '';

async function loadSdk(settings: ModelSettings, apiKey: string | undefined, strict: boolean): Promise<LanguageModel> {
  const options = { apiKey, baseURL: baseUrl(settings), fetch: fetchWithoutRedirects };
  const id = settings.model ?? '';
  switch (settings.provider) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(options)(id);
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(options).responses(id);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(id);
    default: {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ ...options, name: 'compatible', supportsStructuredOutputs: strict })(id);
    }
  }
}

async function generate(model: LanguageModel, { provider }: ModelSettings, call: LlmRequest): Promise<LlmReply> {
  const strictJsonSchema = isStrictSchema(call.schema);
  const responseFormat = Promise.resolve({ type: 'json' as const, name: 'answer', schema: call.schema as JSONSchema7 });
  const { text, finishReason, usage, response } = await generateText({
    model,
    system: provider === 'compatible' ? promptWithSchema(call) : call.system,
    prompt: call.input,
    // Asks for the schema but returns the text, which the gateway reads in one way for every provider.
    output: { ...Output.text(), responseFormat },
    // OpenAI and Google count hidden reasoning against the limit, and need none.
    maxOutputTokens: provider === 'openai' || provider === 'google' ? undefined : call.answerTokens,
    providerOptions: { openai: { store: false, strictJsonSchema }, compatible: { strictJsonSchema } },
    maxRetries: 0,
    abortSignal: call.signal,
  });
  // The SDK hands on OpenAI's refusals as ordinary text.
  const refused = finishReason === 'content-filter' || /"refusal":"[^"]/.test(JSON.stringify(response.body ?? ''));
  return {
    text,
    ending: replyEnding(refused, finishReason === 'length'),
    inputTokens: usage.inputTokens ?? 0,
    outputTokens: usage.outputTokens ?? 0,
  };
}

function classifyError(error: unknown, settings: ModelSettings, key: string | undefined): LlmError {
  const maskKey = (text = ''): string => (key ? text.replaceAll(key, '[the key]') : text);
  const address = baseUrl(settings);
  const message = maskKey(errorMessage(error));
  const { statusCode: status, responseBody, responseHeaders: headers } = APICallError.isInstance(error) ? error : {};
  if (status !== undefined && status >= 300) {
    return toLlmError({ status, message, body: responseBody, headers }, apiKeyRemedy(settings));
  }
  if (status !== undefined) {
    return new LlmError('server', `sent a reply that is broken off or not in its protocol. Check ${address}.`);
  }
  if (errorCode((error as Error).cause) === 'UND_ERR_HEADERS_TIMEOUT') {
    return new LlmError('timeout', 'did not start to answer within five minutes.');
  }
  return new LlmError('unreachable', `could not be reached at ${address} (${message}).`);
}

/** Ollama silently drops input that exceeds its window. No tokeniser needs much less than one token for a word. */
function rejectIfTruncated({ inputTokens }: LlmReply, { input }: LlmRequest): void {
  if (inputTokens < 1000 || inputTokens > 0.8 * input.split(/\s+/).length) return;
  const remedy = "Raise the server's context length, or set a smaller window for it.";
  throw new LlmError('too-long', `read only ${inputTokens} tokens of a longer text. ${remedy}`);
}

export function createHttpTransport(settings: ModelSettings, key: string | undefined): LlmTransport {
  let supportsSchemas = true;
  const send: LlmTransport = async (call) => {
    const sendsSchema = supportsSchemas;
    const model = await loadSdk(settings, key, sendsSchema);
    let reply: LlmReply;
    try {
      reply = await generate(model, settings, call);
    } catch (error) {
      const failure = classifyError(error, settings, key);
      const lacksSchemas = failure.reason === 'rejected' && /response_format|json_schema/.test(failure.message);
      if (!(lacksSchemas && sendsSchema && settings.provider === 'compatible')) throw failure;
      supportsSchemas = false;
      return send(call);
    }
    if (settings.provider === 'compatible') rejectIfTruncated(reply, call);
    return reply;
  };
  return send;
}
