// The options that describe an agent, and the commands that save them as a setup.
import { command, type CommandOutput, type RouteReply } from '../../cli/command';
import { FOREVER, removalOutput } from '../../cli/common';
import { argument, combine, option, type ParamValues, positiveNumber, repeatable, wholeNumber } from '../../cli/params';
import { factTable, table } from '../../cli/terminal';
import { badInput } from '../../lib/errors';
import { oneLine } from '../../lib/words';
import { PRESETS, type Setup } from './shared/setup';

export const AGENT_PARAMS = {
  command: option('--command <cmd>', 'the agent, for `sh -c`; with --agent, the program to start and its options'),
  agent: option('--agent <preset>', 'a preset', PRESETS),
  model: option('--model <name>', "the preset's model; a command gets it in $CUTPOINT_MODEL"),
  baseUrl: option('--base-url <url>', "where the model is served, if not at its maker's"),
  variables: repeatable('--env <name>', 'give the agent this environment variable (repeatable)'),
  hosts: repeatable('--host <host>', 'let the agent reach this host (repeatable)'),
  ports: repeatable('--port <n>', 'let the agent reach this loopback port (repeatable)', wholeNumber),
  minutes: option('--minutes <n>', "its time limit (default: the task's, else 30)", positiveNumber),
  memory: option('--memory <gb>', "its memory limit (default: half of the machine's)", positiveNumber),
  disk: option('--disk <gb>', 'how much it may write (default: 20, at most half of the free space)', positiveNumber),
  web: option('--web', 'let a preset search and fetch the web'),
};
export type AgentFlags = ParamValues<typeof AGENT_PARAMS>;
type InlineSetup = Partial<Setup> & Pick<Setup, 'agent' | 'name'>;

export const AGENT_FOLDERS = repeatable('--allow <dir>', 'let the agent read this folder (repeatable)');
export const AGENT_NAME = option('--name <name>', 'what reports call the --command or --agent');

/** The unsaved setup that --command or --agent describes, if either was given. */
export function toInlineSetup(flags: AgentFlags, name?: string): InlineSetup | undefined {
  const title = flags.agent ?? flags.command;
  if (title === undefined) return undefined;
  const defaultName = oneLine([title, flags.model].join(' ').replace(/\p{Cc}/gu, ' '), 60);
  return { agent: 'command', ...flags, name: name ?? defaultName };
}

const NAME = argument('<name>', "the setup's name");
const SETUP_PARAMS = { ...AGENT_PARAMS, allow: AGENT_FOLDERS, gpus: option('--gpus', 'let the agent use the GPUs') };

const UNSETTABLE = 'command model base-url env host port allow gpus minutes memory disk web'.split(' ');
/** The options whose field in a setup has another name. */
const FIELD_NAMES: Record<string, string> = { 'base-url': 'baseUrl', env: 'variables', host: 'hosts', port: 'ports' };

const CONTROL_NOTES: Partial<Record<Setup['agent'], string>> = {
  nothing: 'A control that changes nothing',
  reference: "A control that hands in the task's reference",
};

function setupOutput(setup: RouteReply<'setups.get'>): CommandOutput {
  const { name, agent, model, minutes, memory, disk, web, gpus, opens, problem } = setup;
  const lines = factTable({
    Name: name,
    Agent: CONTROL_NOTES[agent] ?? agent,
    Model: model,
    Command: opens?.command ?? setup.command,
    Minutes: minutes,
    Memory: memory && `${memory} GB`,
    Disk: disk && `${disk} GB`,
    Web: web && 'search and fetch',
    Variables: (opens ?? setup).variables.join(', '),
    Login: opens?.login && "a copy of this machine's",
    Hosts: (opens ?? setup).hosts.join(', '),
    Ports: (opens ?? setup).ports.join(', '),
    Reads: (opens?.folders ?? setup.allow).join(', '),
    GPUs: gpus && 'yes',
  });
  return { json: setup, lines, warnings: problem === undefined ? [] : [problem] };
}

export const setupCommand = command(
  'setup add sonnet --agent claude-code --model sonnet',
  'Define the agents to run, with their models and settings',
).groups([
  command('list', 'List the setups and the controls')
    .calls('setups.list', {})
    .prints((setups) => ({
      lines: table(setups.map((s) => [s.name, s.agent, CONTROL_NOTES[s.agent] ?? oneLine(s.model ?? s.command ?? '')])),
      warnings: setups.flatMap(({ problem }) => problem ?? []),
    })),

  command('presets', 'List the agents that --agent knows, and whether each is installed')
    .calls('setups.presets', {})
    .prints((presets) =>
      table(presets.map((p) => [p.agent, p.title, p.installed ? 'installed' : `not installed: ${p.install}`])),
    ),

  command('add sonnet --agent claude-code --model sonnet', 'Save a preset or a command under a name')
    .calls('setups.save', {
      setup: combine({ name: NAME, ...SETUP_PARAMS }).map((given) => ({ agent: 'command' as const, ...given })),
    })
    .prints(setupOutput),

  command('edit sonnet --minutes 45', 'Change it. A list that is given replaces the old one')
    .takes({
      name: NAME,
      ...SETUP_PARAMS,
      unset: option('--unset <option...>', 'put these back to their defaults', UNSETTABLE),
    })
    .runs(['setups.get', 'setups.save'], async ({ api }, { name, unset = [], ...given }) => {
      const { opens, problem, ...old } = await api.setups.get({ name });
      const changes = { ...Object.fromEntries(unset.map((flag) => [FIELD_NAMES[flag] ?? flag, undefined])), ...given };
      if (Object.keys(changes).length === 0) throw badInput('Say what to change.');
      return setupOutput(await api.setups.save({ setup: { ...old, ...changes }, replace: true }));
    }),

  command('show sonnet', 'Print its command, and all that its sandbox lets in')
    .calls('setups.get', { name: NAME })
    .prints(setupOutput),

  command('remove sonnet', 'Move it to the trash. Its rollouts stay')
    .calls('setups.remove', { name: NAME, forever: FOREVER })
    .prints((removal, { name }) => ({ ...removalOutput(removal), json: { name, ...removal } })),
]);
