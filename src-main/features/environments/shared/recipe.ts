// How a project is installed, tested and linted.
import { z } from 'zod';

export interface Toolchain {
  name: string;
  /** As the project writes it, which may be a range. */
  version?: string;
}

/** A lint, type or format command that only reads. */
export interface ProjectCheck {
  kind: 'lint' | 'types' | 'format';
  run: string;
  /** The code that it reads. A script may call the tools of several languages. */
  languages: ('javascript' | 'python' | 'go' | 'rust')[];
  /** Where the project demands it. */
  basis?: { file: string; quote: string };
}

export interface Recipe {
  /** A task's `setup`. */
  setup?: { command: string; hosts: string[] };
  toolchains: Toolchain[];
  checks: ProjectCheck[];
}

export interface TestPlan {
  /** Each `run` is the command of a `tests` check. */
  runs: { run: string; files: string[] }[];
  unrunnable: { file: string; reason: string }[];
}

/** What the author saved for a project, in place of what would be inferred. */
export const ProjectDefaults = z.object({
  /** An empty one means that the project needs no set-up. */
  setup: z.string().optional(),
  /** Reached besides the registries that the project's lock files call for. */
  hosts: z.array(z.string()).optional(),
  /** The test files replace `{files}`, or else are added at its end. */
  test: z.string().optional(),
});
export type ProjectDefaults = z.infer<typeof ProjectDefaults>;
