// Turns an operation into a command: each field of its input becomes a flag.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parse } from 'yaml';
import { readGiven } from '../../../api/ledger/files';
import type { JsonSchema, Operation } from '../../../api/ledger/operations';
import { CutpointError, messageOf } from '../../../model/errors';
import { LONG_TEXT } from '../../../model/ledger/inputs';
import { define, filled } from '../options';
import { type Call, perform } from '../perform';
import { describeReply } from './replies';

type Input = Record<string, unknown>;

/** `--version` is the program's own. */
const FLAGS: Record<string, string> = { version: 'objective-version' };
const VARIABLES: Record<string, string> = { leaseToken: 'CUTPOINT_LEASE_TOKEN' };

const dashed = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** What is no finite number is passed on, for the ledger to refuse and record. */
function numberOf(text: string): number | string {
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text);
  if (/^[+-]?(nan|inf(inity)?)$/i.test(text)) return text;
  throw new InvalidArgumentError('It must be a number, with a point for decimals.');
}

function dataOf(text: string, what = 'It'): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch (error) {
    throw new InvalidArgumentError(`${what} must be JSON or YAML: ${messageOf(error).split('\n')[0]}`);
  }
}

function optionOf(field: string, schema: JsonSchema, required: boolean): Option {
  const forms = schema.anyOf ?? [schema];
  const [{ type, items, enum: values } = schema] = forms;
  const nullable = forms.some(
    (form) => form.type === 'null' || (Array.isArray(form.type) && form.type.includes('null')),
  );
  const kind = [type].flat()[0];
  const item = kind === 'array' ? (items as JsonSchema) : undefined;
  const choices = (values ?? item?.enum) as string[] | undefined;
  const notes = [choices?.join(', '), nullable && '`none` for none', required && 'required'].filter(Boolean);
  const about = (schema.description ?? '').replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase());
  const option = (value: string): Option =>
    new Option(
      `--${FLAGS[field] ?? dashed(field)} ${value}`.trim(),
      notes.length > 0 ? `${about} (${notes.join('; ')})` : about,
    );
  const orNone = (read: (text: string) => unknown) => (text: string) =>
    nullable && text === 'none' ? NONE : read(text);

  if (kind === 'boolean') return option('');
  if (kind === 'number' || kind === 'integer') return option('<n>').argParser(orNone(numberOf));
  if (kind === 'string') return option('<text>').argParser(orNone((text) => text));
  if (item?.type !== 'string') return option('<json>').argParser((text) => dataOf(text));
  // Commas part a list only where no item can hold one.
  return option('<text...>').argParser((text, earlier: string[] = []) => [
    ...earlier,
    ...(choices ? text.split(',') : [text]).filter(Boolean),
  ]);
}

/** Commander takes null for a flag without a value. */
const NONE = Symbol('none');

async function inputFile(file: string): Promise<Input> {
  let data: unknown;
  try {
    data = dataOf(await readGiven(file), file);
  } catch (error) {
    throw error instanceof InvalidArgumentError ? new CutpointError('bad-input', error.message) : error;
  }
  if (data?.constructor === Object) return data as Input;
  throw new CutpointError('bad-input', `${file} must hold one object, with the operation’s fields.`);
}

export function generateCommand(
  parent: Command,
  prefix: string,
  operation: Operation & { example: string },
  send: (call: Call, input: Input, options: { profile?: string }) => Promise<unknown>,
): Command {
  const { name, summary, details, example, argument, input: schema } = operation;
  const command = define(
    parent,
    dashed(name),
    `${summary}${details ? `. ${details}` : ''}`,
    `${prefix} ${dashed(name)} ${example}`.trim(),
  ).summary(summary);
  const sources: [field: string, read: (options: Input) => unknown][] = [];
  const fields = Object.entries(schema.properties ?? {}) as [string, JsonSchema][];
  for (const [field, about] of fields) {
    if (field === argument) {
      command.argument(`[${dashed(field)}]`, about.description);
      sources.push([field, (): unknown => command.processedArgs[0]]);
      continue;
    }
    const option = optionOf(field, about, schema.required?.includes(field) ?? false);
    const variable = VARIABLES[field];
    command.addOption(variable ? option.env(variable) : option);
    sources.push([field, (options) => options[option.attributeName()]]);
    if ((about.maxLength ?? 0) < LONG_TEXT) continue;
    const file = new Option(`--${dashed(field)}-file <file>`, `read --${dashed(field)} from a file`)
      .argParser(filled)
      .conflicts(option.attributeName());
    command.addOption(file);
    sources.push([
      field,
      ({ [file.attributeName()]: path }) => (typeof path === 'string' ? readGiven(path) : undefined),
    ]);
  }
  if (fields.length > 1)
    command.option('--input <file>', 'read the fields from a JSON or YAML file, or - for standard input', filled);

  return command.action(
    perform(async (call) => {
      const options = command.opts<Input & { input?: string; profile?: string }>();
      const input = options.input === undefined ? {} : await inputFile(options.input);
      for (const [field, read] of sources) {
        const value = await read(options);
        if (value !== undefined) input[field] = value === NONE ? null : value;
      }
      return describeReply(await send(call, input, options), operation);
    }),
  );
}
