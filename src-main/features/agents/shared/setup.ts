// A setup says which agent to run and what it may reach. Rollouts, study episodes and `ledger work` all run one.
import { z } from 'zod';
import { Host } from '../../../platform/sandbox/shared/host';

export const DEFAULT_MINUTES = 30;

export const PRESETS = ['claude-code', 'codex', 'copilot-cli', 'gemini-cli', 'opencode', 'pi'] as const;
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

export const VariableName = z.string().regex(/^[A-Za-z_]\w*$/, "Expected a variable's name alone, without a value");

export const Setup = z
  .strictObject({
    name: Name,
    agent: z.enum(AGENTS),
    /** Goes to `sh -c`. For a preset it replaces the program's name, and so can add options. */
    command: z.string().trim().min(1, 'must not be empty').optional(),
    model: z.string().trim().min(1, 'must not be empty').optional(),
    /** A preset's LLM endpoint, if not its vendor's. The sandbox allows that host or loopback port. */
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
    /** In gigabytes: how much memory the agent may use, and how much it may write to disk. */
    memory: z.number().positive().optional(),
    disk: z.number().positive().optional(),
    /** Keeps a preset's web search and fetch tools, with which it could look up a public project's later commits. */
    web: z.boolean().optional(),
  })
  .refine(({ agent, command }) => agent !== 'command' || command !== undefined, {
    path: ['command'],
    message: 'A setup needs a command or a preset',
  });
export type Setup = z.infer<typeof Setup>;

export const isControl = ({ agent }: Pick<Setup, 'agent'>): boolean => CONTROLS.some((name) => name === agent);

/** `input` counts every token that the model read, the `cached` ones included. */
export const Tokens = z.object({ input: z.number(), output: z.number(), cached: z.number().optional() });
export type Tokens = z.infer<typeof Tokens>;

/** Measurements of one agent run. Whatever the agent did not report is absent, never zero. */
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
