import type { RefusalCode } from './ledger/errors';

export type ErrorCode =
  | 'bad-input'
  | 'not-found'
  | 'not-a-session'
  | 'too-large'
  | 'cut-refused'
  | 'bad-rubric'
  | 'newer-format'
  | 'damaged'
  | 'cancelled'
  | 'unreachable'
  | RefusalCode;

/** A fault that the user can mend. The message names the cause and, where there is one, the remedy. */
export class CutpointError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
