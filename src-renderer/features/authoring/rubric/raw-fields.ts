// The form shows a rubric while it is being typed, so it reads data that need not be valid yet.
import type { YamlProblem } from '../../../../src-main/lib/yaml';
import type { FieldProps } from '../../../ui/useForm';

export type RawFields = Record<string, unknown>;

export const toRawFields = (value: unknown): RawFields =>
  typeof value === 'object' && value !== null ? (value as RawFields) : {};

export function toFieldText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Undefined if the data has no list of items that a form could show. */
export function getRawItems(raw: unknown): RawFields[] | undefined {
  const { items } = toRawFields(raw);
  return Array.isArray(items) ? items.map(toRawFields) : undefined;
}

/** Text that is no number stays as typed, so that validation names it. */
export function parseRawNumber(text: string): number | string | undefined {
  if (text.trim() === '') return undefined;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

/** The numbers that YAML reads and JSON does not, such as `.001`, `5.` and `+1`. `007` is left as text. */
const LOOSE_NUMBER = /^\s*[-+]?(\.\d+|(0|[1-9]\d*)(\.\d*)?)(e[-+]?\d+)?\s*$/i;

/** A number or other JSON if it is that, else the text itself. */
export function parseRawValue(text: string): unknown {
  if (text === '') return undefined;
  if (LOOSE_NUMBER.test(text) && Number.isFinite(Number(text))) return Number(text);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The text that `parseRawValue` reads back as this value. */
export function formatRawValue(value: unknown): string {
  if (value === undefined) return '';
  return typeof value === 'string' && parseRawValue(value) === value ? value : JSON.stringify(value);
}

/** One mapping of an item, with its validation problems and a setter. */
export interface ItemPart {
  fields: RawFields;
  /** Paths are relative to the part. */
  problems: YamlProblem[];
  set: (field: string[], value: unknown) => void;
}

export function filterProblems(problems: YamlProblem[], ...keys: YamlProblem['path']): YamlProblem[] {
  return problems
    .filter(({ path }) => keys.every((key, depth) => path[depth] === key))
    .map((problem) => ({ ...problem, path: problem.path.slice(keys.length) }));
}

export function getItemPart({ fields, problems, set }: ItemPart, name: string): ItemPart {
  return {
    fields: toRawFields(fields[name]),
    problems: filterProblems(problems, name),
    set: (field, value) => set([name, ...field], value),
  };
}

/** The props that tie a control to one field of a part. */
export function bindField(part: ItemPart, name: string, read: (text: string) => unknown = String): FieldProps<string> {
  return {
    value: toFieldText(part.fields[name]),
    problem: filterProblems(part.problems, name)[0]?.message,
    onChange: (text) => part.set([name], read(text)),
  };
}
