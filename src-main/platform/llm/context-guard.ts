// Some local servers drop what exceeds their context length, and answer from the rest without an error. A count of
// tokens does not show that, since we lack the tokeniser. So the server is sent filler whose length is known.
import { randomUUID } from 'node:crypto';
import { count } from '../../lib/words';
import { LlmError } from './model';
import { estimateTokens } from './tokens';
import { type LlmReply, type LlmRequest, type LlmTransport, promptWithSchema } from './transport';

const PROBE = {
  system: 'This is a test of your context length. Ignore the text, and reply with {}.',
  schema: { type: 'object', properties: {}, required: [], additionalProperties: false },
  answerTokens: 16,
} satisfies Partial<LlmRequest>;
/** Each is one token to any tokeniser. */
const FILLER_WORDS = ['the', 'that', 'with', 'from', 'this', 'have', 'and'];
/** Room for the probe's prompt, the chat template and the answer. */
const PROBE_MARGIN = 200;
/** A lower count is a placeholder: no prompt with its schema would fit such a context. */
const MIN_REAL_COUNT = 500;
/** The smallest context that servers have by default. A call within it needs no probe if its count is plausible. */
const SMALL_CALL_TOKENS = 2048;
const PLAUSIBLE_SHARE = 0.7;

/** It starts with a new word each time, since some servers do not count what they have cached. */
const buildFiller = (tokens: number): string =>
  [randomUUID(), ...Array.from({ length: tokens }, (_, at) => FILLER_WORDS[at % FILLER_WORDS.length])].join(' ');

function tooSmall(tokens: number, window: number, outcome: string): LlmError {
  const finding = `${outcome} a text of ${count(tokens, 'token')}, although its window is set to ${window.toLocaleString('en')}`;
  return new LlmError('too-long', `${finding}. Raise the server's context length, or set a smaller window for it.`);
}

/** Lets a reply through only if the server has shown that it holds as many tokens as the call may have had. */
export function guardContext(send: LlmTransport, window: number): LlmTransport {
  let proven = 0;
  let shortfall: LlmError | undefined;
  let lastCheck: Promise<unknown> = Promise.resolve();

  /** Resolves to the tokens that the probe cost. */
  async function prove(needed: number, signal: AbortSignal): Promise<number> {
    // Context lengths are mostly powers of two, and doubling keeps the probes few.
    const tokens = Math.min(window, 2 ** Math.ceil(Math.log2(needed + PROBE_MARGIN))) - PROBE_MARGIN;
    if (tokens <= proven) return 0;
    if (shortfall) throw shortfall;
    let read: number;
    try {
      read = (await send({ ...PROBE, input: buildFiller(tokens), signal })).inputTokens;
    } catch (error) {
      if (!(error instanceof LlmError) || !['too-long', 'rejected'].includes(error.reason)) throw error;
      if (error.reason === 'too-long') throw (shortfall = tooSmall(tokens, window, 'has no room for'));
      // A server that turns a text down does not cut it silently.
      proven = tokens;
      return 0;
    }
    if (read < tokens) throw (shortfall = tooSmall(tokens, window, `read only ${count(read, 'token')} of`));
    proven = tokens;
    return read;
  }

  return async (call): Promise<LlmReply> => {
    const reply = await send(call);
    const estimate = estimateTokens(promptWithSchema(call) + call.input);
    // The answer counts too, since a server may drop the start of the input to make room for it.
    const needed = Math.max(estimate, reply.inputTokens) + reply.outputTokens;
    const isSmall = needed <= SMALL_CALL_TOKENS && reply.inputTokens >= PLAUSIBLE_SHARE * estimate;
    if (isSmall || (reply.inputTokens < MIN_REAL_COUNT && !shortfall)) return reply;
    const check = lastCheck.then(() => prove(needed, call.signal));
    lastCheck = check.catch(() => undefined);
    return { ...reply, inputTokens: reply.inputTokens + (await check) };
  };
}
