// Uses the `claude` CLI as an LLM.
import { z } from 'zod';
import { promptWithSchema, replyEnding } from '../transport';
import { findLastEvent, type LlmCliAdapter, TokenCount } from './adapter';

const ClaudeResult = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  result: z.string().default(''),
  errors: z.array(z.string()).default([]),
  stop_reason: z.string().nullish(),
  api_error_status: z.number().nullish(),
  usage: z.object({
    input_tokens: TokenCount,
    cache_creation_input_tokens: TokenCount,
    cache_read_input_tokens: TokenCount,
    output_tokens: TokenCount,
  }),
});

export const claudeCli: LlmCliAdapter = {
  // Not --bare, which turns a subscription's login off, nor --json-schema, which works through a tool.
  args: (call, { writeFile }) => [
    ...['--print', '--output-format', 'json', '--system-prompt-file', writeFile('prompt.md', promptWithSchema(call))],
    ...['--tools', '', '--strict-mcp-config', '--disable-slash-commands', '--no-session-persistence'],
    ...['--safe-mode', '--settings', JSON.stringify({ disableAllHooks: true })],
  ],
  // Otherwise an `@path` in a delivery would make it attach that file. The gateway does the retrying.
  env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1', CLAUDE_CODE_MAX_RETRIES: '0' },
  read(events) {
    const ended = findLastEvent(events.flat(), ClaudeResult);
    if (!ended) return undefined;
    const { result: text, usage } = ended;
    const isCutOff = ended.stop_reason === 'max_tokens' || (ended.is_error && text.includes('output token maximum'));
    const ending = replyEnding(ended.stop_reason === 'refusal', isCutOff);
    if (ended.is_error && ending === 'done') {
      return { status: ended.api_error_status ?? undefined, message: text || ended.errors.join(' ') || ended.subtype };
    }
    const inputTokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
    return { text, ending, inputTokens, outputTokens: usage.output_tokens };
  },
};
