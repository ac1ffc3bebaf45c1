// Builds a check's result: a verdict with its evidence.
import type { Finding } from './shared/verdict';

type Location = Pick<Finding, 'file' | 'line'>;

/** How many characters of a diff or of a command's output the evidence holds. */
export const MAX_EVIDENCE_LENGTH = 4000;

export function passOrFail(passes: boolean, evidence: string, location: Location = {}): Finding {
  return { verdict: passes ? 'pass' : 'fail', evidence, ...location };
}

export function ungraded(evidence: string, location: Location = {}): Finding {
  return { verdict: 'ungraded', evidence, ...location };
}
