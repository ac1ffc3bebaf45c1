// Safe accessors for log records, which are untrusted and change between versions. None of them throws.
import { isNestedTooDeep } from '../../../lib/limits';

/** Past this time, in the year 2109, a number is too coarse to hold the clock's `TICK`. */
const MAX_TIME = 2 ** 42;

export type JsonFields = Readonly<Record<string, unknown>>;

export function isFields(value: unknown): value is JsonFields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const fields = (value: unknown): JsonFields => (isFields(value) ? value : {});
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const objects = (value: unknown): JsonFields[] => list(value).map(fields);
export const string = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const strings = (value: unknown): string[] => list(value).filter((item) => typeof item === 'string');

/** Also parses a number that a converter saved as text. An exit code that went unread would hide a failure. */
export function number(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && /^-?\d{1,20}(\.\d+)?$/.test(value) ? Number(value) : undefined;
}

/** Epoch milliseconds, if they are of a date that a log can have. */
export function epochMs(value: unknown): number | undefined {
  const milliseconds = number(value) ?? NaN;
  return milliseconds >= 0 && milliseconds < MAX_TIME ? milliseconds : undefined;
}

export function isoTime(value: unknown): number | undefined {
  return typeof value === 'string' ? epochMs(Date.parse(value)) : undefined;
}

/** The fields of a JSON object that a record holds as text. */
export function parseFields(text: unknown): JsonFields {
  try {
    return fields(typeof text === 'string' ? JSON.parse(text) : text);
  } catch {
    return {};
  }
}

/** Content that is either text or a list of blocks with text. */
export function contentText(content: unknown): string {
  return string(content) ?? strings(objects(content).map((block) => block.text)).join('\n');
}

export function formatFields(value: JsonFields): string {
  if (isNestedTooDeep(value)) return '[nested too deeply to show]';
  return Object.entries(value)
    .map(([name, field]) => {
      const shown = string(field) ?? JSON.stringify(field ?? null);
      return `${name}:${shown.includes('\n') ? '\n' : ' '}${shown}`;
    })
    .join('\n');
}
