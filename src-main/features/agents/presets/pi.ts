import os from 'node:os';
import path from 'node:path';
import {
  addEventUsage,
  type AgentPreset,
  eventList,
  eventSum,
  eventText,
  eventValue,
  findKeyVariable,
  findProviderAccess,
  formatToolCallLine,
  providerLoginExpiry,
} from './preset';

export const pi: AgentPreset = {
  title: 'pi',
  program: 'pi',
  package: '@earendil-works/pi-coding-agent',
  keys: (setup) => findProviderAccess(setup).keys,
  hosts: (setup) => findProviderAccess(setup).hosts,
  login: {
    findFile: () => path.join(process.env.PI_CODING_AGENT_DIR || path.join(os.homedir(), '.pi', 'agent'), 'auth.json'),
    copy: '.pi/agent/auth.json',
    readExpiry: providerLoginExpiry,
  },

  launch(setup) {
    const { model = '', baseUrl } = setup;
    const key = findKeyVariable(setup);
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

  readEvent(event, summary) {
    if (event.type !== 'message_end' || eventValue(event, 'message.role') !== 'assistant') return undefined;
    const usage = eventValue(event, 'message.usage');
    const input = eventSum(usage, 'input', 'cacheRead', 'cacheWrite');
    const output = eventSum(usage, 'output');
    addEventUsage(summary, { input, output, cached: eventSum(usage, 'cacheRead') }, eventSum(usage, 'cost.total'));
    const failed = eventValue(event, 'message.stopReason') === 'error';
    summary.error = failed ? (eventText(event, 'message.errorMessage') ?? 'The model did not answer.') : undefined;
    if (failed) return `${summary.error}\n`;
    summary.answered = true;
    const describe = (block: unknown): string => {
      if (eventValue(block, 'type') === 'toolCall')
        return formatToolCallLine(eventValue(block, 'name'), eventValue(block, 'arguments'));
      return eventValue(block, 'type') === 'text' ? `${eventText(block, 'text')}\n` : '';
    };
    return eventList(event, 'message.content').map(describe).join('');
  },
};
