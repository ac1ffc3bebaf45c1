// Every LLM call goes through here: secret masking, rate limiting, retries, validation, caching and usage counting.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { NO_PROGRESS } from '../../lib/progress';
import { clip, count } from '../../lib/words';
import { sha256Hex } from '../folders/folder';
import { maskSecrets } from '../secrets/secrets';
import { parseLlmAnswer } from './answer';
import { readApiKey } from './api-keys';
import { CacheKeys } from './cache-key';
import { type ConcurrencyLimiter, getLimiter } from './limiter';
import { LlmError, type LlmQuestion, type Model } from './model';
import { promptText } from './prompts';
import {
  DEFAULT_MODEL_TIMEOUT_SECONDS,
  type FailureReason,
  type LlmUsage,
  type ModelSettings,
  NO_USAGE,
  PROVIDER_INFO,
  totalUsage,
} from './shared/settings';
import { estimateTokens } from './tokens';
import { type LlmReply, type LlmRequest, type LlmTransport, toLlmSchema } from './transport';

/** Stores answers and usage across runs. Without one, nothing is cached. */
export interface ResponseCache {
  get(key: string): string | undefined;
  set(key: string, answer: string): void;
  recordUsage(usage: LlmUsage): void;
}

/** How many attempts a question gets for each kind of failure. Any other kind ends it at once. */
const MAX_ATTEMPTS: Partial<Record<FailureReason, number>> = {
  'rate-limit': 6,
  server: 4,
  unreachable: 3,
  timeout: 2,
  refusal: 2,
  'cut-off': 2,
  invalid: 3,
  unfounded: 3,
};
const BAD_ANSWER_REASONS: FailureReason[] = ['refusal', 'cut-off', 'invalid', 'unfounded'];
const FIRST_WAIT_MS: Partial<Record<FailureReason, number>> = { 'rate-limit': 2000, server: 500, unreachable: 250 };
const MAX_WAIT_MS = 120_000;
const MAX_ANSWER_TOKENS = 16_000;
/** A model's hidden thinking counts against the limit, so an answer that was cut off gets this many times the room. */
const CUT_OFF_FACTOR = 4;
/** Room for the schema and for a correction. */
const SPARE_TOKENS = 1200;
const MAX_CORRECTION_LENGTH = 900;

class LlmGateway implements Model {
  readonly name: string;
  readonly id: string;
  readonly window: number;
  private readonly answerTokens: number;
  private readonly limiter: ConcurrencyLimiter;
  private readonly cacheKeys: CacheKeys;
  /** For each shared part, by its hash, the first question that had it. */
  private readonly firstQuestions = new Map<string, Promise<unknown>>();
  private used = NO_USAGE;
  private apiKey?: Promise<string | undefined>;
  private transport?: Promise<LlmTransport>;

  constructor(
    private readonly settings: ModelSettings,
    private readonly cache?: ResponseCache,
  ) {
    const { name, provider, model = 'default', url, window, concurrency } = settings;
    this.name = name;
    this.id = `${provider}/${model}`;
    this.window = window ?? PROVIDER_INFO[provider].window;
    this.answerTokens = Math.min(MAX_ANSWER_TOKENS, Math.floor(this.window / 5));
    this.cacheKeys = new CacheKeys([this.id, settings.url, settings.program]);
    this.limiter = getLimiter(`${name} ${this.id} ${url}`, concurrency ?? PROVIDER_INFO[provider].concurrency);
  }

  usage(): LlmUsage {
    return this.used;
  }

  maxInputTokens(prompt: string): number {
    return this.window - this.answerTokens - SPARE_TOKENS - estimateTokens(promptText(prompt));
  }

  async ask<T>(question: LlmQuestion<T>): Promise<T> {
    const signal = question.signal ?? NO_PROGRESS.signal;
    // Every queued question adds a listener to it.
    setMaxListeners(0, signal);
    try {
      signal.throwIfAborted();
      return await this.afterCacheWrite(question, () => this.answer(question, signal));
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof LlmError)) throw error;
      throw new LlmError(error.reason, `The model ${this.name} ${await this.mask(error.message)}`);
    }
  }

  /** Calls that are sent together would each pay to write the provider's cache, so the first one goes alone. */
  private afterCacheWrite<T>({ prompt, input, sharedLength }: LlmQuestion<T>, answer: () => Promise<T>): Promise<T> {
    if (!sharedLength || !PROVIDER_INFO[this.settings.provider].cachesOnRequest) return answer();
    const key = sha256Hex([prompt, input.slice(0, sharedLength)]);
    const first = this.firstQuestions.get(key);
    if (first) return first.then(answer, answer);
    const answered = answer();
    this.firstQuestions.set(key, answered);
    return answered;
  }

  private async answer<T>(question: LlmQuestion<T>, signal: AbortSignal): Promise<T> {
    const { input, sharedLength = 0 } = question;
    const room = this.maxInputTokens(question.prompt);
    // No character is more than one token, so a short text need not be counted.
    if (input.length > room && estimateTokens(input) > room) {
      const sizes = `${count(room, 'token')}, and the text has about ${estimateTokens(input).toLocaleString('en')}`;
      throw new LlmError('too-long', `has room for ${sizes}. Use a model with a larger window.`);
    }
    const system = promptText(question.prompt);
    const schema = toLlmSchema(question.schema);
    const key = this.cacheKeys.keyFor(question);

    // The cache is read after queueing, so that a question can reuse the answer to an identical one ahead of it.
    return this.limiter.run(signal, async () => {
      const cached = question.fresh ? undefined : await this.readCached(key, question);
      if (cached) return cached.answer;
      const shared = sharedLength > 0 ? await this.mask(input.slice(0, sharedLength)) : '';
      const masked = { input: shared + (await this.mask(input.slice(sharedLength))), sharedLength: shared.length };
      const call = { system, schema, ...masked, answerTokens: this.answerTokens, signal };
      const { answer, text } = await this.sendWithRetry(call, question);
      if (!question.fresh) this.cache?.set(key, text);
      return answer;
    });
  }

  /** A cached answer is validated again, since what it is verified against may have changed. */
  private async readCached<T>(key: string, question: LlmQuestion<T>): Promise<{ answer: T } | undefined> {
    const text = this.cache?.get(key);
    if (text === undefined) return undefined;
    try {
      const answer = await parseLlmAnswer({ text, ending: 'done' }, question);
      this.recordUsage({ ...NO_USAGE, cached: 1 });
      return { answer };
    } catch (error) {
      if (error instanceof LlmError) return undefined;
      throw error;
    }
  }

  private async sendWithRetry<T>(call: LlmRequest, question: LlmQuestion<T>): Promise<{ answer: T; text: string }> {
    const failures: FailureReason[] = [];
    let { answerTokens } = call;
    for (let correction = ''; ;) {
      try {
        const reply = await this.send({ ...call, answerTokens, input: call.input + correction });
        return { answer: await parseLlmAnswer(reply, question), text: reply.text };
      } catch (error) {
        if (!(error instanceof LlmError)) throw error;
        const { reason, message, retryAfterMs = 0 } = error;
        failures.push(reason);
        const times = failures.filter((other) => other === reason).length;
        if (retryAfterMs > MAX_WAIT_MS) {
          const wait = count(Math.ceil(retryAfterMs / 60_000), 'minute');
          throw new LlmError(reason, `${message} It asks for ${wait}.`);
        }
        if (reason === 'rate-limit') this.limiter.pause(retryAfterMs);
        if (times >= (MAX_ATTEMPTS[reason] ?? 1)) {
          throw failures.length > 1 ? new LlmError(reason, `${message} It was asked ${failures.length} times.`) : error;
        }
        if (reason === 'cut-off') {
          const room = this.window - SPARE_TOKENS - estimateTokens(call.system + call.input);
          answerTokens = Math.max(answerTokens, Math.min(CUT_OFF_FACTOR * answerTokens, room));
        }
        if (BAD_ANSWER_REASONS.includes(reason)) {
          correction = await this.mask(`\n\nTry again. Last time, you ${clip(message, MAX_CORRECTION_LENGTH)}`);
        }
        const backOff = (FIRST_WAIT_MS[reason] ?? 0) * 2 ** (times - 1) * (1 + Math.random() / 4);
        await sleep(error.retryAfterMs ?? backOff, undefined, { signal: call.signal });
      }
    }
  }

  private async send(call: LlmRequest): Promise<LlmReply> {
    const transport = await (this.transport ??= this.connect());
    const seconds = this.settings.timeout ?? DEFAULT_MODEL_TIMEOUT_SECONDS;
    const limit = new AbortController();
    const stop = (): void => limit.abort();
    const timer = setTimeout(stop, seconds * 1000);
    call.signal.addEventListener('abort', stop);
    try {
      call.signal.throwIfAborted();
      const reply = await transport({ ...call, signal: limit.signal });
      this.recordUsage({ calls: 1, cached: 0, inputTokens: reply.inputTokens, outputTokens: reply.outputTokens });
      const key = await this.apiKey;
      return key && key.length >= 8 ? { ...reply, text: reply.text.replaceAll(key, '[the key]') } : reply;
    } catch (error) {
      call.signal.throwIfAborted();
      if (!limit.signal.aborted) throw error;
      throw new LlmError('timeout', `timed out after ${count(seconds, 'second')}. A slow one needs a longer limit.`);
    } finally {
      clearTimeout(timer);
      call.signal.removeEventListener('abort', stop);
    }
  }

  private async connect(): Promise<LlmTransport> {
    const { settings } = this;
    if (PROVIDER_INFO[settings.provider].command) return (await import('./cli/transport')).createCliTransport(settings);
    const key = await (this.apiKey ??= readApiKey(settings));
    return (await import('./http')).createHttpTransport(settings, key, this.window);
  }

  /** Ignores a missing API key, which is reported when a call needs it. */
  private async mask(text: string): Promise<string> {
    const key = await (this.apiKey ??= readApiKey(this.settings)).catch(() => undefined);
    return (await maskSecrets(text, key ? [key] : [])).toWellFormed();
  }

  private recordUsage(usage: LlmUsage): void {
    this.used = totalUsage([this.used, usage]);
    this.cache?.recordUsage(usage);
  }
}

/** Reads no key and loads no provider until a question needs one. */
export function openModel(settings: ModelSettings, cache?: ResponseCache): Model {
  return new LlmGateway(settings, cache);
}
