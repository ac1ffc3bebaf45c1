// Typed arguments and options. A `Param` declares itself to Commander, and reads its value back after parsing.
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';

export type ParamMap = Record<string, Param<unknown>>;

type ParamValue<P> = P extends Param<infer T> ? T : never;
type OptionalKeys<P> = { [K in keyof P]: undefined extends ParamValue<P[K]> ? K : never }[keyof P];

/** What a map of params reads as. A param that was not given has no key. */
export type ParamValues<P> = { [K in Exclude<keyof P, OptionalKeys<P>>]: ParamValue<P[K]> } & {
  [K in OptionalKeys<P>]?: ParamValue<P[K]>;
};

/** A function that converts and validates one value, or the list of allowed values. By default `nonEmpty`. */
type Parser<T> = ((text: string) => T) | readonly T[];

type ListIfVariadic<Syntax, T> = Syntax extends `${string}...${string}` ? T[] : T;
type ArgumentValue<Syntax, T> = Syntax extends `<${string}` | `${string}...]`
  ? ListIfVariadic<Syntax, T>
  : T | undefined;
type OptionValue<Syntax, T> = Syntax extends `${string} <${string}` ? ListIfVariadic<Syntax, T> : boolean;

export class Param<T> {
  constructor(
    readonly parts: (Argument | Option)[],
    readonly read: (command: Command) => T,
  ) {}

  map<U>(convert: (value: T) => U): Param<U> {
    return new Param(this.parts, (command) => convert(this.read(command)));
  }

  /** Spreads a param whose value is an object over several fields of an input. */
  fields<K extends keyof T>(...keys: K[]): { [Key in K]: Param<T[Key]> } {
    return Object.fromEntries(keys.map((key) => [key, this.map((value) => value[key])])) as never;
  }
}

class OptionParam<T> extends Param<T> {
  constructor(private readonly option: Option) {
    super([option], (command) => command.getOptionValue(option.attributeName()) as T);
  }

  required(): Param<NonNullable<T>> {
    return new OptionParam(this.option.makeOptionMandatory());
  }

  default(value: NonNullable<T>): Param<NonNullable<T>> {
    return new OptionParam(this.option.default(value));
  }

  /** `names` are those of other options, in camel case. */
  conflicts(...names: string[]): OptionParam<T> {
    return new OptionParam(this.option.conflicts(names));
  }

  /** Falls back on an environment variable. */
  env(variable: string): OptionParam<T> {
    return new OptionParam(this.option.env(variable));
  }

  /** Adds `--no-NAME`, which reads as false. */
  negatable(help: string): Param<T | false> {
    return new Param([this.option, new Option(`--no-${this.option.name()}`, help)], this.read);
  }
}

function setParser(part: Argument | Option, parse: Parser<unknown> = nonEmpty, isList = part.variadic): void {
  if (typeof parse === 'object') part.choices(parse.map(String));
  // The earlier value is false after `--no-NAME`.
  else if (isList) part.argParser((text, earlier?: unknown[] | false) => [...(earlier || []), parse(text)]);
  else part.argParser((text) => parse(text));
}

/** A positional argument in Commander's syntax: `<required>`, `[optional]` or `<list...>`. */
export function argument<Syntax extends string, const T = string>(
  syntax: Syntax,
  help: string,
  parse?: Parser<T>,
): Param<ArgumentValue<Syntax, NoInfer<T>>> {
  const part = new Argument(syntax, help);
  setParser(part, parse);
  return new Param([part], (command) => command.processedArgs[command.registeredArguments.indexOf(part)] as never);
}

/** An option in Commander's syntax: `--flag`, `--name <value>` or `--name <list...>`. */
export function option<Syntax extends string, const T = string>(
  syntax: Syntax,
  help: string,
  parse?: Parser<T>,
): OptionParam<OptionValue<Syntax, NoInfer<T>> | undefined> {
  const part = new Option(syntax, help);
  if (part.required) setParser(part, parse);
  return new OptionParam(part);
}

/** An option that may be given several times. */
export function repeatable<T = string>(
  syntax: string,
  help: string,
  parse?: (text: string) => T,
): OptionParam<NoInfer<T>[] | undefined> {
  const part = new Option(syntax, help);
  setParser(part, parse, true);
  return new OptionParam(part);
}

/** A `--no-NAME` flag, which reads as true if it was given. */
export const noFlag = (syntax: `--no-${string}`, help: string): Param<boolean> => option(syntax, help).map((on) => !on);

/** A field of an input that the user cannot set. */
export const fixed = <const T>(value: T): Param<T> => new Param([], () => value);

/** Several params as one, whose value is an object. The help lists them in the order of their keys. */
export function combine<P extends ParamMap>(params: P): Param<ParamValues<P>> {
  const entries = Object.entries(params);
  return new Param([...new Set(entries.flatMap(([, param]) => param.parts))], (command) => {
    const values = entries.map(([key, param]) => [key, param.read(command)]);
    return Object.fromEntries(values.filter(([, value]) => value !== undefined)) as ParamValues<P>;
  });
}

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

/** An unset shell variable gives an empty path, which would otherwise mean the current folder. */
export function positiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a number above 0.');
}

export function nonEmpty(text: string): string {
  if (text === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

export const anyText = (text: string): string => text;

export const splitList = (text: string): string[] => text.match(/[^\s,]+/g) ?? [];

export const kebabCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
