// Saves an export to a path that the user gave.
import fs from 'node:fs';
import path from 'node:path';
import { badInput } from '../../lib/errors';
import { writeAtomic } from '../../lib/node/atomic-write';
import { realPath, tryStat } from '../../lib/node/disk';
import { REPORT_FORMATS, type ReportFormat } from './shared/report';

const EXTENSIONS: Record<string, ReportFormat> = { '.html': 'html', '.htm': 'html', '.json': 'json', '.csv': 'csv' };

/** The title's words, joined by dashes. Undefined if it has none. */
export const toFileStem = (title: string): string | undefined => title.match(/[\p{L}\p{N}]+/gu)?.join('-');

export function inferReportFormat(file: string): ReportFormat {
  const format = EXTENSIONS[path.extname(file).toLowerCase()];
  if (format) return format;
  const choices = `End it in .html, .json or .csv, or name a format: ${REPORT_FORMATS.join(', ')}`;
  throw badInput(`The name ${file} does not tell the report's format. ${choices}.`);
}

/** Writes atomically, and never over the `source` that the report was made from. Returns the real path. */
export function writeReportFile(
  out: string,
  text: string | Iterable<string>,
  options: { overwrite?: boolean; source?: string },
): string {
  const target = realPath(out);
  const stat = tryStat(target);
  if (stat && !stat.isFile()) throw badInput(`${out} is not a file. Give the report a file's name.`);
  if (options.source !== undefined && realPath(options.source) === target) {
    throw badInput(`${out} is the table that is being read. Choose another name.`);
  }
  if (stat && !options.overwrite) {
    throw badInput(`${out} exists already. Choose a new name, or pass --overwrite.`);
  }
  fs.mkdirSync(path.dirname(target), { recursive: true });
  writeAtomic(target, (temporary) => {
    for (const part of typeof text === 'string' ? [text] : text) fs.appendFileSync(temporary, part);
  });
  return target;
}
