// Registers commands with Commander, and runs one: loads the engine, and turns the outcome into output and a status.
import { type Command, Option } from 'commander';
import type { Client } from '../app/router';
import { badInput, CutpointError, errorMessage } from '../lib/errors';
import type { Progress } from '../lib/progress';
import { type ActionContext, type CommandList, type CommandOutput, type CommandSpec, EXIT } from './command';
import { createProgressLine, print, printJson, printStderr } from './terminal';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export type EngineLoader = (library?: string) => Promise<{
  engine: ActionContext['engine'];
  connect: (report: Progress['report'], signal: AbortSignal) => Client;
}>;

/** An error that has left the router, with a message that is ready to show. */
function isRpcError(error: unknown): error is Error & { code: string } {
  return error instanceof Error && 'defined' in error && 'code' in error;
}

/** Prints the error, and returns the exit status for it. */
export function reportFailure(error: unknown): number {
  const known = error instanceof CutpointError || isRpcError(error) ? error : undefined;
  if (known && known.code !== 'internal') {
    printStderr(known.code === 'cancelled' ? 'Cancelled.' : `error: ${known.message}`);
    return known.code === 'cancelled' ? EXIT.cancelled : EXIT.badInput;
  }
  const cause = known ? known.cause : error;
  if (cause instanceof Error && cause.stack) printStderr(cause.stack);
  printStderr(`error: ${known ? known.message : `A fault in Cutpoint: ${errorMessage(error)}`}`);
  return EXIT.internal;
}

async function runAction(parsed: Command, action: Required<CommandSpec>['action'], load: EngineLoader): Promise<void> {
  const { library, json = false } = parsed.optsWithGlobals<{ library?: string; json?: boolean }>();
  if (library === '') throw badInput('--library needs a folder, but is empty.');
  const input = action.input.read(parsed);
  const { engine, connect } = await load(library);
  const progress = createProgressLine();
  const stopping = new AbortController();
  const { signal } = stopping;

  // Only the first signal is caught, so a second one ends the process at once.
  const release = (): void => STOP_SIGNALS.forEach((name) => process.off(name, stop));
  const stop = (): void => {
    release();
    stopping.abort(new CutpointError('cancelled', 'Cancelled.'));
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);

  const printOutput = (output: CommandOutput): void => {
    const { warnings = [], notes = [], ifEmpty, status = EXIT.done } = output;
    progress.clear();
    if (json) printJson(output.json);
    else print(output.lines.join('\n'));
    for (const warning of new Set(warnings)) printStderr(`warning: ${warning}`);
    if (ifEmpty && output.lines.length === 0) printStderr(`note: ${ifEmpty}`);
    for (const note of notes) printStderr(`note: ${note}`);
    process.exitCode = status;
  };
  try {
    const api = connect(progress.report, signal);
    const output = await action.run({ api, engine, signal, json, printOutput }, input as never);
    if (output) printOutput(output);
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    progress.clear();
    await engine.close();
    release();
  }
}

const fullName = (command: Command): string =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

function addCommand(parent: Command, spec: CommandSpec, load: EngineLoader): void {
  const { description, summary = '', example, action, subcommands = [] } = spec;
  const command = parent.command(example.replace(/ .*/s, '')).description(description).summary(summary);
  command.addHelpText('after', `\nExample:\n  ${fullName(parent)} ${example}`);
  for (const part of action?.input.parts ?? []) {
    if (part instanceof Option) command.addOption(part);
    else command.addArgument(part);
  }
  if (action) command.action(() => runAction(command, action, load));
  if (Array.isArray(subcommands)) return addCommands(command, subcommands, load);

  const hint = `\n\`${fullName(command)} --help\` lists its commands.`;
  command.addHelpText('after', () => (command.commands.length > 0 ? '' : hint));
  parent.hook('preSubcommand', async (_, named) => {
    if (named === command) addCommands(command, await subcommands(), load);
  });
}

export function addCommands(parent: Command, list: CommandList, load: EngineLoader): void {
  for (const entry of list) {
    if (typeof entry === 'string') parent.commandsGroup(entry);
    else addCommand(parent, entry, load);
  }
}
