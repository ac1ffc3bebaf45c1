// What differs between the agents that have a prompt hook.

/** The hook gives up after this long. */
export const HOOK_TIMEOUT_MS = 10_000;

export const HOOK_AGENT_IDS = ['claude-code', 'codex', 'gemini-cli'] as const;
export type HookAgentId = (typeof HOOK_AGENT_IDS)[number];

export interface HookAgent {
  /** The format of its logs. */
  id: HookAgentId;
  title: string;
  event: string;
  /** Whether it logs the request's time before it runs the hook, rather than afterwards. */
  logsFirst: boolean;
  /** The environment variable that names the project folder, for an agent whose `cwd` follows its shell. */
  rootVariable?: string;
  /** The segments of the path of the user's settings file. */
  settings(env: NodeJS.ProcessEnv, home: string): string[];
  /** The unit of a hook's `timeout`, in milliseconds. */
  timeoutUnit: number;
  readsComments: boolean;
  /** A setting in that file which turns all hooks off. */
  off?: { at: string[]; value: boolean };
  /** What the user still has to do after installing. */
  nextStep: string;
}

export const HOOK_AGENTS: HookAgent[] = [
  {
    id: 'claude-code',
    title: 'Claude Code',
    event: 'UserPromptSubmit',
    logsFirst: true,
    rootVariable: 'CLAUDE_PROJECT_DIR',
    settings: (env, home) => [env.CLAUDE_CONFIG_DIR || `${home}/.claude`, 'settings.json'],
    timeoutUnit: 1000,
    readsComments: false,
    off: { at: ['disableAllHooks'], value: true },
    nextStep: 'Restart any running Claude Code session.',
  },
  {
    id: 'codex',
    title: 'Codex',
    event: 'UserPromptSubmit',
    logsFirst: false,
    settings: (env, home) => [env.CODEX_HOME || `${home}/.codex`, 'hooks.json'],
    timeoutUnit: 1000,
    readsComments: false,
    nextStep: 'Codex skips a hook until you trust it: start Codex, open /hooks and trust this one.',
  },
  {
    id: 'gemini-cli',
    title: 'Gemini CLI',
    event: 'BeforeAgent',
    logsFirst: false,
    settings: (env, home) => [env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json'],
    timeoutUnit: 1,
    readsComments: true,
    off: { at: ['hooksConfig', 'enabled'], value: false },
    nextStep: 'Restart any running Gemini CLI session.',
  },
];

export const findHookAgent = (id: string | undefined): HookAgent | undefined =>
  HOOK_AGENTS.find((agent) => agent.id === id);
