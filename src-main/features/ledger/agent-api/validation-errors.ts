// Turns a failed input schema into a ledger refusal.
import { ORPCError, ValidationError } from '@orpc/server';
import { listSome } from '../../../lib/words';
import { LedgerError } from '../shared/errors';
import { maskLedgerTokens } from '../tokens';

const MEASUREMENTS: unknown[] = ['candidate', 'baseline', 'value'];

/** JSON has no NaN or Infinity, so they also come as text, or as the null that JavaScript writes for them. */
const isNonFinite = (value: unknown): boolean =>
  value === null ||
  (typeof value === 'number' && !Number.isFinite(value)) ||
  (typeof value === 'string' && /^[+-]?(nan|inf(inity)?)$/i.test(value));

/** The refusal for an input that failed its schema, if that is what `error` is. */
export function toInputRefusal(error: unknown, input: unknown): LedgerError | undefined {
  if (!(error instanceof ORPCError && error.code === 'BAD_REQUEST' && error.cause instanceof ValidationError))
    return undefined;
  const issues = error.cause.issues.map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
    const value = keys.reduce((within, key) => (within as Record<string, unknown> | null)?.[key], input);
    const nonFinite = MEASUREMENTS.includes(keys.at(-1)) && keys[0] !== 'evidence' && isNonFinite(value);
    const isMissing = value === undefined && keys.length > 0;
    return {
      at: keys.join('.'),
      nonFinite,
      message: isMissing ? 'is required' : maskLedgerTokens(message).slice(0, 300),
    };
  });
  const measurement = issues.find(({ nonFinite }) => nonFinite);
  if (measurement) return new LedgerError('non-finite', `${measurement.at} is not a finite number.`);
  const problems = issues.map(({ at, message }) => (at ? `${at}: ${message}` : message));
  return new LedgerError('bad-input', `${listSome(problems)}.`);
}
