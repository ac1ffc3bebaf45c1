// The settings of an LLM, the roles that it can have, and what using it costs.
import { z } from 'zod';
import { count } from '../../../lib/words';

export const PROVIDERS = ['anthropic', 'openai', 'google', 'compatible', 'claude', 'codex'] as const;
export type Provider = (typeof PROVIDERS)[number];

export interface ProviderInfo {
  label: string;
  /** It is reached through the user's own agent CLI, which has its own login. */
  command?: true;
  /** Where the key is looked for unless a setting says otherwise. */
  keyVariable?: string;
  url?: string;
  /** It caches the start of a prompt only where it is asked to. The other providers do so by themselves. */
  cachesOnRequest?: true;
  /** The context window in tokens. On the low side, since too small a window only splits input into more parts. */
  window: number;
  concurrency: number;
}

export const PROVIDER_INFO: Record<Provider, ProviderInfo> = {
  anthropic: {
    label: 'Anthropic',
    keyVariable: 'ANTHROPIC_API_KEY',
    url: 'https://api.anthropic.com/v1',
    cachesOnRequest: true,
    window: 200_000,
    concurrency: 4,
  },
  openai: {
    label: 'OpenAI',
    keyVariable: 'OPENAI_API_KEY',
    url: 'https://api.openai.com/v1',
    window: 128_000,
    concurrency: 4,
  },
  google: {
    label: 'Google',
    keyVariable: 'GEMINI_API_KEY',
    url: 'https://generativelanguage.googleapis.com/v1beta',
    window: 200_000,
    concurrency: 4,
  },
  compatible: { label: 'OpenAI-compatible (Ollama, vLLM)', window: 16_000, concurrency: 2 },
  claude: { label: 'Your claude command', command: true, window: 150_000, concurrency: 2 },
  codex: { label: 'Your codex command', command: true, window: 128_000, concurrency: 2 },
};

export const DEFAULT_MODEL_TIMEOUT_SECONDS = 300;

export const ModelName = z.string().regex(/^[a-z\d][\w.-]{0,39}$/i, 'must be up to 40 letters, digits, ., _ and -');

function hasNoCredentials(url: string): boolean {
  if (!URL.canParse(url)) return true;
  const { username, password, search, hash } = new URL(url);
  return !(username || password || search || hash);
}

const Fields = z.strictObject({
  /** The user's own name for it. */
  name: ModelName,
  provider: z.enum(PROVIDERS),
  /** The provider's id for it. A command may go without, and then uses its own default. */
  model: z
    .string()
    .regex(/^[^\s-]\S*$/, "must be a model's id")
    .optional(),
  url: z
    .url({ protocol: /^https?$/, error: 'must start with http:// or https://' })
    .refine(hasNoCredentials, 'must not hold a user, a password or a query')
    .optional(),
  keyVariable: z
    .string()
    .regex(/^[A-Z_][A-Z\d_]{0,63}$/, "must be an environment variable's name in capitals, not the key itself")
    .optional(),
  /** The key is in the system keychain, under the model's name. */
  keychain: z.boolean().optional(),
  /** The path of `claude` or `codex`, if it is not on the PATH. */
  program: z
    .string()
    .regex(/^([^\\/]+|([\\/]|[a-z]:).+)$/i, 'must be a name on the PATH, or a whole path')
    .optional(),
  window: z.int().min(8000, 'must be at least 8000 tokens').optional(),
  concurrency: z.int().min(1).max(64).optional(),
  /** Seconds for one call. */
  timeout: z.number().positive().max(3600).optional(),
});

export const ModelSettings = Fields.superRefine((settings, context) => {
  const { provider } = settings;
  const reject = (field: keyof typeof settings, message: string): void =>
    context.addIssue({ code: 'custom', path: [field], message });
  if (PROVIDER_INFO[provider].command) {
    for (const field of ['url', 'keyVariable', 'keychain'] as const) {
      if (settings[field]) reject(field, `does not go with ${provider}, which uses its own login`);
    }
    return;
  }
  if (!settings.model) reject('model', `${provider} needs a model's id`);
  if (settings.program) reject('program', 'goes only with claude and codex');
  if (provider === 'compatible' && !settings.url) reject('url', 'needs an address, such as http://localhost:11434/v1');
});
export type ModelSettings = z.infer<typeof ModelSettings>;

export const MODEL_ROLES = ['draft', 'judge', 'audit'] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

/** Which model does what. A role without a model sends nothing anywhere. */
export const ModelRoles = z.strictObject({
  draft: ModelName.optional(),
  audit: ModelName.optional(),
  /** Each of them votes on every judged item. */
  judge: z.array(ModelName).max(9).default([]),
  /** How many times each judge is asked. */
  votes: z.int().min(1).max(9).default(1),
});
export type ModelRoles = z.infer<typeof ModelRoles>;

export const FAILURE_REASONS = [
  'key',
  'rate-limit',
  'timeout',
  'unreachable',
  'server',
  'rejected',
  'too-long',
  'refusal',
  'cut-off',
  'invalid',
  'unfounded',
] as const;
export type FailureReason = (typeof FAILURE_REASONS)[number];

/** Tokens are as the provider counted them. */
export interface LlmUsage {
  calls: number;
  /** Questions that the cache answered, at no cost. */
  cached: number;
  inputTokens: number;
  outputTokens: number;
}

export const NO_USAGE: LlmUsage = { calls: 0, cached: 0, inputTokens: 0, outputTokens: 0 };

export function totalUsage(all: LlmUsage[]): LlmUsage {
  const sum = (field: keyof LlmUsage): number => all.reduce((total, usage) => total + usage[field], 0);
  return {
    calls: sum('calls'),
    cached: sum('cached'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
  };
}

export function describeUsage({ calls, cached, inputTokens, outputTokens }: LlmUsage): string {
  const tokens = `${count(inputTokens, 'token')} in and ${outputTokens.toLocaleString('en')} out`;
  return `${count(calls, 'call')}, ${tokens}${cached > 0 ? `; ${count(cached, 'answer')} from the cache` : ''}`;
}

/** What judging will cost with an empty cache, before any tool call or retry. */
export interface JudgingEstimate {
  items: number;
  calls: number;
  inputTokens: number;
}

export function describeEstimate({ items, calls, inputTokens }: JudgingEstimate): string {
  if (calls === 0) return 'No model will be asked.';
  const size = `${count(calls, 'call')} and about ${count(inputTokens, 'token')} of input`;
  return `Judging ${count(items, 'item')} takes ${size}: less what is cached, and more if the judge looks further.`;
}
