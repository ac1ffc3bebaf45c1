// Classifies how an agent's run ended. A crash or a failed login says nothing about its ability, and does not count.
import { clip, count, formatBytes } from '../../lib/words';
import type { CommandOutcome } from '../../platform/sandbox/sandbox';
import type { EventSummary } from './presets/preset';

export const MAX_AGENT_OUTPUT_BYTES = 256 * 1024 * 1024;
export const MAX_QUOTED_OUTPUT = 1000;

/** Matches only at the start of a line, so that an agent may still say that it fixed a 401. */
const LOGIN_REFUSED =
  /^\W*(?:(?:api |fatal )?error\W+|fatal\W+|http\W+)*(?:401\W+(?:unauthori[sz]ed\W*$|\{)|(?:invalid|incorrect|missing) (?:x-)?api[ _-]key\W*(?:$|provided|please|fix)|not logged in\W*(?:$|please|run)|please run \/login|[\w.]*AuthenticationError: )/i;

type Ended = Exclude<CommandOutcome, { state: 'could-not-start' }>;

/**
 * Why the run does not count, if it does not. Files that it left prove nothing: an agent may create its log and then
 * crash. Only a preset has a `summary`.
 */
export function findRunFailure(
  outcome: Ended,
  summary: EventSummary | undefined,
  usedTools: boolean,
): string | undefined {
  if (outcome.state === 'timed-out' && outcome.exceeded) {
    return `The agent was stopped for ${outcome.exceeded}. --memory and --disk set the limits.`;
  }
  if (summary?.error) return `The agent stopped on an error: ${clip(summary.error, MAX_QUOTED_OUTPUT)}`;
  if (summary && !summary.answered) return 'The agent never got an answer from its model.';
  if (outcome.state === 'exited' && outcome.exitCode !== 0) {
    if (summary) return `The agent exited with ${outcome.exitCode}.`;
    return [126, 127].includes(outcome.exitCode)
      ? `The command could not start (exit code ${outcome.exitCode}). It runs in the workspace and sees only the folders that are allowed.`
      : `The command exited with ${outcome.exitCode}, so it crashed or could not log in.`;
  }
  // A pipe, as into `tee`, hides the exit code.
  const lastLine = outcome.output.trimEnd().split('\n').at(-1) ?? '';
  const isLoginRefused = !summary && !usedTools && LOGIN_REFUSED.test(lastLine.slice(0, 200));
  return isLoginRefused ? 'The command could not log in.' : undefined;
}

/** Warnings about a run that did not end normally. */
export function describeAbnormalEnd(outcome: Ended, minutes: number): string[] {
  if (outcome.state === 'exited') return outcome.exitCode === 0 ? [] : [`The command exited with ${outcome.exitCode}.`];
  if (outcome.exceeded) return [`The agent was stopped for ${outcome.exceeded}.`];
  const limit = outcome.flooded ? `printing ${formatBytes(MAX_AGENT_OUTPUT_BYTES)}` : `its ${count(minutes, 'minute')}`;
  return [`The agent was stopped after ${limit}, and its work is graded as it stood.`];
}
