// The options that say what an agent, or all of a suite's commands, may reach.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Access, PRESETS, type Preset, type Setup } from '../../model/suite';
import { filled, repeated, wholeNumber } from './options';

export interface AgentOptions {
  command?: string;
  agent?: Preset;
  model?: string;
  baseUrl?: string;
  env?: string[];
  host?: string[];
  port?: number[];
  minutes?: number;
  memory?: number;
  disk?: number;
  web?: boolean;
}

function positiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

export function takesAgent(command: Command): Command {
  return command
    .option('--command <cmd>', 'the agent, for `sh -c`; with --agent, the program to start and its options', filled)
    .addOption(new Option('--agent <preset>', 'a preset').choices(PRESETS))
    .option('--model <name>', "the preset's model; a command gets it in $CUTPOINT_MODEL", filled)
    .option('--base-url <url>', "where the model is served, if not at its maker's", filled)
    .option('--env <name>', 'give the agent this environment variable (repeatable)', repeated)
    .option('--host <host>', 'let the agent reach this host (repeatable)', repeated)
    .option('--port <n>', 'let the agent reach this loopback port (repeatable)', (text, earlier: number[] = []) => [
      ...earlier,
      wholeNumber(text),
    ])
    .option('--minutes <n>', "its time limit (default: the task's, else 30)", positiveNumber)
    .option('--memory <gb>', "its memory limit (default: half of the machine's)", positiveNumber)
    .option('--disk <gb>', 'how much it may write (default: 20, at most half of the free space)', positiveNumber)
    .option('--web', 'let a preset search and fetch the web');
}

/** Only the fields that were given. */
export function agentOf(options: AgentOptions): Partial<Setup> {
  const { command, agent, model, baseUrl, env, host, port, minutes, memory, disk, web } = options;
  const fields = {
    command,
    agent,
    model,
    baseUrl,
    variables: env,
    hosts: host,
    ports: port,
    minutes,
    memory,
    disk,
    web,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

export interface AccessOptions {
  allow?: string[];
  taskEnv?: string[];
  gpus?: boolean;
}

export function takesAccess(command: Command): Command {
  return command
    .option('--allow <dir>', 'let set-up commands, agents and checks read this folder (repeatable)', repeated)
    .option('--task-env <name>', 'give them all this environment variable (repeatable)', repeated)
    .option('--gpus', 'let them all use the GPUs');
}

export const takesLeaks = (command: Command): Command =>
  command.option('--allow-leaks', 'go on even if a task has a leak; every report then says so');

export function accessOf({ allow = [], taskEnv = [], gpus = false }: AccessOptions): Access {
  return { allow, variables: taskEnv, gpus };
}
