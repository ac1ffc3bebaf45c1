import os from 'node:os';
import path from 'node:path';
import {
  addUsage,
  type AgentPreset,
  at,
  describeCall,
  expiryAtProvider,
  keyVariable,
  listAt,
  numberAt,
  providerOf,
  textAt,
} from './preset';

export const pi: AgentPreset = {
  title: 'pi',
  program: 'pi',
  package: '@earendil-works/pi-coding-agent',
  keys: (setup) => providerOf(setup).keys,
  hosts: (setup) => providerOf(setup).hosts,
  login: () => ({
    from: path.join(process.env.PI_CODING_AGENT_DIR || path.join(os.homedir(), '.pi', 'agent'), 'auth.json'),
    to: '.pi/agent/auth.json',
  }),
  loginExpiry: expiryAtProvider,

  launch(setup) {
    const { model = '', baseUrl } = setup;
    const key = keyVariable(setup);
    // Versions of pi differ in how to name a variable here, but all can run a command. All require some key.
    const provider = {
      baseUrl,
      api: 'openai-completions',
      apiKey: key ? `!printenv ${key}` : 'none',
      models: [{ id: model }],
    };
    return {
      arguments: ['--mode', 'json', '-p', ...(baseUrl ? ['--provider', 'setup'] : []), '--model', model],
      env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
      files: baseUrl ? { '.pi/agent/models.json': JSON.stringify({ providers: { setup: provider } }) } : undefined,
    };
  },

  hear(event, summary) {
    if (event.type !== 'message_end' || at(event, 'message.role') !== 'assistant') return undefined;
    const usage = at(event, 'message.usage');
    const input = numberAt(usage, 'input', 'cacheRead', 'cacheWrite');
    const output = numberAt(usage, 'output');
    addUsage(summary, { input, output, cached: numberAt(usage, 'cacheRead') }, numberAt(usage, 'cost.total'));
    const failed = at(event, 'message.stopReason') === 'error';
    summary.fault = failed ? (textAt(event, 'message.errorMessage') ?? 'The model did not answer.') : undefined;
    if (failed) return `${summary.fault}\n`;
    summary.answered = true;
    const describe = (block: unknown): string => {
      if (at(block, 'type') === 'toolCall') return describeCall(at(block, 'name'), at(block, 'arguments'));
      return at(block, 'type') === 'text' ? `${textAt(block, 'text')}\n` : '';
    };
    return listAt(event, 'message.content').map(describe).join('');
  },
};
