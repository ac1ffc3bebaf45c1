// Runs one command: loads the engine, calls the api, and turns its answer or failure into output and an exit status.
import type { Command } from 'commander';
import type { Client, Engine } from '../../api';
import { CutpointError, messageOf } from '../../model/errors';
import { print, printAside, printJson, progressLine } from './terminal';

export const EXIT = { done: 0, failed: 1, badInput: 2, ungraded: 3, fault: 70, cancelled: 130 } as const;

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Call {
  api: Client;
  engine: Engine;
  /** Aborts on Ctrl-C. Calls of `api` carry it already. */
  signal: AbortSignal;
  /** For a command that goes on after it has answered. Others return their answer. */
  answer: (answer: Answer) => void;
}

export interface Answer {
  json: unknown;
  /** Printed in place of `json`, unless --json was given. */
  lines: string[];
  /** These two go to standard error either way. */
  warnings?: string[];
  notes?: string[];
  status?: number;
}

/** An error that has left the router, with a message that is ready to show. */
function isFromApi(error: unknown): error is Error & { code: string } {
  return error instanceof Error && 'defined' in error && 'code' in error;
}

/** Prints the error, and returns the exit status for it. */
export function reportFailure(error: unknown): number {
  const known = error instanceof CutpointError || isFromApi(error) ? error : undefined;
  if (known && known.code !== 'internal') {
    printAside(known.code === 'cancelled' ? 'Cancelled.' : `error: ${known.message}`);
    return known.code === 'cancelled' ? EXIT.cancelled : EXIT.badInput;
  }
  const cause = known ? known.cause : error;
  if (cause instanceof Error && cause.stack) printAside(cause.stack);
  printAside(`error: ${known ? known.message : `A fault in Cutpoint: ${messageOf(error)}`}`);
  return EXIT.fault;
}

/** Makes a command's action. `work` gets the command's arguments and then its options. */
export function perform<Given extends unknown[]>(
  work: (call: Call, ...given: Given) => Promise<Answer | undefined>,
): (this: Command, ...given: Given) => Promise<void> {
  return async function (...given) {
    const { library, json } = this.optsWithGlobals<{ library?: string; json?: boolean }>();
    if (library === '') throw new CutpointError('bad-input', '--library needs a folder, but is empty.');
    const { connect, Engine } = await import('../../api');
    const engine = new Engine({ library });
    const progress = progressLine();
    const stopping = new AbortController();
    const { signal } = stopping;

    // Only the first signal is caught, so a second one ends the process at once.
    const release = (): void => STOP_SIGNALS.forEach((name) => process.off(name, stop));
    const stop = (): void => {
      release();
      stopping.abort(new CutpointError('cancelled', 'Cancelled.'));
    };
    for (const name of STOP_SIGNALS) process.on(name, stop);

    const answer = (output: Answer): void => {
      const { warnings = [], notes = [], status = EXIT.done } = output;
      progress.clear();
      if (json) printJson(output.json);
      else print(output.lines.join('\n'));
      for (const warning of new Set(warnings)) printAside(`warning: ${warning}`);
      for (const note of notes) printAside(`note: ${note}`);
      process.exitCode = status;
    };
    try {
      const api = connect({ engine, report: progress.report }, signal);
      const outcome = await work({ api, engine, signal, answer }, ...given);
      if (outcome) answer(outcome);
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      progress.clear();
      await engine.close();
      release();
    }
  };
}
