import os from 'node:os';
import path from 'node:path';
import {
  addEventUsage,
  type AgentPreset,
  eventList,
  eventSum,
  eventText,
  eventValue,
  findProviderAccess,
  formatMcpSettings,
  formatToolCallLine,
  optionalFlag,
} from './preset';

export const claudeCode: AgentPreset = {
  title: 'Claude Code',
  program: 'claude',
  package: '@anthropic-ai/claude-code',
  keys: () => ['ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'],
  hosts: () => findProviderAccess({ model: 'anthropic' }).hosts,
  login: {
    findFile: () => path.join(process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), '.claude'), '.credentials.json'),
    copy: '.claude/.credentials.json',
    readExpiry: (login) => eventSum(login, 'claudeAiOauth.expiresAt'),
  },

  launch: ({ model, baseUrl, web }, tools) => ({
    arguments: [
      ...['-p', '--output-format', 'stream-json', '--verbose', '--dangerously-skip-permissions'],
      ...(web ? [] : ['--disallowedTools=WebSearch,WebFetch']),
      ...optionalFlag('--model', model),
    ],
    env: {
      // Without it, Claude Code refuses to skip permission prompts when it runs as root.
      IS_SANDBOX: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      ...(baseUrl && { ANTHROPIC_BASE_URL: baseUrl }),
    },
    files: tools && { '.claude.json': formatMcpSettings(tools) },
  }),

  readEvent(event, summary) {
    if (event.type === 'assistant') {
      // It reports its own errors as replies of a model with this name.
      summary.answered ||= eventText(event, 'message.model') !== '<synthetic>';
      const describe = (block: unknown): string => {
        const text = eventText(block, 'text');
        if (text !== undefined) return `${text}\n`;
        return eventValue(block, 'type') === 'tool_use'
          ? formatToolCallLine(eventValue(block, 'name'), eventValue(block, 'input'))
          : '';
      };
      return eventList(event, 'message.content').map(describe).join('');
    }
    if (event.subtype === 'api_retry')
      return `The model did not answer (${eventText(event, 'error')}). Trying again.\n`;
    if (event.type !== 'result') return undefined;
    // Each result holds the totals so far, those of sub-agents included.
    summary.tokens = summary.cost = undefined;
    for (const usage of Object.values(eventValue(event, 'modelUsage') ?? {})) {
      const input = eventSum(usage, 'inputTokens', 'cacheReadInputTokens', 'cacheCreationInputTokens');
      const tokens = {
        input,
        output: eventSum(usage, 'outputTokens'),
        cached: eventSum(usage, 'cacheReadInputTokens'),
      };
      addEventUsage(summary, tokens, eventSum(usage, 'costUSD'));
    }
    summary.error = event.is_error === true ? (eventText(event, 'result') ?? eventText(event, 'subtype')) : undefined;
    return undefined;
  },
};
