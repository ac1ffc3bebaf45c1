// Reads a surface: a file of measurements that were made elsewhere, in JSON or as a table.
import path from 'node:path';
import { z } from 'zod';
import { badInput, CutpointError } from '../../../lib/errors';
import { readTextFile, requireFile } from '../../../lib/node/disk';
import { count, formatBytes, listSome } from '../../../lib/words';
import { isContainer } from '../../grading/data-file';
import { requireRules } from '../estimation/rules';
import { requireWithinRange } from '../estimation/values';
import {
  type Direction,
  DIRECTIONS,
  EquivalenceRule,
  MIN_OPTIONS,
  OPTION_IDS,
  parseMask,
  ValueRange,
} from '../shared/configurations';
import type { Measurement, Study, StudyOption } from '../shared/study';
import { parseStudyJson, requireFiniteValue, requireUniqueKeys } from './strict-json';
import { parseSurfaceTable, type SurfaceColumns, type SurfaceRow } from './surface-table';

const MAX_FILE_BYTES = 16 * 1024 * 1024;
const MAX_REPEATS = 1000;
const SOUNDS_LOWER =
  /(?<![a-z])(loss|err(or)?s?|cost|latency|(run)?time|duration|seconds|ms|memory|mae|mape|r?mse|wer|nll|perplexity|ppl)(?![a-z])/i;
/** Keys that exports and published surfaces have, and that are ignored without a warning. */
const IGNORED_KEYS = ['analysis', 'curves', 'episodes', 'groups', 'records', 'surfaceStats'];

export interface Surface extends Pick<
  Study,
  'name' | 'utility' | 'direction' | 'range' | 'family' | 'dataSource' | 'options' | 'equivalences'
> {
  measurements: Measurement[];
  warnings: string[];
}

export interface SurfaceOptions extends SurfaceColumns {
  /** These override what the file says. */
  direction?: Direction;
  range?: ValueRange;
}

const SurfaceJson = z.object({
  id: z.string().optional(),
  name: z.string().optional(),
  family: z.string().optional(),
  dataSource: z.string().optional(),
  d: z.int().optional(),
  direction: z.enum(DIRECTIONS).optional(),
  utility: z.string().optional(),
  range: ValueRange.optional(),
  options: z
    .array(z.union([z.string(), z.object({ id: z.string().optional(), name: z.string().optional() })]))
    .optional(),
  equivalences: z.array(EquivalenceRule).default([]),
  surface: z.union(
    [z.array(z.array(z.unknown()).min(2).max(3)), z.record(z.string(), z.unknown())],
    'Expected a list of [mask, value] pairs',
  ),
  outputHashes: z.array(z.string().nullable()).optional(),
});

type ParsedSurface = Partial<Omit<Surface, 'options' | 'measurements'>> & { options: string[]; rows: SurfaceRow[] };

/** Gives the options their letters. Throws if there are too few or too many, or two with one name. */
export function assignLetters<Option extends { name: string }>(
  options: Option[],
): (Option & Pick<StudyOption, 'id'>)[] {
  const names = options.map(({ name }) => name);
  if (options.length < MIN_OPTIONS || options.length > OPTION_IDS.length) {
    const found = options.length > 0 ? `${options.length}: ${listSome(names, 12)}` : 'none';
    throw badInput(`A study has ${MIN_OPTIONS} to ${OPTION_IDS.length} on/off options, and this has ${found}.`);
  }
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined) throw badInput(`Two options are named ${twice}.`);
  return options.map((option, index) => ({ id: OPTION_IDS[index] ?? '', ...option }));
}

function parseSurfaceJson(text: string, { value, columns }: SurfaceColumns): ParsedSurface {
  const parsed = parseStudyJson(text);
  const entries = isContainer(parsed) && !Array.isArray(parsed) ? Object.entries(parsed) : undefined;
  // Programs write null for what they do not know.
  const given = entries ? Object.fromEntries(entries.filter(([, field]) => field !== null)) : parsed;
  requireUniqueKeys(text);
  const { data, error } = SurfaceJson.safeParse(given);
  if (!data) {
    const [{ path: place = [], message = '' } = {}] = error.issues;
    throw badInput(`It is not a surface. ${message}${place.length > 0 ? ` at ${place.join('.')}` : ''}.`);
  }
  const { id, surface, outputHashes, d: stated, options: listed, ...facts } = data;
  const pairs = Array.isArray(surface) ? surface : Object.entries(surface);
  const [first] = pairs[0] ?? [];
  const d = listed?.length ?? stated ?? (typeof first === 'string' ? first.length : 0);
  if (stated !== undefined && stated !== d)
    throw badInput(`It says that d is ${stated}, and has ${count(d, 'option')}.`);
  const ids = (listed ?? []).map((option) => (isContainer(option) ? option.id : undefined));
  const misplaced = ids.findIndex(
    (own, index) => own !== undefined && /^[A-H]$/.test(own) && own !== OPTION_IDS[index],
  );
  if (misplaced >= 0)
    throw badInput(`Option ${ids[misplaced]} is in place ${misplaced + 1}. List the options in mask order.`);
  const names = (listed ?? []).map((option) => (typeof option === 'string' ? option : (option.name ?? option.id)));
  const options = Array.from({ length: Math.min(d, 99) }, (_, at) => names[at] || (OPTION_IDS[at] ?? `${at + 1}`));
  assignLetters(options.map((name) => ({ name })));
  if (outputHashes && outputHashes.length !== 2 ** d) {
    throw badInput(`It has ${outputHashes.length} output hashes for ${2 ** d} configurations.`);
  }

  const rows = pairs.flatMap(([mask, values, own]: unknown[]) => {
    const cell = parseMask(mask, d);
    const hash = typeof own === 'string' ? own : (outputHashes?.[cell] ?? undefined);
    return [values].flat().map((value) => ({
      mask: String(mask),
      ...(value !== null && { value: requireFiniteValue(value, String(mask)), hash }),
    }));
  });
  const toLetter = (name: string): string =>
    OPTION_IDS[ids.includes(name) ? ids.indexOf(name) : options.indexOf(name)] ?? name;
  const equivalences = facts.equivalences.map((rule) => ({
    ...rule,
    guard: toLetter(rule.guard),
    inactive: toLetter(rule.inactive),
  }));
  const known = [...Object.keys(SurfaceJson.shape), ...IGNORED_KEYS];
  const unknown = entries?.flatMap(([key]) => (known.includes(key) ? [] : key)) ?? [];
  const warnings = [
    ...(unknown.length > 0 ? [`A surface has no field ${listSome(unknown)}, so that is not used.`] : []),
    ...((value ?? columns) ? ['JSON has no columns, so --value and --column are not used.'] : []),
  ];
  return { ...facts, name: facts.name ?? id, options, equivalences, rows, warnings };
}

function buildSurface(
  { rows, warnings = [], ...parsed }: ParsedSurface,
  overrides: SurfaceOptions,
  name: string,
): Surface {
  const options = assignLetters(parsed.options.map((option) => ({ name: option })));
  const counts = new Map<string, number>();
  const measurements = [] as Measurement[];
  // A run without a value keeps its number, since rules compare the outputs of the same repeat.
  for (const row of rows) {
    const repeat = row.repeat ?? (counts.get(row.mask) ?? 0) + 1;
    if (repeat > MAX_REPEATS)
      throw new CutpointError('too-large', `${row.mask} has more than the limit of ${count(MAX_REPEATS, 'repeat')}.`);
    counts.set(row.mask, repeat);
    if (row.value !== undefined) measurements.push({ ...row, repeat });
  }
  const { utility = 'value', equivalences = [] } = parsed;
  const direction = overrides.direction ?? parsed.direction;
  const range = overrides.range ?? parsed.range;
  if (range) requireWithinRange(range, measurements);
  requireRules(equivalences, options.length, measurements);

  const empty = [...new Set(rows.flatMap(({ mask, value }) => (value === undefined ? mask : [])))];
  if (empty.length > 0) warnings.push(`Rows of ${listSome(empty)} have no value. They are missing, not zero.`);
  for (const { id, name } of options) {
    if (/^[A-H]$/.test(name) && name !== id)
      warnings.push(`The option named ${name} has the letter ${id}. Masks and rules go by the letters.`);
  }
  if (parsed.direction && parsed.direction !== direction)
    warnings.push(`The file says to ${parsed.direction} the value, and the study is to ${direction} it.`);
  if (!direction && SOUNDS_LOWER.test(utility))
    warnings.push(`A higher ${utility} is taken to be better. If it is not, pass --direction minimize.`);
  return {
    ...parsed,
    name: parsed.name || name,
    utility,
    direction: direction ?? 'maximize',
    range,
    options,
    equivalences,
    measurements,
    warnings,
  };
}

export function readSmallFile(file: string, role: string): string {
  if (requireFile(file, role).size > MAX_FILE_BYTES) {
    throw new CutpointError('too-large', `${role} ${file} is larger than the limit of ${formatBytes(MAX_FILE_BYTES)}.`);
  }
  return readTextFile(file, role);
}

export function readSurface(file: string, overrides: SurfaceOptions = {}): Surface {
  const text = readSmallFile(file, 'The surface');
  try {
    const isJson = /^\s*\{/.test(text) || /\.json$/i.test(file);
    const parse = isJson ? parseSurfaceJson : parseSurfaceTable;
    return buildSurface(parse(text, overrides), overrides, path.parse(file).name);
  } catch (error) {
    throw error instanceof CutpointError ? new CutpointError(error.code, `${file}: ${error.message}`) : error;
  }
}
