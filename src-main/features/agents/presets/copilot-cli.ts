import { badInput } from '../../../lib/errors';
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

const LOGIN_HOST = 'api.github.com';
const NO_WEB = ['--disable-builtin-mcps', '--excluded-tools=web_fetch,web_search,semantic_code_search'];
/** If PATH lacks one of these, Copilot puts it in front, ahead of the task's own programs. */
const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const USAGE_FILE = '"$TMPDIR/usage.json"';

/** Its events have no token counts, so the file that has them is printed as one more event. */
const wrapCommand = (command: string): string =>
  `PATH="$PATH:${SYSTEM_PATH}"; ${command} --usage-output-file ${USAGE_FILE}; status=$?; ` +
  `test -f ${USAGE_FILE} && tr -d '\\n' < ${USAGE_FILE}; exit $status`;

export const copilotCli: AgentPreset = {
  title: 'Copilot CLI',
  program: 'copilot',
  package: '@github/copilot',
  // It also reads GH_TOKEN and GITHUB_TOKEN, but those are rarely meant for an agent, and may allow a push.
  keys: () => findProviderAccess({ model: 'github-copilot' }).keys,
  hosts: ({ web }) => [...findProviderAccess({ model: 'github-copilot' }).hosts, ...(web ? [LOGIN_HOST] : [])],

  launch(setup, tools) {
    const { name, model, baseUrl, web, hosts } = setup;
    if (baseUrl && !model) throw badInput(`${name} has a --base-url, and so needs a --model too.`);
    if (!baseUrl && !web && !hosts.includes(LOGIN_HOST)) {
      throw badInput(
        `${name} would log in at ${LOGIN_HOST}, where an agent can also read a public project's later commits. ` +
          `Accept that with --host ${LOGIN_HOST}, or give it a --base-url.`,
      );
    }
    const key = findKeyVariable(setup);
    const server = tools && { [tools.name]: { type: 'http', url: tools.url, headers: tools.headers, tools: ['*'] } };
    return {
      arguments: [
        ...['--allow-all', '--no-ask-user', '--no-auto-update', '--no-remote-export', '--disable-client-telemetry'],
        ...['--output-format', 'json', ...optionalFlag('--model', model), ...(web ? [] : NO_WEB)],
      ],
      wrapCommand,
      env: {
        // Only this exact value also trusts the project's own settings, as the other agents do.
        COPILOT_ALLOW_ALL: 'true',
        ...(baseUrl && { COPILOT_PROVIDER_BASE_URL: baseUrl, COPILOT_OFFLINE: String(!web) }),
        ...(baseUrl && key && { COPILOT_PROVIDER_API_KEY_COMMAND: `printenv ${key}` }),
      },
      files: server && { '.copilot/mcp-config.json': JSON.stringify({ mcpServers: server }) },
    };
  },

  readEvent(event, summary) {
    for (const model of Object.values(event.modelMetrics ?? {})) {
      addEventUsage(summary, {
        input: eventSum(model, 'usage.inputTokens'),
        output: eventSum(model, 'usage.outputTokens'),
        cached: eventSum(model, 'usage.cacheReadTokens'),
      });
    }
    if (event.type === 'session.error') {
      summary.error = eventText(event, 'data.message') ?? 'It ended with an error.';
      return `${summary.error}\n`;
    }
    if (event.type === 'tool.execution_start')
      return formatToolCallLine(eventValue(event, 'data.toolName'), eventValue(event, 'data.arguments'));
    if (event.type !== 'assistant.message') return undefined;
    summary.answered = true;
    summary.error = undefined;
    const text = eventText(event, 'data.content');
    return text ? `${text}\n` : undefined;
  },
};
