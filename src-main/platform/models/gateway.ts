// The one way to a model: masks, waits its turn, retries, checks the answer, caches it and counts the cost.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { UNWATCHED } from '../../model/job';
import {
  DEFAULT_MODEL_TIMEOUT_SECONDS,
  type FailureReason,
  type ModelSettings,
  NO_USAGE,
  PROVIDER_FACTS,
  totalUsage,
  type Usage,
} from '../../model/models';
import { clip, count } from '../../model/words';
import { maskSecrets } from '../secrets';
import { answerIn } from './answer';
import { keyFor } from './keys';
import { type Lane, laneFor } from './lane';
import { estimateTokens, type Model, ModelFailure, type Question } from './model';
import { promptText } from './prompts';
import { QuestionKeys } from './question-key';
import { type Call, jsonSchemaOf, type Reply, type Transport } from './transport';

/** What outlasts a run. Without one, nothing is cached. */
export interface Memory {
  recall(key: string): string | undefined;
  keep(key: string, answer: string): void;
  spend(usage: Usage): void;
}

/** How often each fault may happen to one question before it is given up. Any other ends it at once. */
const TRIES: Partial<Record<FailureReason, number>> = {
  'rate-limit': 6,
  server: 4,
  unreachable: 3,
  timeout: 2,
  refusal: 2,
  'cut-off': 2,
  invalid: 3,
  unfounded: 3,
};
const ANSWER_FAULTS: FailureReason[] = ['refusal', 'cut-off', 'invalid', 'unfounded'];
const FIRST_WAIT_MS: Partial<Record<FailureReason, number>> = { 'rate-limit': 2000, server: 500, unreachable: 250 };
const LONGEST_WAIT_MS = 120_000;
const LONGEST_ANSWER_TOKENS = 16_000;
/** Room for the schema and for a correction. */
const SPARE_TOKENS = 1200;
const CORRECTION_LENGTH = 900;

class Gateway implements Model {
  readonly name: string;
  readonly id: string;
  readonly window: number;
  private readonly answerTokens: number;
  private readonly lane: Lane;
  private readonly keys: QuestionKeys;
  private used = NO_USAGE;
  private key?: Promise<string | undefined>;
  private transport?: Promise<Transport>;

  constructor(
    private readonly settings: ModelSettings,
    private readonly memory?: Memory,
  ) {
    const { name, provider, model = 'default', url, window, concurrency } = settings;
    this.name = name;
    this.id = `${provider}/${model}`;
    this.window = window ?? PROVIDER_FACTS[provider].window;
    this.answerTokens = Math.min(LONGEST_ANSWER_TOKENS, Math.floor(this.window / 5));
    this.keys = new QuestionKeys([this.id, settings.url, settings.program]);
    this.lane = laneFor(`${name} ${this.id} ${url}`, concurrency ?? PROVIDER_FACTS[provider].concurrency);
  }

  usage(): Usage {
    return this.used;
  }

  room(prompt: string): number {
    return this.window - this.answerTokens - SPARE_TOKENS - estimateTokens(promptText(prompt));
  }

  async ask<T>(question: Question<T>): Promise<T> {
    const signal = question.signal ?? UNWATCHED.signal;
    // Every question that waits its turn listens to it.
    setMaxListeners(0, signal);
    try {
      signal.throwIfAborted();
      return await this.answer(question, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ModelFailure)) throw error;
      throw new ModelFailure(error.reason, `The model ${this.name} ${await this.masked(error.message)}`);
    }
  }

  private async answer<T>(question: Question<T>, signal: AbortSignal): Promise<T> {
    const { input } = question;
    const room = this.room(question.prompt);
    // No character is more than one token, so a short text need not be counted.
    if (input.length > room && estimateTokens(input) > room) {
      const sizes = `${count(room, 'token')}, and the text has about ${estimateTokens(input).toLocaleString('en')}`;
      throw new ModelFailure('too-long', `has room for ${sizes}. Use a model with a larger window.`);
    }
    const system = promptText(question.prompt);
    const schema = jsonSchemaOf(question.schema);
    const key = this.keys.of(question);

    // The cache is read inside the lane, so that a question gains from its twin that was ahead of it.
    return this.lane.run(signal, async () => {
      const known = question.fresh ? undefined : await this.recall(key, question);
      if (known) return known.answer;
      const call = {
        system,
        schema,
        input: await this.masked(input),
        answerTokens: this.answerTokens,
        signal,
      };
      const { answer, text } = await this.persist(call, question);
      if (!question.fresh) this.memory?.keep(key, text);
      return answer;
    });
  }

  /** A kept answer is checked again, since what it is verified against may have changed. */
  private async recall<T>(key: string, question: Question<T>): Promise<{ answer: T } | undefined> {
    const text = this.memory?.recall(key);
    if (text === undefined) return undefined;
    try {
      const answer = await answerIn({ text, ending: 'done' }, question);
      this.count({ ...NO_USAGE, cached: 1 });
      return { answer };
    } catch (error) {
      if (error instanceof ModelFailure) return undefined;
      throw error;
    }
  }

  private async persist<T>(call: Call, question: Question<T>): Promise<{ answer: T; text: string }> {
    const faults: FailureReason[] = [];
    for (let correction = ''; ;) {
      try {
        const reply = await this.send({ ...call, input: call.input + correction });
        return { answer: await answerIn(reply, question), text: reply.text };
      } catch (error) {
        if (!(error instanceof ModelFailure)) throw error;
        const { reason, message, retryAfterMs = 0 } = error;
        faults.push(reason);
        const times = faults.filter((fault) => fault === reason).length;
        if (retryAfterMs > LONGEST_WAIT_MS) {
          throw new ModelFailure(
            reason,
            `${message} It asks for ${count(Math.ceil(retryAfterMs / 60_000), 'minute')}.`,
          );
        }
        if (reason === 'rate-limit') this.lane.pause(retryAfterMs);
        if (times >= (TRIES[reason] ?? 1)) {
          throw faults.length > 1 ? new ModelFailure(reason, `${message} It was asked ${faults.length} times.`) : error;
        }
        if (ANSWER_FAULTS.includes(reason)) {
          correction = await this.masked(`\n\nTry again. Last time, you ${clip(message, CORRECTION_LENGTH)}`);
        }
        const backOff = (FIRST_WAIT_MS[reason] ?? 0) * 2 ** (times - 1) * (1 + Math.random() / 4);
        await sleep(error.retryAfterMs ?? backOff, undefined, { signal: call.signal });
      }
    }
  }

  private async send(call: Call): Promise<Reply> {
    const transport = await (this.transport ??= this.connect());
    const seconds = this.settings.timeout ?? DEFAULT_MODEL_TIMEOUT_SECONDS;
    const limit = new AbortController();
    const stop = (): void => limit.abort();
    const timer = setTimeout(stop, seconds * 1000);
    call.signal.addEventListener('abort', stop);
    try {
      call.signal.throwIfAborted();
      const reply = await transport({ ...call, signal: limit.signal });
      this.count({ calls: 1, cached: 0, inputTokens: reply.inputTokens, outputTokens: reply.outputTokens });
      const key = await this.key;
      return key && key.length >= 8 ? { ...reply, text: reply.text.replaceAll(key, '[the key]') } : reply;
    } catch (error) {
      call.signal.throwIfAborted();
      if (!limit.signal.aborted) throw error;
      throw new ModelFailure(
        'timeout',
        `timed out after ${count(seconds, 'second')}. A slow one needs a longer limit.`,
      );
    } finally {
      clearTimeout(timer);
      call.signal.removeEventListener('abort', stop);
    }
  }

  private async connect(): Promise<Transport> {
    const { settings } = this;
    if (PROVIDER_FACTS[settings.provider].command) return (await import('./commands')).commandTransport(settings);
    const key = await (this.key ??= keyFor(settings));
    return (await import('./http')).httpTransport(settings, key);
  }

  /** A missing key is reported when a call needs it. */
  private async masked(text: string): Promise<string> {
    const key = await (this.key ??= keyFor(this.settings)).catch(() => undefined);
    return (await maskSecrets(text, key ? [key] : [])).toWellFormed();
  }

  private count(usage: Usage): void {
    this.used = totalUsage([this.used, usage]);
    this.memory?.spend(usage);
  }
}

/** Reads no key and loads no provider until a question needs one. */
export function openModel(settings: ModelSettings, memory?: Memory): Model {
  return new Gateway(settings, memory);
}
