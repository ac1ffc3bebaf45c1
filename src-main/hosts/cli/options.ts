// The arguments and options that several commands share, and the router's names for them.
import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { CutpointError } from '../../model/errors';

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

/** An unset shell variable gives an empty path, which would otherwise mean the current folder. */
export function filled(text: string): string {
  if (text === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, filled(text)];

/** Adds a command whose help ends with an example. */
export function define(parent: Command, name: string, description: string, example: string): Command {
  return parent.command(name).description(description).addHelpText('after', `\nExample:\n  cutpoint ${example}`);
}

export interface SessionOptions {
  session?: string;
  project?: string;
}

export function takesSession(command: Command): Command {
  return command
    .argument('<session>', "a library id, or a log's path", filled)
    .option('--session <id>', "the agent's id for the session, where a database holds several", filled);
}

export const takesProject = (command: Command): Command =>
  command.option('--project <dir>', 'the project folder as it is today (default: the recorded one)', filled);

export function sessionOf(
  session: string,
  options: SessionOptions,
): { session: string; nativeId?: string; project?: string } {
  return { session, nativeId: options.session, project: options.project };
}

export interface CutOptions extends SessionOptions {
  at: number;
  base?: string;
}

export function takesCut(command: Command): Command {
  return takesProject(takesSession(command)).requiredOption('--at <n>', 'cut just before request n', wholeNumber);
}

export function takesBase(command: Command): Command {
  return command.option(
    '--base <commit>',
    'the commit that was checked out (default: the one that replay finds)',
    filled,
  );
}

export function cutOf(
  session: string,
  options: CutOptions,
): ReturnType<typeof sessionOf> & { at: number; base?: string } {
  return { ...sessionOf(session, options), at: options.at, base: options.base };
}

export interface SandboxOptions {
  sandbox: boolean;
  allow?: string[];
  env?: string[];
}

function variableName(text: string, earlier?: string[]): string[] {
  if (/^[a-z_]\w*$/i.test(text)) return repeated(text, earlier);
  throw new InvalidArgumentError("It must be a variable's name alone. The value comes from the environment.");
}

export function takesSandbox(command: Command): Command {
  return command
    .option('--allow <dir>', 'let sandboxed commands read this folder (repeatable)', repeated)
    .option('--env <name>', 'give sandboxed commands this environment variable (repeatable)', variableName)
    .option('--no-sandbox', 'run commands with no sandbox, and so with all your rights');
}

export function sandboxOf(options: SandboxOptions): { noSandbox: boolean; allow?: string[]; variables?: string[] } {
  return { noSandbox: !options.sandbox, allow: options.allow, variables: options.env };
}

export interface AllowOptions {
  allowSecret?: string[];
}

export const takesAllowance = (command: Command): Command =>
  command.option(
    '--allow-secret <name>',
    'let this secret leave, by the name that a refusal gives (repeatable)',
    repeated,
  );

export interface RepairOptions extends SandboxOptions {
  rerun?: boolean;
  supply?: { path: string; file: string }[];
  drop?: string[];
}

function supplied(text: string, earlier: RepairOptions['supply'] = []): RepairOptions['supply'] {
  // Result folders are often named like `lr=0.1`, so with several signs the file's existence decides.
  const splits = [...text.matchAll(/(?<=.)=(?=.)/g)].map(({ index }) => ({
    path: text.slice(0, index),
    file: text.slice(index + 1),
  }));
  const split = splits.find(({ file }) => existsSync(file)) ?? splits[0];
  if (!split)
    throw new InvalidArgumentError('It must be PATH=FILE: a path in the workspace, and the file to put there.');
  return [...earlier, split];
}

export function takesRepairs(command: Command): Command {
  return takesSandbox(
    takesBase(command)
      .option('--supply <path=file>', "use this file's bytes for that path of the workspace (repeatable)", supplied)
      .option('--drop <path>', 'leave this file out (repeatable)', repeated)
      .option('--rerun', 'run the logged commands whose effects replay cannot read, in the sandbox'),
  );
}

/** A path as the workspace lists it. */
export const inWorkspace = (path: string): string => filled(path.replace(/^(\.\/)+/, ''));

type FileOrder = { path: string; choose: { choice: 'drop' } | { choice: 'file'; file: string } };

export function repairsOf(
  options: RepairOptions,
): ReturnType<typeof sandboxOf> & { rerun?: boolean; decide: FileOrder[] } {
  const decide = [
    ...(options.drop ?? []).map((path): FileOrder => ({ path, choose: { choice: 'drop' } })),
    ...(options.supply ?? []).map(({ path, file }): FileOrder => ({ path, choose: { choice: 'file', file } })),
  ].map((order) => ({ ...order, path: inWorkspace(order.path) }));
  const twice = decide.find(({ path }, index) => decide.findIndex((other) => other.path === path) < index);
  if (twice) throw new CutpointError('bad-input', `${twice.path} is supplied or dropped more than once.`);
  return { ...sandboxOf(options), rerun: options.rerun, decide };
}

/** `t-1a2b@3` is version 3 of a task. */
export function versioned(name: string): { id: string; version?: number } {
  const [, id, version] = /^(t-[\da-f]+)@(\d+)$/.exec(name) ?? [];
  return id && !existsSync(name) ? { id, version: Number(version) } : { id: name };
}

export interface DeliveryOptions {
  message?: string;
  log?: string;
}

export function takesDelivery(command: Command): Command {
  return command
    .option('--message <file>', "the agent's closing message (default: the last one in --log)", filled)
    .option('--log <file>', "the agent's log, for checks on the commands that it ran", filled);
}
