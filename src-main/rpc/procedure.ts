// What a feature builds its routes from: `procedure` for a read, `mutation` for a write, and `job` for long work.
import { os } from '@orpc/server';
import { z } from 'zod';
import { NO_PROGRESS, type Progress } from '../lib/progress';
import type { Engine, Topic } from './engine';
import { toRpcError } from './errors';

export interface RouteContext {
  engine: Engine;
  /** A host with a terminal shows progress itself. The page reads it from the jobs. */
  report?: Progress['report'];
}

/** What a route's handler is given. `signal` aborts if the caller goes away. */
export interface RouteCall<Input = unknown> {
  context: RouteContext;
  input: Input;
  signal?: AbortSignal;
}

export const IdInput = z.object({ id: z.string() });

export const procedure = os.$context<RouteContext>().use(async ({ next }) => {
  try {
    return await next();
  } catch (error) {
    throw toRpcError(error);
  }
});

/** A procedure that afterwards tells every open page to fetch these topics again, even if it failed half-way. */
export function mutation(...topics: Topic[]): typeof procedure {
  return procedure.use(async ({ context, next }) => {
    try {
      return await next();
    } finally {
      for (const changed of topics) context.engine.publish({ changed });
    }
  });
}

/** Runs part of a handler as a job, which is cancelled if the caller goes away. */
export function runAsJob<T>(
  { context, signal }: Omit<RouteCall, 'input'>,
  title: string,
  work: (progress: Progress) => Promise<T>,
): Promise<T> {
  return context.engine.job(title, { signal, report: context.report }, work);
}

/** A handler that is one job, from start to end. */
export function job<Input, Output>(
  title: string,
  work: (engine: Engine, input: Input, progress: Progress) => Promise<Output>,
): (call: RouteCall<Input>) => Promise<Output> {
  return (call) => runAsJob(call, title, (progress) => work(call.context.engine, call.input, progress));
}

/** For quick work that is no job, and still stops if its caller goes away. */
export const cancelOnly = (signal = NO_PROGRESS.signal): Progress => ({
  signal,
  report: () => signal.throwIfAborted(),
});
