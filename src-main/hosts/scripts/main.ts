// What `import … from 'cutpoint'` gives: the router that the window and the command line call, in this process.
import { ORPCError } from '@orpc/server';
import { type Client, connect, createEngine } from '../../app';
import { badInput, CutpointError, type ErrorCode } from '../../lib/errors';

export interface Options {
  /** The library's folder. By default `$CUTPOINT_LIBRARY`, else the system's data folder. */
  library?: string;
  /** Cancels every call that has no signal of its own. */
  signal?: AbortSignal;
  /** Hears how long work goes. `fraction` runs from 0 to 1, where it is known. */
  onProgress?: (detail: string, fraction?: number) => void;
}

export interface Cutpoint {
  /** Everything that the window and the command line can do. */
  api: Client;
  /** The library's folder, as a whole path. */
  library: string;
  /** Stops work that goes on in the background, and closes the library. */
  close: () => Promise<void>;
}

/** The library is opened, or made, by the first call that needs it. */
export function open({ library, signal, onProgress }: Options = {}): Cutpoint {
  // An unset variable would otherwise send a script to the user's own library.
  if (library === '') throw badInput('`library` needs a folder, but is empty.');
  const engine = createEngine({ library });
  return { api: connect({ engine, report: onProgress }, signal), library: engine.folder, close: () => engine.close() };
}

/** The code of an error that the caller can mend, whose message says how. Undefined for any other error. */
export function errorCode(error: unknown): ErrorCode | undefined {
  if (error instanceof DOMException && error.name === 'AbortError') return 'cancelled';
  const known = error instanceof CutpointError || error instanceof ORPCError;
  return known && error.code !== 'internal' ? (error.code as ErrorCode) : undefined;
}
