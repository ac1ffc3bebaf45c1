// What Cutpoint has to know of each agent CLI that it can run (a preset), and helpers for reading its JSON events.
import type { JsonFields } from '../../sessions/files/json';
import type { Setup, Tokens } from '../shared/setup';

/** What an agent's stream of events has reported so far. */
export interface EventSummary {
  /** Whether the model has answered at all. */
  answered: boolean;
  tokens?: Tokens;
  cost?: number;
  /** The error that ended its last call to the model, if any. */
  error?: string;
}

export interface PresetLaunch {
  arguments: string[];
  /** Puts further shell commands around the one that starts it. */
  wrapCommand?: (command: string) => string;
  env: Record<string, string>;
  /** Settings for its fresh home, by relative path. None holds a key. */
  files?: Record<string, string>;
}

/** An MCP server that the agent is to be given, over HTTP. */
export interface McpServerAddress {
  name: string;
  url: string;
  headers: Record<string, string>;
}

/** The server's settings, in the format that most MCP clients read. */
export const formatMcpSettings = ({ name, ...server }: McpServerAddress): string =>
  JSON.stringify({ mcpServers: { [name]: { type: 'http', ...server } } });

export interface PresetLogin {
  /** The file on this machine. */
  findFile(): string;
  /** Its path in the fresh home. */
  copy: string;
  /** When its access token expires, in epoch milliseconds, or 0 if it does not say. */
  readExpiry(login: unknown, setup: Pick<Setup, 'model'>): number;
  /** Variables without which some accounts cannot use it. */
  variables?: string[];
}

export interface AgentPreset {
  title: string;
  program: string;
  /** Its name on npm. */
  package: string;
  /** The variables in which it looks for a key. */
  keys(setup: Pick<Setup, 'model'>): string[];
  /** The hosts of its model API and its login. */
  hosts(setup: Setup): string[];
  /** Absent if it keeps its login only in the system's keychain. */
  login?: PresetLogin;
  /** The instruction comes on standard input. The sandbox replaces the agent's own permission prompts. */
  launch(setup: Setup, tools?: McpServerAddress): PresetLaunch;
  /** Adds one event to the summary, and returns the text to show for it. */
  readEvent(event: JsonFields, summary: EventSummary): string | undefined;
}

export const optionalFlag = (name: string, value: string | undefined): string[] => (value ? [name, value] : []);

/** The value at a dotted path of an event. It can have any shape, since the agent's commands can print events too. */
export function eventValue(event: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => (value as JsonFields | null | undefined)?.[key], event);
}

export function eventText(event: unknown, path: string): string | undefined {
  const value = eventValue(event, path);
  return typeof value === 'string' ? value : undefined;
}

/** The sum of the numbers at these paths. Anything else counts as 0. */
export function eventSum(event: unknown, ...paths: string[]): number {
  const values = paths.map((path) => eventValue(event, path));
  return values.reduce<number>((sum, value) => sum + (Number.isFinite(value) ? Number(value) : 0), 0);
}

export function eventList(event: unknown, path: string): unknown[] {
  const value = eventValue(event, path);
  return Array.isArray(value) ? value : [];
}

export function addEventUsage(summary: EventSummary, { input, output, cached }: Required<Tokens>, cost = 0): void {
  if (cost > 0) summary.cost = (summary.cost ?? 0) + cost;
  // An agent writes zero where its provider reported nothing.
  if (input + output === 0) return;
  const sum = { input: 0, output: 0, cached: 0, ...summary.tokens };
  summary.tokens = { input: sum.input + input, output: sum.output + output, cached: sum.cached + cached };
}

export const formatToolCallLine = (name: unknown, input: unknown): string =>
  `> ${typeof name === 'string' ? name : 'tool'} ${(JSON.stringify(input) ?? '').slice(0, 300)}\n`;

const PROVIDERS: Record<string, { keys: string[]; hosts: string[] }> = {
  anthropic: {
    keys: ['ANTHROPIC_API_KEY'],
    hosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com'],
  },
  openai: { keys: ['OPENAI_API_KEY'], hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'] },
  'openai-codex': { keys: [], hosts: ['auth.openai.com', 'chatgpt.com'] },
  'github-copilot': { keys: ['COPILOT_GITHUB_TOKEN'], hosts: ['*.githubcopilot.com'] },
  opencode: { keys: ['OPENCODE_API_KEY'], hosts: ['opencode.ai'] },
  'opencode-go': { keys: ['OPENCODE_API_KEY'], hosts: ['opencode.ai'] },
  google: { keys: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY'], hosts: ['generativelanguage.googleapis.com'] },
  openrouter: { keys: ['OPENROUTER_API_KEY'], hosts: ['openrouter.ai'] },
  deepseek: { keys: ['DEEPSEEK_API_KEY'], hosts: ['api.deepseek.com'] },
  cerebras: { keys: ['CEREBRAS_API_KEY'], hosts: ['api.cerebras.ai'] },
  groq: { keys: ['GROQ_API_KEY'], hosts: ['api.groq.com'] },
  mistral: { keys: ['MISTRAL_API_KEY'], hosts: ['api.mistral.ai'] },
  moonshotai: { keys: ['MOONSHOT_API_KEY'], hosts: ['api.moonshot.ai'] },
  xai: { keys: ['XAI_API_KEY'], hosts: ['api.x.ai'] },
};

/** For agents whose models are named `provider/model`. Another provider's key and host are named in the setup. */
export function findProviderAccess({ model = '' }: Pick<Setup, 'model'>): { keys: string[]; hosts: string[] } {
  const [name = ''] = model.split('/');
  return (Object.hasOwn(PROVIDERS, name) && PROVIDERS[name]) || { keys: [], hosts: [] };
}

/** For agents that keep a login for each provider. */
export const providerLoginExpiry = (login: unknown, { model = '' }: Pick<Setup, 'model'>): number =>
  eventSum(login, `${model.split('/')[0]}.expires`);

/** The variable with the key for a setup's `baseUrl`: the first whose name contains "key" or "token". */
export const findKeyVariable = ({ variables }: Setup): string | undefined =>
  variables.find((name) => /key|token/i.test(name));
