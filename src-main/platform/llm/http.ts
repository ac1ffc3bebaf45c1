// Calls the LLM providers that are reached over HTTP, through the AI SDK.
import { APICallError, generateText, type JSONSchema7, type LanguageModel, Output, type UserContent } from 'ai';
import { z } from 'zod';
import { errorMessage } from '../../lib/errors';
import { errorCode } from '../../lib/node/disk';
import { apiKeyRemedy } from './api-keys';
import { guardContext } from './context-guard';
import { createFetch, mayUseProxy } from './fetch';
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

/** What a `compatible` server has turned out not to take. */
interface Dialect {
  lacksSchemas?: boolean;
  lacksMaxTokens?: boolean;
}

const baseUrl = ({ url, provider }: ModelSettings): string => url ?? PROVIDER_INFO[provider].url ?? '';

async function loadSdk(
  settings: ModelSettings,
  connection: { apiKey: string | undefined; fetch: typeof fetch },
  { lacksSchemas, lacksMaxTokens }: Dialect,
): Promise<LanguageModel> {
  const options = { ...connection, baseURL: baseUrl(settings) };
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
      return createOpenAICompatible({
        ...options,
        name: 'compatible',
        supportsStructuredOutputs: !lacksSchemas,
        transformRequestBody: (body) =>
          lacksMaxTokens ? { ...body, max_tokens: undefined, max_completion_tokens: body.max_tokens as number } : body,
      })(id);
    }
  }
}

/** Ends the shared part with a cache breakpoint. */
function toCachedContent({ input, sharedLength }: LlmRequest): UserContent {
  if (!sharedLength) return input;
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  const parts = [{ text: input.slice(0, sharedLength), providerOptions }, { text: input.slice(sharedLength) }];
  return parts.filter(({ text }) => text.trim() !== '').map((part) => ({ type: 'text', ...part }));
}

const RefusalDetails = z.object({ stopDetails: z.object({ category: z.string() }) });

async function generate(model: LanguageModel, { provider }: ModelSettings, call: LlmRequest): Promise<LlmReply> {
  const strictJsonSchema = isStrictSchema(call.schema);
  const responseFormat = Promise.resolve({ type: 'json' as const, name: 'answer', schema: call.schema as JSONSchema7 });
  const { text, finishReason, usage, response, providerMetadata } = await generateText({
    model,
    system: provider === 'compatible' ? promptWithSchema(call) : call.system,
    messages: [{ role: 'user', content: PROVIDER_INFO[provider].cachesOnRequest ? toCachedContent(call) : call.input }],
    // Asks for the schema but returns the text, which the gateway reads in one way for every provider.
    output: { ...Output.text(), responseFormat },
    // OpenAI and Google need no limit.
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
    refusalCategory: RefusalDetails.safeParse(providerMetadata?.anthropic).data?.stopDetails.category,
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
  const hint = mayUseProxy(address) ? ' Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.' : '';
  return new LlmError('unreachable', `could not be reached at ${address} (${message}).${hint}`);
}

function findMissingFeature({ reason, message }: LlmError): keyof Dialect | undefined {
  if (reason !== 'rejected') return undefined;
  if (/response_format|json_schema/.test(message)) return 'lacksSchemas';
  return message.includes('max_completion_tokens') ? 'lacksMaxTokens' : undefined;
}

export function createHttpTransport(settings: ModelSettings, apiKey: string | undefined, window: number): LlmTransport {
  const isCompatible = settings.provider === 'compatible';
  let fetching: Promise<typeof fetch> | undefined;
  let dialect: Dialect = {};
  const send: LlmTransport = async (call) => {
    const tried = dialect;
    try {
      const fetch = await (fetching ??= createFetch(baseUrl(settings)));
      return await generate(await loadSdk(settings, { apiKey, fetch }, tried), settings, call);
    } catch (error) {
      const failure = classifyError(error, settings, apiKey);
      const missing = isCompatible ? findMissingFeature(failure) : undefined;
      if (!missing || tried[missing]) throw failure;
      dialect = { ...dialect, [missing]: true };
      return send(call);
    }
  };
  return isCompatible ? guardContext(send, window) : send;
}
