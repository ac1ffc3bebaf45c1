// Exports a project's whole history, oldest first: every audit event with the public changes that it made.
import Papa from 'papaparse';
import { badInput } from '../../lib/errors';
import { escapeFormula } from '../../lib/tables/formula-escape';
import { writeReportFile } from '../reports/report-file';
import { type PublicChangeRow, toPublicChange } from './history';
import type { LedgerEvent, PublicChange } from './shared/records';
import type { LedgerReader } from './store';

const EVENTS_PER_PART = 500;
const EVENT_COLUMNS = [
  'time',
  'request',
  'actor',
  'actorName',
  'operation',
  'target',
  'outcome',
  'code',
  'message',
] as const;
const HEADER = ['event', ...EVENT_COLUMNS, 'change', 'kind', 'id', 'action', 'fields'];

type Entry = LedgerEvent & { actorName: string; changes: PublicChange[] };
type Format = 'jsonl' | 'csv';

/** Events of no project, such as those of agents' identities, belong to every project's history. */
function readEntries(records: LedgerReader, project: string, after: number): Entry[] {
  const ours = '(project IS NULL OR +project = @project)';
  const events = records.sql<LedgerEvent & { actorName: string }>(
    `SELECT *, coalesce((SELECT name FROM ledger_agents WHERE id = actor), actor) AS actorName FROM ledger_events e
     WHERE seq > @after AND ${ours}
     ORDER BY seq LIMIT ${EVENTS_PER_PART}`,
  );
  const changes = records.sql<PublicChangeRow>(
    `SELECT * FROM ledger_changes WHERE event = @event AND ${ours} ORDER BY seq`,
  );
  return events
    .all({ project, after })
    .map((event) => ({ ...event, changes: changes.all({ event: event.seq, project }).map(toPublicChange) }));
}

/** A row for each change, and one for each event that made none. */
function toCsvRows({ changes, ...entry }: Entry): (string | number | null)[][] {
  const event = [entry.seq, ...EVENT_COLUMNS.map((column) => entry[column])];
  if (changes.length === 0) return [[...event, null, null, null, null, null]];
  return changes.map(({ seq, kind, id, action, fields }) => [...event, seq, kind, id, action, JSON.stringify(fields)]);
}

const formatCsvLine = (row: (string | number | null)[]): string =>
  `${Papa.unparse([row.map((cell) => (typeof cell === 'string' ? escapeFormula(cell) : cell))], { quotes: (cell) => typeof cell === 'string' })}\r\n`;

/** One part of the file. `next` goes in `after` for the following part. */
export function exportHistoryPart(
  records: LedgerReader,
  { project, format, after = 0 }: { project: string; format: Format; after?: number },
): { text: string; events: number; next: number | null } {
  const entries = readEntries(records, records.get('project', project).id, after);
  const part = { events: entries.length, next: entries[EVENTS_PER_PART - 1]?.seq ?? null };
  if (format === 'jsonl') return { ...part, text: entries.map((entry) => `${JSON.stringify(entry)}\n`).join('') };
  // The byte order mark tells Excel that this is UTF-8.
  const start = after === 0 ? `\ufeff${HEADER.join()}\r\n` : '';
  return { ...part, text: start + entries.flatMap(toCsvRows).map(formatCsvLine).join('') };
}

export function exportHistoryFile(
  records: LedgerReader,
  { project, out, overwrite, ...input }: { project: string; out: string; format?: Format; overwrite?: boolean },
): { file: string; format: Format; events: number } {
  const format = input.format ?? out.split('.').at(-1)?.toLowerCase();
  if (format !== 'jsonl' && format !== 'csv') throw badInput(`End ${out} in .jsonl or .csv, or name a format.`);
  let events = 0;
  // Written in parts: every package has its own copy of the context, so a history can outgrow the longest string.
  const parts = function* (): Generator<string> {
    for (let after: number | null = 0; after !== null;) {
      const part = exportHistoryPart(records, { project, format, after });
      events += part.events;
      after = part.next;
      yield part.text;
    }
  };
  return { file: writeReportFile(out, parts(), { overwrite }), format, events };
}
