// How a feature declares a command. Most commands are one route: each field of its input is mapped to an argument or
// an option, and a printer gets its reply.
//
//   command('seal t-1a2b3c4d5e', 'Make the draft a version')
//     .calls('tasks.seal', { id: argument('<id>', 'a library id') })
//     .prints(({ version }, { id }) => `${id} is at version ${version}.`);
//
// The others have a body: `.takes(params).runs(routes, body)`. The router is known here only as a type, so the help
// and errors of usage do not wait for it to load.
import type { InferRouterInitialContext } from '@orpc/server';
import type { Client, Router } from '../app/router';
import { combine, type Param, type ParamMap, type ParamValues } from './params';
import { table } from './terminal';

export const EXIT = { done: 0, failed: 1, badInput: 2, ungraded: 3, internal: 70, cancelled: 130 } as const;

/** The exit status of a command that grades. */
export function gradingStatus(failed: number, ungraded: number): number {
  if (failed > 0) return EXIT.failed;
  return ungraded > 0 ? EXIT.ungraded : EXIT.done;
}

export type RouteName = { [Group in keyof Client]: `${Group}.${keyof Client[Group] & string}` }[keyof Client];

type Procedure<R> = R extends `${infer Group extends keyof Client}.${infer Name}`
  ? Client[Group][Name & keyof Client[Group]]
  : never;
export type RouteInput<R extends RouteName> =
  Procedure<R> extends (...args: infer Args) => unknown ? NonNullable<Args[0]> : never;
export type RouteReply<R extends RouteName> =
  Procedure<R> extends (...args: never) => infer Reply ? Awaited<Reply> : never;

/** The part of the client that has these routes, so that a body cannot call a route which it has not declared. */
export type RouteClient<R extends RouteName> = { [Group in keyof Client]: Pick<Client[Group], NamesIn<Group, R>> };

type NamesIn<Group extends keyof Client, R> = keyof Client[Group] & (R extends `${Group}.${infer Name}` ? Name : never);

/** A param of the right type for each required field of the input. */
type ParamsFor<Input> = ParamMap & { [Field in keyof Input]: Param<Input[Field]> };
type ElementOf<List> = List extends (infer Element)[] ? Element : never;
type NoUnknownFields<P, Input> = Record<Exclude<keyof P, keyof Input>, never>;

export interface ActionContext<R extends RouteName = never> {
  api: RouteClient<R>;
  engine: InferRouterInitialContext<Router>['engine'];
  /** Aborts on Ctrl-C. Calls of `api` carry it already. */
  signal: AbortSignal;
  /** Whether --json was given. */
  json: boolean;
  /** For a command that keeps running after it has printed. Others return their output. */
  printOutput: (output: CommandOutput) => void;
}

export interface CommandOutput {
  json: unknown;
  /** Printed in place of `json`, unless --json was given. */
  lines: string[];
  /** Warnings and notes go to standard error, with or without --json. */
  warnings?: string[];
  notes?: string[];
  /** A note for when there are no lines. */
  ifEmpty?: string;
  status?: number;
}

/** What a printer returns: its lines, or an output whose `json` is by default the route's reply. */
export type Printed = string | string[] | (Omit<CommandOutput, 'json'> & { json?: unknown });

type Body<R extends RouteName, Input> = (
  context: ActionContext<R>,
  input: Input,
) => CommandOutput | Promise<CommandOutput | void>;

/** A string is the heading, in the help, of the commands after it. */
export type CommandList = (CommandSpec | string)[];

interface CommandHelp {
  example: string;
  description: string;
  /** Stands for a long description in the parent's list of commands. */
  summary?: string;
}

export interface CommandSpec extends CommandHelp {
  action?: { routes: readonly RouteName[]; input: Param<unknown>; run: Body<RouteName, never> };
  /** A function loads them only when the command is named. */
  subcommands?: CommandList | (() => Promise<CommandList>);
}

class CommandBuilder<P extends ParamMap> {
  constructor(
    private readonly help: CommandHelp,
    private readonly params: P,
  ) {}

  /** Makes this the command of one route. `fields` maps the route's input to arguments and options. */
  calls<R extends RouteName, Fields extends ParamsFor<RouteInput<R>>>(
    route: R,
    fields: Fields & NoUnknownFields<Fields, RouteInput<R>>,
  ): RouteCommandBuilder<R, ParamValues<Fields>> {
    return new RouteCommandBuilder(this.help, route, fields, {});
  }

  takes<Taken extends ParamMap>(params: Taken): CommandBuilder<Taken> {
    return new CommandBuilder(this.help, params);
  }

  runs<R extends RouteName = never>(routes: readonly R[], run: Body<NoInfer<R>, ParamValues<P>>): CommandSpec {
    return { ...this.help, action: { routes, input: combine(this.params), run } };
  }

  groups(subcommands: CommandSpec['subcommands']): CommandSpec {
    return { ...this.help, subcommands };
  }
}

class RouteCommandBuilder<R extends RouteName, Input> {
  constructor(
    private readonly help: CommandHelp,
    private readonly route: R,
    private readonly fields: ParamMap,
    private readonly printerParams: ParamMap,
  ) {}

  /** Adds params that only the printer gets. */
  with<P extends ParamMap>(params: P): RouteCommandBuilder<R, Input & ParamValues<P>> {
    return new RouteCommandBuilder(this.help, this.route, this.fields, { ...this.printerParams, ...params });
  }

  prints(printer: (reply: RouteReply<R>, input: Input) => Printed): CommandSpec {
    const params = { input: combine(this.fields), extra: combine(this.printerParams) };
    return new CommandBuilder(this.help, params).runs([this.route], async ({ api }, { input, extra }) => {
      const reply = await callRoute(api, this.route, input);
      const printed = printer(reply as RouteReply<R>, { ...input, ...extra } as Input);
      const isText = typeof printed === 'string' || Array.isArray(printed);
      return { json: reply, ...(isText ? { lines: [printed].flat() } : printed) };
    });
  }

  /** For a route that replies with a list: prints one row of a table for each element. */
  printsTable(ifEmpty: string, toRow: (element: ElementOf<RouteReply<R>>) => (string | number)[]): CommandSpec {
    return this.prints((list) => ({ lines: table((list as never[]).map(toRow)), ifEmpty }));
  }
}

export function callRoute(api: object, route: RouteName, input: unknown): Promise<unknown> {
  const procedure = route.split('.').reduce((node, key) => Reflect.get(node, key) as object, api);
  return (procedure as (input: unknown) => Promise<unknown>)(input);
}

/** `example` is shown in the help. Its first word is the command's name. */
export function command(example: string, description: string, summary?: string): CommandBuilder<Record<never, never>> {
  return new CommandBuilder({ example, description, summary }, {});
}
