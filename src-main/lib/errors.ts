/** Every code that a caller can meet. They are public: docs/scripting.md explains each. */
export const ERROR_CODES = [
  'bad-input',
  'not-found',
  'not-a-session',
  'too-large',
  'cut-refused',
  'bad-rubric',
  'newer-format',
  'damaged',
  'conflict',
  'disk-full',
  'locked',
  'cancelled',
  'unreachable',
] as const;

/** A feature adds codes of its own by augmenting this interface, as the ledger does for its refusals. */
export interface ErrorCodes {
  common: (typeof ERROR_CODES)[number];
}
export type ErrorCode = ErrorCodes[keyof ErrorCodes];

/** An error that the user can fix. The message names the cause and, where there is one, the remedy. */
export class CutpointError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** `what` names the stored thing, as in "the backup b.tgz". */
export function newerFormatError(what: string, found: number, supported: number): CutpointError {
  const formats = `format ${found}; this one reads up to ${supported}`;
  return new CutpointError('newer-format', `A newer Cutpoint wrote ${what} (${formats}). Update Cutpoint.`);
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const badInput = (message: string): CutpointError => new CutpointError('bad-input', message);

export const notFound = (message: string): CutpointError => new CutpointError('not-found', message);

/** Whether work on many inputs may report this error and go on to the next. A bug or a cancellation ends it. */
export const isSkippable = (error: unknown): error is CutpointError =>
  error instanceof CutpointError && error.code !== 'cancelled';
