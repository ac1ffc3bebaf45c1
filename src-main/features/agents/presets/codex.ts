import os from 'node:os';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { parseFields } from '../../sessions/files/json';
import {
  addEventUsage,
  type AgentPreset,
  eventSum,
  eventText,
  eventValue,
  findKeyVariable,
  findProviderAccess,
  formatToolCallLine,
  optionalFlag,
} from './preset';

const DISABLED = ['apps', 'plugins', 'remote_plugin', 'daemon_auto_start', 'daemon_updates', 'api_key_model_discovery'];

export const codex: AgentPreset = {
  title: 'Codex',
  program: 'codex',
  package: '@openai/codex',
  keys: () => ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  hosts: () => findProviderAccess({ model: 'openai' }).hosts,
  login: {
    findFile: () => path.join(process.env.CODEX_HOME || path.join(os.homedir(), '.codex'), 'auth.json'),
    copy: '.codex/auth.json',
    readExpiry(login) {
      const claims = eventText(login, 'tokens.access_token')?.split('.')[1] ?? '';
      return 1000 * eventSum(parseFields(Buffer.from(claims, 'base64url').toString()), 'exp');
    },
  },

  launch(setup, tools) {
    // Its built-in provider does not read OPENAI_API_KEY, so that key needs a provider of its own too.
    const plainKey = !process.env.CODEX_API_KEY && process.env.OPENAI_API_KEY;
    const [url, key] = setup.baseUrl
      ? [setup.baseUrl, findKeyVariable(setup)]
      : [plainKey && 'https://api.openai.com/v1', 'OPENAI_API_KEY'];
    const settings = {
      check_for_update_on_startup: false,
      // A login shell would reset PATH, and lose the task's environment.
      allow_login_shell: false,
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: Object.fromEntries(DISABLED.map((name) => [name, false])),
      ...(tools && { mcp_servers: { [tools.name]: { url: tools.url, http_headers: tools.headers } } }),
      ...(url && {
        model_provider: 'setup',
        model_providers: { setup: { name: 'setup', base_url: url, wire_api: 'responses', env_key: key } },
      }),
    };
    return {
      arguments: [
        ...['exec', '--json', '--skip-git-repo-check', '--dangerously-bypass-approvals-and-sandbox'],
        // On the command line it overrides the project's own settings.
        ...['--config', `web_search="${setup.web ? 'live' : 'disabled'}"`],
        ...optionalFlag('--model', setup.model),
        '-',
      ],
      env: {},
      files: { '.codex/config.toml': stringify(settings) },
    };
  },

  readEvent(event, summary) {
    if (event.type === 'turn.failed') summary.error = eventText(event, 'error.message') ?? 'Its turn failed.';
    if (event.type === 'turn.completed') {
      addEventUsage(summary, {
        input: eventSum(event, 'usage.input_tokens'),
        output: eventSum(event, 'usage.output_tokens'),
        cached: eventSum(event, 'usage.cached_input_tokens'),
      });
    }
    if (event.type === 'error') return `${eventText(event, 'message')}\n`;
    const kind = eventText(event, 'item.type');
    if (kind === undefined) return undefined;
    summary.answered ||= kind !== 'error';
    if (event.type !== (kind === 'command_execution' ? 'item.started' : 'item.completed')) return undefined;
    const text = eventText(event, 'item.text') ?? eventText(event, 'item.message');
    return text === undefined
      ? formatToolCallLine(kind, eventValue(event, 'item.command') ?? eventValue(event, 'item.changes'))
      : `${text}\n`;
  },
};
