// Suites (task versions that are run together) and their rollouts (one run of one setup on one task).
import { z } from 'zod';
import { count } from '../../../lib/words';
import { type RunFacts, type Setup, VariableName } from '../../agents/shared/setup';
import type { GradedItem } from '../../grading/shared/verdict';
import { type ArmFlags, describeArm } from './arms';

export const DEFAULT_ROUNDS = 3;

/** What a suite's tasks need, whatever the setup: set-up commands, agents and checks all get it. */
export const SuiteAccess = z.object({
  allow: z.array(z.string().min(1)).default([]),
  variables: z.array(VariableName).default([]),
  gpus: z.boolean().default(false),
});
export type SuiteAccess = z.infer<typeof SuiteAccess>;

export interface TaskPin {
  task: string;
  version: number;
}

export interface Suite {
  id: string;
  name: string;
  created: number;
  tasks: (TaskPin & { title: string })[];
  /** The setups of its rollouts, as they were when those ran. */
  setups: Setup[];
  access: SuiteAccess;
}

/** Only a `done` rollout has verdicts. An `error` is never the agent's failure, and can be retried. */
export const ROLLOUT_STATES = ['queued', 'running', 'grading', 'done', 'error', 'cancelled'] as const;
export type RolloutState = (typeof ROLLOUT_STATES)[number];

export interface SuiteSummary extends Pick<Suite, 'id' | 'name' | 'created'> {
  tasks: number;
  setups: string[];
  rollouts: Record<RolloutState, number>;
}

/** Identifies a rollout within its suite. */
export interface RolloutKey extends ArmFlags {
  task: string;
  /** The setup's name. */
  setup: string;
  /** From 1. */
  round: number;
}

export interface Rollout extends RolloutKey, RunFacts {
  id: string;
  suite: string;
  version: number;
  state: RolloutState;
  /** The result that holds its delivery and verdicts. */
  result?: string;
  /** The agent's log, as a session of the library. */
  session?: string;
  error?: string;
}

export interface GradedRollout extends Rollout {
  /** With people's decisions applied. Empty unless it is `done`. */
  items: GradedItem[];
  /** False if the agent or a check ran without a sandbox. */
  sandboxed?: boolean;
}

export function describeRollout({ setup, round, ...arm }: Omit<RolloutKey, 'task'>): string {
  return [setup, `round ${round}`, describeArm(arm)].filter(Boolean).join(', ');
}

export function countStates(rollouts: Pick<Rollout, 'state'>[]): Record<RolloutState, number> {
  const totals = ROLLOUT_STATES.map((state) => [state, rollouts.filter((one) => one.state === state).length]);
  return Object.fromEntries(totals) as Record<RolloutState, number>;
}

/** As in "28 done, 2 errors". Empty if there are none. */
export function describeStates(totals: Record<RolloutState, number>): string {
  return ROLLOUT_STATES.filter((state) => totals[state] > 0)
    .map((state) => count(totals[state], state, state === 'error' ? 'errors' : state))
    .join(', ');
}
