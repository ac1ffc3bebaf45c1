import os from 'node:os';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { parsedFields } from '../../sessions/json';
import {
  addUsage,
  type AgentPreset,
  at,
  describeCall,
  keyVariable,
  numberAt,
  option,
  providerOf,
  textAt,
} from './preset';

const DISABLED = ['apps', 'plugins', 'remote_plugin', 'daemon_auto_start', 'daemon_updates', 'api_key_model_discovery'];

export const codex: AgentPreset = {
  title: 'Codex',
  program: 'codex',
  package: '@openai/codex',
  keys: () => ['CODEX_API_KEY', 'OPENAI_API_KEY'],
  hosts: () => providerOf({ model: 'openai' }).hosts,
  login: () => ({
    from: path.join(process.env.CODEX_HOME || path.join(os.homedir(), '.codex'), 'auth.json'),
    to: '.codex/auth.json',
  }),
  loginExpiry(login) {
    const claims = textAt(login, 'tokens.access_token')?.split('.')[1] ?? '';
    return 1000 * numberAt(parsedFields(Buffer.from(claims, 'base64url').toString()), 'exp');
  },

  launch(setup, tools) {
    // Its built-in provider does not read OPENAI_API_KEY, so that key needs a provider of its own too.
    const plainKey = !process.env.CODEX_API_KEY && process.env.OPENAI_API_KEY;
    const [url, key] = setup.baseUrl
      ? [setup.baseUrl, keyVariable(setup)]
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
        ...option('--model', setup.model),
        '-',
      ],
      env: {},
      files: { '.codex/config.toml': stringify(settings) },
    };
  },

  hear(event, summary) {
    if (event.type === 'turn.failed') summary.fault = textAt(event, 'error.message') ?? 'Its turn failed.';
    if (event.type === 'turn.completed') {
      addUsage(summary, {
        input: numberAt(event, 'usage.input_tokens'),
        output: numberAt(event, 'usage.output_tokens'),
        cached: numberAt(event, 'usage.cached_input_tokens'),
      });
    }
    if (event.type === 'error') return `${textAt(event, 'message')}\n`;
    const kind = textAt(event, 'item.type');
    if (kind === undefined) return undefined;
    summary.answered ||= kind !== 'error';
    if (event.type !== (kind === 'command_execution' ? 'item.started' : 'item.completed')) return undefined;
    const text = textAt(event, 'item.text') ?? textAt(event, 'item.message');
    return text === undefined
      ? describeCall(kind, at(event, 'item.command') ?? at(event, 'item.changes'))
      : `${text}\n`;
  },
};
