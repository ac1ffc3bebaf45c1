import os from 'node:os';
import path from 'node:path';
import { addEventUsage, type AgentPreset, eventSum, eventText, formatToolCallLine, optionalFlag } from './preset';

export const geminiCli: AgentPreset = {
  title: 'Gemini CLI',
  program: 'gemini',
  package: '@google/gemini-cli',
  keys: () => ['GEMINI_API_KEY'],
  hosts: () => ['generativelanguage', 'cloudcode-pa', 'oauth2', 'www'].map((name) => `${name}.googleapis.com`),
  login: {
    findFile: () => path.join(process.env.GEMINI_CLI_HOME || os.homedir(), '.gemini', 'oauth_creds.json'),
    copy: '.gemini/oauth_creds.json',
    readExpiry: (login) => eventSum(login, 'expiry_date'),
    variables: ['GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_PROJECT_ID'],
  },

  launch: ({ model, baseUrl, web }, tools) => ({
    arguments: ['--approval-mode', 'yolo', '--output-format', 'stream-json', ...optionalFlag('--model', model)],
    env: {
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      NO_BROWSER: 'true',
      ...(baseUrl && { GOOGLE_GEMINI_BASE_URL: baseUrl }),
    },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: {
          auth: { selectedType: baseUrl || process.env.GEMINI_API_KEY ? 'gemini-api-key' : 'oauth-personal' },
        },
        tools: web ? undefined : { exclude: ['google_web_search', 'web_fetch'] },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        mcpServers: tools && { [tools.name]: { httpUrl: tools.url, headers: tools.headers } },
      }),
    },
  }),

  readEvent(event, summary) {
    if (event.type === 'result') {
      addEventUsage(summary, {
        input: eventSum(event, 'stats.input_tokens'),
        output: eventSum(event, 'stats.output_tokens'),
        cached: eventSum(event, 'stats.cached'),
      });
      if (event.status === 'error') summary.error = eventText(event, 'error.message') ?? 'It ended with an error.';
      return '\n';
    }
    if (event.type === 'error') return `${eventText(event, 'message')}\n`;
    if (event.type !== 'tool_use' && event.role !== 'assistant') return undefined;
    summary.answered = true;
    return eventText(event, 'content') ?? formatToolCallLine(event.tool_name, event.parameters);
  },
};
