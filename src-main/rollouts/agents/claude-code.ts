import os from 'node:os';
import path from 'node:path';
import {
  addUsage,
  type AgentPreset,
  at,
  describeCall,
  listAt,
  mcpSettings,
  numberAt,
  option,
  providerOf,
  textAt,
} from './preset';

export const claudeCode: AgentPreset = {
  title: 'Claude Code',
  program: 'claude',
  package: '@anthropic-ai/claude-code',
  keys: () => ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'],
  hosts: () => providerOf({ model: 'anthropic' }).hosts,
  login: () => ({
    from: path.join(process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), '.claude'), '.credentials.json'),
    to: '.claude/.credentials.json',
  }),
  loginExpiry: (login) => numberAt(login, 'claudeAiOauth.expiresAt'),

  launch: ({ model, baseUrl, web }, tools) => ({
    arguments: [
      ...['-p', '--output-format', 'stream-json', '--verbose', '--dangerously-skip-permissions'],
      ...(web ? [] : ['--disallowedTools=WebSearch,WebFetch']),
      ...option('--model', model),
    ],
    env: {
      // Without it, Claude Code refuses to skip permission prompts when it runs as root.
      IS_SANDBOX: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      ...(baseUrl && { ANTHROPIC_BASE_URL: baseUrl }),
    },
    files: tools && { '.claude.json': mcpSettings(tools) },
  }),

  hear(event, summary) {
    if (event.type === 'assistant') {
      // It reports its own errors as replies of a model with this name.
      summary.answered ||= textAt(event, 'message.model') !== '<synthetic>';
      const describe = (block: unknown): string => {
        const text = textAt(block, 'text');
        if (text !== undefined) return `${text}\n`;
        return at(block, 'type') === 'tool_use' ? describeCall(at(block, 'name'), at(block, 'input')) : '';
      };
      return listAt(event, 'message.content').map(describe).join('');
    }
    if (event.subtype === 'api_retry') return `The model did not answer (${textAt(event, 'error')}). Trying again.\n`;
    if (event.type !== 'result') return undefined;
    // Each result holds the totals so far, those of sub-agents included.
    summary.tokens = summary.cost = undefined;
    for (const usage of Object.values(at(event, 'modelUsage') ?? {})) {
      const input = numberAt(usage, 'inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens');
      const tokens = {
        input,
        output: numberAt(usage, 'outputTokens'),
        cached: numberAt(usage, 'cacheReadInputTokens'),
      };
      addUsage(summary, tokens, numberAt(usage, 'costUSD'));
    }
    summary.fault = event.is_error === true ? (textAt(event, 'result') ?? textAt(event, 'subtype')) : undefined;
    return undefined;
  },
};
