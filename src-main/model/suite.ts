import { z } from 'zod';
import type { GradedItem } from './verdict';
import { count } from './words';

export const DEFAULT_ROUNDS = 3;
export const DEFAULT_MINUTES = 30;

export const PRESETS = ['claude-code', 'codex', 'gemini-cli', 'opencode', 'pi'] as const;
export type Preset = (typeof PRESETS)[number];
export const CONTROLS = ['nothing', 'reference'] as const;
/** An `external` setup ran somewhere else, such as on Harbor, and cannot be run here. */
export const AGENTS = [...PRESETS, 'command', ...CONTROLS, 'external'] as const;

export const Name = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(200, 'must be at most 200 characters')
  .regex(/^\P{Cc}*$/u, 'must be one line of text');

export const Host = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^(\*\.(?=.+\.))?[a-z\d_-]+(\.[a-z\d_-]+)*(:\d{1,5})?$/,
    'Expected a host such as api.example.com, *.example.com or example.com:8443',
  );

export const VariableName = z.string().regex(/^[A-Za-z_]\w*$/, "Expected a variable's name alone, without a value");

export const Setup = z
  .strictObject({
    name: Name,
    agent: z.enum(AGENTS),
    /** Goes to `sh -c`. For a preset it replaces the program's name, and so can add options. */
    command: z.string().trim().min(1, 'must not be empty').optional(),
    model: z.string().trim().min(1, 'must not be empty').optional(),
    /** Where a preset finds its model, if not at its maker's. That host or loopback port is let in. */
    baseUrl: z
      .string()
      .regex(/^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/, 'Expected an http or https address with no password or query')
      .optional(),
    /** Environment variables, by name. Their values are never stored. */
    variables: z.array(VariableName).default([]),
    hosts: z.array(Host).default([]),
    /** Ports on this machine's loopback address. */
    ports: z.array(z.int().min(1).max(65_535)).default([]),
    /** Read-only folders of data or tools. */
    allow: z.array(z.string().min(1)).default([]),
    gpus: z.boolean().default(false),
    /** By default the task's own limit, or else `DEFAULT_MINUTES`. */
    minutes: z.number().positive().max(10_080).optional(),
    /** In gigabytes: the memory that a rollout may hold, and how much it may add to the disk. */
    memory: z.number().positive().optional(),
    disk: z.number().positive().optional(),
    /** A preset keeps its tools for web search and fetch, with which it can look up a public project's future. */
    web: z.boolean().optional(),
  })
  .refine(({ agent, command }) => agent !== 'command' || command !== undefined, {
    path: ['command'],
    message: 'A setup needs a command or a preset',
  });
export type Setup = z.infer<typeof Setup>;

export const isControl = ({ agent }: Pick<Setup, 'agent'>): boolean => CONTROLS.some((name) => name === agent);

/** What a suite's tasks need, whatever the setup: set-up commands, agents and checks all get it. */
export const Access = z.object({
  allow: z.array(z.string().min(1)).default([]),
  variables: z.array(VariableName).default([]),
  gpus: z.boolean().default(false),
});
export type Access = z.infer<typeof Access>;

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
  access: Access;
}

/** Only a `done` rollout has verdicts. An `error` is never the agent's failure, and can be retried. */
export const ROLLOUT_STATES = ['queued', 'running', 'grading', 'done', 'error', 'cancelled'] as const;
export type RolloutState = (typeof ROLLOUT_STATES)[number];

export interface SuiteSummary extends Pick<Suite, 'id' | 'name' | 'created'> {
  tasks: number;
  setups: string[];
  rollouts: Record<RolloutState, number>;
}

/** `input` counts every token that the model read, the `cached` ones included. */
export const Tokens = z.object({ input: z.number(), output: z.number(), cached: z.number().optional() });
export type Tokens = z.infer<typeof Tokens>;

/** What tells a rollout from the others of its suite. */
export interface RolloutKey {
  task: string;
  /** The setup's name. */
  setup: string;
  /** From 1. */
  round: number;
  /** The agent was not shown the Background. */
  withheld: boolean;
}

/** What is known of how an agent's run went. Whatever the agent did not report is absent, never zero. */
export const RunFacts = z.object({
  started: z.number().optional(),
  /** The agent's own time, without Cutpoint's. */
  seconds: z.number().optional(),
  exitCode: z.int().optional(),
  timedOut: z.boolean().optional(),
  tokens: Tokens.optional(),
  /** In US dollars. */
  cost: z.number().optional(),
  /** `check` finds a leak in its task, so the agent could have read an answer. */
  leaked: z.boolean().optional(),
});
export type RunFacts = z.infer<typeof RunFacts>;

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

export function describeRollout({ setup, round, withheld }: Omit<RolloutKey, 'task'>): string {
  return `${setup}, round ${round}${withheld ? ', no Background' : ''}`;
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
