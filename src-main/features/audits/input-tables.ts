// Reads the two tables that users supply: a run's logged results, and runs to compare.
import path from 'node:path';
import { badInput, CutpointError } from '../../lib/errors';
import { readTextFile, requireFile } from '../../lib/node/disk';
import { decodeText } from '../../lib/node/text';
import type { Base } from '../../lib/precondition';
import { formatBytes } from '../../lib/words';
import type { Library } from '../../platform/library/library';
import { parseRunTable } from './comparison/run-table';
import { splitHabits } from './comparison/variance-split';
import type { ResultsInput } from './inputs';
import type { LogFacts } from './report';
import { findResultsInOutput, parseResultsFile } from './results/logged';
import type { Audit, AuditStep, LoggedResults } from './shared/audit';
import type { VarianceSplit } from './shared/comparison';
import { getAudit, readAuditSteps, requireAuditData, saveLoggedResults } from './store';

const MAX_TABLE_BYTES = 64 * 1024 * 1024;

async function readSource(file: string | File, role: string): Promise<{ name: string; text: string }> {
  const [name, { size }] = typeof file === 'string' ? [file, requireFile(file, role)] : [file.name, file];
  if (size > MAX_TABLE_BYTES)
    throw new CutpointError('too-large', `${name} is larger than the limit of ${formatBytes(MAX_TABLE_BYTES)}.`);
  const text = typeof file === 'string' ? readTextFile(file, role) : decodeText(Buffer.from(await file.arrayBuffer()));
  return { name, text };
}

/** Reads a run's logged results from a file, or with a pattern from the steps' output. */
export async function readLoggedResults(
  { file, pattern, column, better, margin }: ResultsInput,
  steps: AuditStep[],
  span: LogFacts['span'],
): Promise<LoggedResults> {
  if (pattern !== undefined && file === undefined) {
    if (column !== undefined) throw badInput('A column belongs to a file of results, not to a pattern.');
    return { source: pattern, from: 'pattern', better, margin, ...findResultsInOutput(pattern, steps) };
  }
  if (file === undefined || pattern !== undefined)
    throw badInput('Give a file of results or a pattern: one of the two.');
  const { name, text } = await readSource(file, 'The file of results');
  const read = parseResultsFile(text, name, steps.length, span && { steps, start: span[0], end: span[1] }, column);
  return { source: path.basename(name), from: 'file', column, better, margin, ...read };
}

/** Replaces the logged results of a finished audit. Null removes them, and an input without a source keeps their rows. */
export async function setLoggedResults(
  library: Library,
  id: string,
  input: ResultsInput | null,
  base?: Base,
): Promise<Audit> {
  const { record, results } = requireAuditData(library, id);
  const hasNoSource = input && (input.file ?? input.pattern ?? input.column) === undefined;
  const next =
    hasNoSource && results
      ? { ...results, better: input.better, margin: input.margin }
      : input && (await readLoggedResults(input, readAuditSteps(library, id), record.span));
  saveLoggedResults(library, id, next, base);
  return getAudit(library, id);
}

export async function compareRunTable(
  file: string | File,
  habits?: string[],
): Promise<VarianceSplit & { runs: number; warnings: string[] }> {
  const { name, text } = await readSource(file, 'The table of runs');
  const { warnings, ...table } = parseRunTable(text, name, habits);
  return { ...splitHabits(table), runs: table.runs.length, warnings };
}
