// Errors leave the router as data: a code for programs, and a message that is ready to show.
import { ORPCError, ValidationError } from '@orpc/server';
import { z } from 'zod';
import { badInput, CutpointError, type ErrorCode, errorMessage } from '../lib/errors';
import { ConflictError } from '../lib/merge';
import { describeError, errorCode, isDiskFull } from '../lib/node/disk';
import { READ_ONLY_MESSAGE } from '../platform/library/read-only';

/** The system's errors that come from a path or a file which the user gave. */
const PATH_ERRORS = /^(E(ACCES|PERM|NOENT|NOTDIR|ISDIR|ROFS|NAMETOOLONG|LOOP)|ERR_(FS_FILE_TOO_LARGE|STRING_TOO_LONG))/;

const DATABASE_ERRORS: [RegExp, ErrorCode, string][] = [
  [/^SQLITE_READONLY/, 'bad-input', READ_ONLY_MESSAGE],
  [/^SQLITE_BUSY/, 'locked', 'Another program has kept the library locked. Wait for it to end, and try again.'],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    'damaged',
    "The library's database is damaged. Run `cutpoint library verify`, and restore a backup into a new folder.",
  ],
];

/** The error as one that the user can act on. Undefined if it is a bug in Cutpoint. */
export function toUserError(error: unknown): CutpointError | undefined {
  if (error instanceof CutpointError) return error;
  if (isDiskFull(error)) return new CutpointError('disk-full', describeError(error));
  const code = errorCode(error) ?? '';
  const known = DATABASE_ERRORS.find(([pattern]) => pattern.test(code));
  if (known) return new CutpointError(known[1], known[2]);
  return PATH_ERRORS.test(code) ? badInput(errorMessage(error)) : undefined;
}

export function toRpcError(error: unknown): ORPCError<string, unknown> {
  if (error instanceof ORPCError && error.cause instanceof ValidationError) {
    const message = z.prettifyError(error.cause).replaceAll('✖ ', '').replaceAll('\n  → at', ' at');
    return new ORPCError('bad-input', { status: 400, message });
  }
  if (error instanceof ORPCError) return error as ORPCError<string, unknown>;
  if (error instanceof ConflictError)
    return new ORPCError(error.code, { status: 400, message: error.message, data: error.report, cause: error });
  const known = toUserError(error);
  if (known) return new ORPCError(known.code, { status: 400, message: known.message, cause: error });
  return new ORPCError('internal', {
    status: 500,
    message: `A fault in Cutpoint: ${errorMessage(error)}`,
    cause: error,
  });
}
