// The form shows a rubric while it is being typed, so it reads data that need not be valid yet.
import type { Problem } from '../../../../src-main/model/yaml';

export type Loose = Record<string, unknown>;

export const fieldsOf = (value: unknown): Loose =>
  typeof value === 'object' && value !== null ? (value as Loose) : {};

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Undefined if the data has no list of items that a form could show. */
export function itemsOf(raw: unknown): Loose[] | undefined {
  const { items } = fieldsOf(raw);
  return Array.isArray(items) ? items.map(fieldsOf) : undefined;
}

/** Text that is no number stays as typed, so that validation names it. */
export function readNumber(text: string): number | string | undefined {
  if (text.trim() === '') return undefined;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

/** JSON if it is JSON, else the text itself. */
export function readValue(text: string): unknown {
  if (text === '') return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The text that `readValue` reads back as this value. */
export function showValue(value: unknown): string {
  if (value === undefined) return '';
  return typeof value === 'string' && readValue(value) === value ? value : JSON.stringify(value);
}

/** One mapping of an item, with the means to change it and its faults. */
export interface Part {
  fields: Loose;
  /** Paths are relative to the part. */
  problems: Problem[];
  set: (field: string[], value: unknown) => void;
}

export function problemsUnder(problems: Problem[], ...keys: Problem['path']): Problem[] {
  return problems
    .filter(({ path }) => keys.every((key, depth) => path[depth] === key))
    .map((problem) => ({ ...problem, path: problem.path.slice(keys.length) }));
}

export function partOf({ fields, problems, set }: Part, name: string): Part {
  return {
    fields: fieldsOf(fields[name]),
    problems: problemsUnder(problems, name),
    set: (field, value) => set([name, ...field], value),
  };
}

interface Binding {
  value: string;
  problem?: string;
  onChange: (text: string) => void;
}

/** The props that tie a control to one field of a part. */
export function bind(part: Part, name: string, read: (text: string) => unknown = (text) => text): Binding {
  return {
    value: textOf(part.fields[name]),
    problem: problemsUnder(part.problems, name)[0]?.message,
    onChange: (text) => part.set([name], read(text)),
  };
}
