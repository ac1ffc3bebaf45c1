// Parses a log's lines into JSON records. An unreadable line is reported in its place, and reading goes on.
import path from 'node:path';
import { CutpointError } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { count } from '../../../lib/words';
import { isFields, type JsonFields } from './json';
import { readLogLines } from './lines';
import type { LogFiles } from './log-files';

/** `document`: the error is in a record that spans lines. */
export type LogRecord = { where: string } & (
  { row: JsonFields } | { row?: undefined; error: string; document?: boolean }
);

const MAX_RESTARTS_TRIED = 50;
const LINES_PER_CHUNK = 4096;

function parse(text: string): JsonFields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Splits records that were written with no line feed between them. What is left over comes last. */
function splitJoined(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (quoted && char === '\\') at++;
    else if (char === '"') quoted = !quoted;
    else if (!quoted && char === '{') depth++;
    else if (!quoted && char === '}' && --depth === 0) parts.push(text.slice(start, (start = at + 1)));
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

/** After a crash, the next record is appended to the half-written one. It opens with the same key. */
function findRecordAfterCrash(text: string): JsonFields | undefined {
  const opening = /^\{"\w+":/.exec(text)?.[0];
  for (let at = 0, tries = 0; opening && tries < MAX_RESTARTS_TRIED; tries++) {
    if ((at = text.indexOf(opening, at + 1)) === -1) break;
    const row = parse(text.slice(at));
    if (row) return row;
  }
  return undefined;
}

function* recoverRecords(line: string, ended: boolean, where: string): Generator<LogRecord> {
  // A crash can also leave zero bytes where data was about to be written.
  const parts = splitJoined(line.replaceAll('\0', ''));
  for (const [index, part] of parts.entries()) {
    const row = parse(part);
    if (row) yield { where, row };
    // The agent may still be writing the last line, so that one is not an error.
    else if (ended || index < parts.length - 1 || !part.startsWith('{')) {
      yield { where, error: 'A line is not valid JSON and was skipped' };
      const rest = findRecordAfterCrash(part);
      if (rest) yield { where, row: rest };
    }
  }
}

/** A record that is laid out over many lines. */
class MultiLineRecord {
  /** Joined as they come, since millions of short strings take several times the memory of their text. */
  private readonly chunks: string[] = [];
  private readonly lines = ['{'];
  private length = 0;
  private triedEarly = false;

  constructor(private readonly where: string) {}

  get isEmpty(): boolean {
    return this.length === 0;
  }

  /** Returns the record if this line ends it. */
  add(line: string | undefined): LogRecord | undefined {
    if (line === undefined || (this.length += line.length + 1) > LIMITS.lineBytes)
      throw new CutpointError('too-large', `The JSON document at ${this.where} is longer than the limit of 256 MB.`);
    this.lines.push(line);
    if (this.lines.length === LINES_PER_CHUNK) this.chunks.push(this.lines.splice(0).join('\n'));
    if (!line.startsWith('}') || this.triedEarly) return undefined;
    // Without indentation any brace may be the last, and trying each would take quadratic time.
    const record = this.finish();
    this.triedEarly = true;
    return record.row && record;
  }

  finish(): LogRecord {
    const { where } = this;
    const row = parse([...this.chunks, ...this.lines].join('\n'));
    return row ? { where, row } : { where, error: 'A JSON document is cut off or is not valid JSON', document: true };
  }
}

export function* readLogRecords(files: LogFiles, file: string): Generator<LogRecord> {
  const name = `${path.basename(file)}:`;
  let line = 0;
  let lastRead = 0;
  let document: MultiLineRecord | undefined;
  for (const { text, ended } of readLogLines(files.blocks(file), file)) {
    const where = name + ++line;
    if (line - lastRead > LIMITS.linesWithoutRecord) {
      const limit = count(LIMITS.linesWithoutRecord, 'line');
      throw new CutpointError('too-large', `${file} has more than the limit of ${limit} in a row with no record.`);
    }
    const trimmed = text?.trim();
    if (trimmed === '') continue;
    if (document?.isEmpty && trimmed?.startsWith('{')) {
      yield document.finish();
      document = undefined;
    }
    if (document) {
      lastRead = line;
      const record = document.add(text);
      if (record) {
        document = undefined;
        yield record;
      }
    } else if (trimmed === undefined)
      yield { where, error: 'A line is longer than the limit of 256 MB and was skipped' };
    else if (trimmed === '{' && ended) document = new MultiLineRecord(where);
    else {
      const row = parse(trimmed);
      for (const record of row ? [{ where, row }] : recoverRecords(trimmed, ended, where)) {
        if (record.row) lastRead = line;
        yield record;
      }
    }
  }
  if (document) yield document.finish();
}

/** The first records of a file, for telling what it is. */
export function readFirstRows(files: LogFiles, file: string, limit = 200): JsonFields[] {
  const rows: JsonFields[] = [];
  let seen = 0;
  for (const { row } of readLogRecords(files, file)) {
    if (row) rows.push(row);
    if (++seen >= limit) break;
  }
  return rows;
}
