// Classifies an LLM provider's error, and adds the remedy to its message.
import { oneLine } from '../../lib/words';
import { LlmError } from './model';

const TOO_LONG =
  /context.{0,20}(length|window|size)|(prompt|input) is too long|too many tokens|token count.{0,40}exceeds/i;
const BAD_KEY =
  /api.key.{0,20}(not valid|invalid|expired)|invalid.{0,10}api.key|not logged in|\/login|unauthori[sz]ed/i;
const NO_CREDIT = /insufficient_quota|credit balance|usage limit|hit your.{0,20}limit/i;

/** `Retry-After` is in seconds or a date. OpenAI also gives milliseconds, and Google puts its delay in the body. */
export function parseRetryAfter(headers: Record<string, string> = {}, body = ''): number | undefined {
  const milliseconds = headers['retry-after-ms'];
  const after = headers['retry-after'];
  const wait = [
    Number(milliseconds || NaN),
    Number(after || NaN) * 1000,
    Date.parse(after ?? '') - Date.now(),
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

export interface ProviderError {
  /** The HTTP status, where there is one. */
  status?: number;
  message: string;
  body?: string;
  headers?: Record<string, string>;
}

/** `keyRemedy` is a sentence that tells the user how to fix the key or login. */
export function toLlmError({ status, message, body = '', headers }: ProviderError, keyRemedy: string): LlmError {
  const all = `${message} ${body}`;
  const detail = `(${[status, oneLine(message, 300)].filter(Boolean).join(': ')})`;
  const wait = parseRetryAfter(headers, body);
  if (status === 401 || status === 403 || BAD_KEY.test(all)) {
    return new LlmError('key', `refused the key or login ${detail}. ${keyRemedy}`);
  }
  if (status === 402 || NO_CREDIT.test(all)) return new LlmError('rejected', `has no credit left ${detail}.`);
  if (status === 429) return new LlmError('rate-limit', `is rate-limited ${detail}. Try again later.`, wait);
  if (status === 413 || TOO_LONG.test(all)) {
    return new LlmError('too-long', `found the text too long ${detail}. Set a smaller window for it.`);
  }
  if (status !== undefined && (status >= 500 || status === 408 || status === 409)) {
    return new LlmError('server', `had a fault of its own ${detail}. Try again later.`, wait);
  }
  const remedy = status === 404 ? " Check the model's id and the address." : '';
  return new LlmError('rejected', `rejected the request ${detail}.${remedy}`);
}
