import { ORPCError, os, ValidationError } from '@orpc/server';
import { z } from 'zod';
import { CutpointError, type ErrorCode, messageOf } from '../model/errors';
import type { Progress } from '../model/job';
import { describeFault, errorCode, isDiskFull } from '../platform/disk';
import { READ_ONLY } from '../platform/library/read-only';
import type { Engine, EngineEvent } from './engine';

export interface Context {
  engine: Engine;
  /** A host with a terminal shows progress itself. The page reads it from the jobs. */
  report?: Progress['report'];
}

/** What the system says when the fault lies with a path or a disk that the user can mend. */
const SYSTEM_FAULTS =
  /^(E(ACCES|PERM|NOENT|NOTDIR|ISDIR|NOSPC|DQUOT|ROFS|NAMETOOLONG|LOOP)|SQLITE_FULL|ERR_(FS_FILE_TOO_LARGE|STRING_TOO_LONG))/;

const DATABASE_FAULTS: [RegExp, ErrorCode, string][] = [
  [/^SQLITE_READONLY/, 'bad-input', READ_ONLY],
  [/^SQLITE_BUSY$/, 'bad-input', 'Another program has kept the library locked. Wait for it to end, and try again.'],
  [
    /^SQLITE_(CORRUPT|NOTADB)/,
    'damaged',
    "The library's database is damaged. Run `cutpoint library verify`, and restore a backup into a new folder.",
  ],
];

function crossing(error: unknown): ORPCError<string, unknown> {
  if (error instanceof ORPCError && error.cause instanceof ValidationError) {
    const message = z.prettifyError(error.cause).replaceAll('✖ ', '').replaceAll('\n  → at', ' at');
    return new ORPCError('bad-input', { status: 400, message });
  }
  if (error instanceof ORPCError) return error as ORPCError<string, unknown>;
  if (isDiskFull(error))
    return new ORPCError('bad-input', { status: 400, message: describeFault(error), cause: error });
  const remedy = DATABASE_FAULTS.find(([pattern]) => pattern.test(errorCode(error) ?? ''));
  if (remedy) return new ORPCError(remedy[1], { status: 400, message: remedy[2], cause: error });
  const code = error instanceof CutpointError ? error.code : SYSTEM_FAULTS.test(errorCode(error) ?? '') && 'bad-input';
  if (code) return new ORPCError(code, { status: 400, message: messageOf(error), cause: error });
  return new ORPCError('internal', { status: 500, message: `A fault in Cutpoint: ${messageOf(error)}`, cause: error });
}

/** Every error leaves a procedure as data: a code, and a message that is ready to show. */
export const procedure = os.$context<Context>().use(async ({ next }) => {
  try {
    return await next();
  } catch (error) {
    throw crossing(error);
  }
});

/** A procedure that tells every open page what to fetch again. */
export function changing(...parts: Extract<EngineEvent, { changed: string }>['changed'][]): typeof procedure {
  return procedure.use(async ({ context, next }) => {
    try {
      return await next();
    } finally {
      for (const changed of parts) context.engine.publish({ changed });
    }
  });
}

/** Runs a procedure's work as a job, which ends if its caller goes away. */
export function asJob<T>(
  { context, signal }: { context: Context; signal?: AbortSignal },
  title: string,
  work: (progress: Progress) => Promise<T>,
): Promise<T> {
  return context.engine.job(title, { signal, report: context.report }, work);
}
