import os from 'node:os';
import path from 'node:path';
import {
  addEventUsage,
  type AgentPreset,
  eventSum,
  eventText,
  eventValue,
  findKeyVariable,
  findProviderAccess,
  formatToolCallLine,
  providerLoginExpiry,
} from './preset';

const DISABLED = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD'];
const NO_WEB = { webfetch: 'deny', websearch: 'deny', codesearch: 'deny' };

export const opencode: AgentPreset = {
  title: 'OpenCode',
  program: 'opencode',
  package: 'opencode-ai',
  keys: (setup) => findProviderAccess(setup).keys,
  hosts: (setup) => findProviderAccess(setup).hosts,
  login: {
    findFile: () =>
      path.join(process.env.XDG_DATA_HOME || path.join(os.homedir(), '.local', 'share'), 'opencode', 'auth.json'),
    copy: '.local/share/opencode/auth.json',
    readExpiry: providerLoginExpiry,
  },

  launch(setup, tools) {
    const { model = '', baseUrl } = setup;
    const name = baseUrl ? `setup/${model}` : model;
    const key = findKeyVariable(setup);
    const provider = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: baseUrl, apiKey: key && `{env:${key}}` },
      models: { [model]: { tool_call: true } },
    };
    const settings = {
      autoupdate: false,
      share: 'disabled',
      snapshot: false,
      mcp: tools && { [tools.name]: { type: 'remote', url: tools.url, headers: tools.headers, oauth: false } },
      ...(baseUrl && { small_model: name, provider: { setup: provider } }),
    };
    return {
      arguments: ['run', '--auto', '--format', 'json', '--model', name],
      env: {
        ...Object.fromEntries(DISABLED.map((what) => [`OPENCODE_DISABLE_${what}`, '1'])),
        // As a variable it overrides the project's own settings.
        ...(!setup.web && { OPENCODE_PERMISSION: JSON.stringify(NO_WEB) }),
        // At every start it tries to fetch a package for plugins.
        ...(setup.hosts.length === 0 && { npm_config_offline: 'true' }),
      },
      files: { '.config/opencode/opencode.json': JSON.stringify(settings) },
    };
  },

  readEvent(event, summary) {
    if (event.type === 'error') {
      summary.error =
        eventText(event, 'error.data.message') ?? eventText(event, 'error.name') ?? 'It ended with an error.';
      return `${summary.error}\n`;
    }
    if (event.type === 'step_finish') {
      const tokens = eventValue(event, 'part.tokens');
      const input = eventSum(tokens, 'input', 'cache.read', 'cache.write');
      const output = eventSum(tokens, 'output', 'reasoning');
      addEventUsage(summary, { input, output, cached: eventSum(tokens, 'cache.read') }, eventSum(event, 'part.cost'));
      summary.error = undefined;
    }
    summary.answered ||= ['step_start', 'text', 'tool_use'].includes(eventText(event, 'type') ?? '');
    if (event.type === 'tool_use')
      return formatToolCallLine(eventValue(event, 'part.tool'), eventValue(event, 'part.state.input'));
    return event.type === 'text' ? `${eventText(event, 'part.text')}\n` : undefined;
  },
};
