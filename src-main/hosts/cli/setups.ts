import { type Command, Option } from 'commander';
import type { Client } from '../../api';
import { CutpointError } from '../../model/errors';
import type { Setup } from '../../model/suite';
import { oneLine } from '../../model/words';
import { type AgentOptions, agentOf, takesAgent } from './access';
import { define, filled, repeated } from './options';
import { type Answer, perform } from './perform';
import { table } from './terminal';
import { removalAnswer, type RemoveOptions, takesForever } from './upkeep/removing';

/** The options that `edit` can unset, and their fields. */
const FIELDS = {
  command: 'command',
  model: 'model',
  'base-url': 'baseUrl',
  env: 'variables',
  host: 'hosts',
  port: 'ports',
  allow: 'allow',
  gpus: 'gpus',
  minutes: 'minutes',
  memory: 'memory',
  disk: 'disk',
  web: 'web',
} as const;

const CONTROL_NOTES: Partial<Record<Setup['agent'], string>> = {
  nothing: 'A control that changes nothing',
  reference: "A control that hands in the task's reference",
};

interface SetupOptions extends AgentOptions {
  allow?: string[];
  gpus?: boolean;
  unset?: (keyof typeof FIELDS)[];
}

function takesSetup(command: Command): Command {
  return takesAgent(command)
    .option('--allow <dir>', 'let the agent read this folder (repeatable)', repeated)
    .option('--gpus', 'let the agent use the GPUs');
}

function fieldsOf(options: SetupOptions): Partial<Setup> {
  const { allow, gpus } = options;
  return { ...agentOf(options), ...(allow && { allow }), ...(gpus && { gpus }) };
}

function setupAnswer(setup: Awaited<ReturnType<Client['setups']['get']>>): Answer {
  const { name, agent, model, minutes, memory, disk, web, gpus, opens, problem } = setup;
  const rows = Object.entries({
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
  }).flatMap(([field, value]) => (value ? [[field, value]] : []));
  return { json: setup, lines: table(rows), warnings: problem === undefined ? [] : [problem] };
}

export function addSetupCommands(program: Command): void {
  const example = 'setup add sonnet --agent claude-code --model sonnet';
  const group = define(program, 'setup', 'Define the agents to run, with their models and settings', example);
  const onSetup = (name: string, description: string, more = ''): Command =>
    define(group, name, description, `setup ${name} sonnet${more}`).argument('<name>', "the setup's name", filled);

  define(group, 'list', 'List the setups and the controls', 'setup list').action(
    perform(async ({ api }) => {
      const setups = await api.setups.list();
      const rows = setups.map(({ name, agent, model, command }) => [
        name,
        agent,
        CONTROL_NOTES[agent] ?? oneLine(model ?? command ?? ''),
      ]);
      return { json: setups, lines: table(rows), warnings: setups.flatMap(({ problem }) => problem ?? []) };
    }),
  );

  takesSetup(onSetup('add', 'Save a preset or a command under a name', ' --agent claude-code --model sonnet')).action(
    perform(async ({ api }, name: string, options: SetupOptions) =>
      setupAnswer(await api.setups.save({ setup: { agent: 'command', ...fieldsOf(options), name } })),
    ),
  );

  takesSetup(onSetup('edit', 'Change it. A list that is given replaces the old one', ' --minutes 45'))
    .addOption(new Option('--unset <option...>', 'put these back to their defaults').choices(Object.keys(FIELDS)))
    .action(
      perform(async ({ api }, name: string, options: SetupOptions) => {
        const { opens, problem, ...old } = await api.setups.get({ name });
        const unset = Object.fromEntries((options.unset ?? []).map((option) => [FIELDS[option], undefined]));
        const changes = { ...unset, ...fieldsOf(options) };
        if (Object.keys(changes).length === 0) throw new CutpointError('bad-input', 'Say what to change.');
        return setupAnswer(await api.setups.save({ setup: { ...old, ...changes }, replace: true }));
      }),
    );

  onSetup('show', 'Print its command, and all that its sandbox lets in').action(
    perform(async ({ api }, name: string) => setupAnswer(await api.setups.get({ name }))),
  );

  takesForever(onSetup('remove', 'Move it to the trash. Its rollouts stay')).action(
    perform(async ({ api }, name: string, { forever }: RemoveOptions) => {
      const removal = await api.setups.remove({ name, forever });
      return { ...removalAnswer(removal), json: { name, ...removal } };
    }),
  );
}
