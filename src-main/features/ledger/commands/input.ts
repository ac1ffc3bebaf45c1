// Generates a command's arguments and options from the JSON schema of a ledger operation's input.
import { InvalidArgumentError } from 'commander';
import { parse } from 'yaml';
import { anyText, argument, combine, fixed, kebabCase, option, type Param } from '../../../cli/params';
import { badInput, errorMessage } from '../../../lib/errors';
import type { OperationSchema, LedgerOperation } from '../agent-api/operations';
import { LONG_TEXT_LENGTH } from '../shared/inputs';
import { readFileArgument } from './read-file';

type Input = Record<string, unknown>;
type FieldSource = { value?: unknown; file?: string };

/** `--version` is the program's own. */
const FLAGS: Record<string, string> = { version: 'objective-version' };

/** Stands for null, which Commander would turn into an empty text. */
const NONE = Symbol('none');

/** NaN and infinities are passed on as text, for the ledger to refuse and record. */
function parseNumber(text: string): number | string {
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return Number(text);
  if (/^[+-]?(nan|inf(inity)?)$/i.test(text)) return text;
  throw new InvalidArgumentError('It must be a number, with a point for decimals.');
}

function parseData(text: string, toError: (problem: string) => Error): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch (error) {
    throw toError(`must be JSON or YAML: ${errorMessage(error).split('\n')[0]}`);
  }
}

async function readInputFile(file: string): Promise<Input> {
  const data = parseData(await readFileArgument(file), (problem) => badInput(`${file} ${problem}`));
  if (data?.constructor === Object) return data as Input;
  throw badInput(`${file} must hold one object, with the operation’s fields.`);
}

function fieldOption(field: string, schema: OperationSchema, required: boolean): Param<unknown> {
  const forms = schema.anyOf ?? [schema];
  const [{ type, items, enum: values } = schema] = forms;
  const nullable = forms.some((form) => [form.type].flat().includes('null'));
  const kind = [type].flat()[0];
  const item = kind === 'array' ? (items as OperationSchema) : undefined;
  const choices = (values ?? item?.enum) as string[] | undefined;
  const notes = [choices?.join(', '), nullable && '`none` for none', required && 'required'].filter(Boolean);
  const about = (schema.description ?? '').replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase());
  const help = notes.length > 0 ? `${about} (${notes.join('; ')})` : about;
  const flag = `--${FLAGS[field] ?? kebabCase(field)}`;
  const scalar = (placeholder: string, convert: (text: string) => unknown): Param<unknown> => {
    const parseValue = (text: string): unknown => (nullable && text === 'none' ? NONE : convert(text));
    const param = option(`${flag} <${placeholder}>`, help, parseValue);
    if (field === 'leaseToken') param.env('CUTPOINT_LEASE_TOKEN');
    return param.map((value) => (value === NONE ? null : value));
  };

  if (kind === 'boolean') return option(flag, help);
  if (kind === 'number' || kind === 'integer') return scalar('n', parseNumber);
  if (kind === 'string') return scalar('text', String);
  if (item?.type !== 'string')
    return option(`${flag} <json>`, help, (text) => parseData(text, (why) => new InvalidArgumentError(`It ${why}`)));
  // Commas separate a list only where no item can hold one.
  const split = (text: string): string[] => (choices ? text.split(',') : [text]).filter(Boolean);
  return option(`${flag} <text...>`, help, split).map((lists) => lists?.flat());
}

/** A long text can also come from a file. */
function fieldParam(field: string, schema: OperationSchema, operation: LedgerOperation): Param<FieldSource> {
  const name = kebabCase(field);
  if (field === operation.argument) return combine({ value: argument(`[${name}]`, schema.description ?? '', anyText) });
  const value = fieldOption(field, schema, operation.input.required?.includes(field) ?? false);
  if ((schema.maxLength ?? 0) < LONG_TEXT_LENGTH) return combine({ value });
  const file = option(`--${name}-file <file>`, `read --${name} from a file`).conflicts(field);
  return combine({ value, file });
}

/** Reads as a function that assembles the input, since files and standard input are read asynchronously. */
export function operationInput(operation: LedgerOperation): Param<() => Promise<Input>> {
  const schemas = Object.entries(operation.input.properties ?? {}) as [string, OperationSchema][];
  const params = schemas.map(([field, schema]) => [field, fieldParam(field, schema, operation)] as const);
  const help = 'read the fields from a JSON or YAML file, or - for standard input';
  return combine({
    fields: combine(Object.fromEntries(params)),
    inputFile: params.length > 1 ? option('--input <file>', help) : fixed(undefined),
  }).map(({ fields, inputFile }) => async () => {
    const input = inputFile === undefined ? {} : await readInputFile(inputFile);
    for (const [field, { value, file }] of Object.entries(fields)) {
      if (file !== undefined) input[field] = await readFileArgument(file);
      else if (value !== undefined) input[field] = value;
    }
    return input;
  });
}
