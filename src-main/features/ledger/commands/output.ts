// Shows any operation's reply in a terminal: rows as a table, and the rest as YAML.
import { stringify } from 'yaml';
import { type CommandOutput, EXIT, type RouteReply } from '../../../cli/command';
import { localTime, table } from '../../../cli/terminal';
import { count, oneLine } from '../../../lib/words';
import type { LedgerOperation } from '../agent-api/operations';
import type { NoWork } from '../shared/records';

type Diagnosis = RouteReply<'ledger.why'>;
type Row = Record<string, unknown>;

interface Reply extends Row {
  rows?: Row[];
  next?: number | null;
  noWork?: NoWork | null;
  token?: string;
  unlisted?: number;
  problems?: string[];
}

function formatCell(row: Row, column: string): string {
  const value = row[column];
  if (value === null || value === undefined)
    return column === 'outcome' && (row.changeSet ?? row.reference) ? 'not reported' : '-';
  if (typeof value !== 'string') return JSON.stringify(value).replaceAll('"', '');
  return /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) ? localTime(Date.parse(value)) : oneLine(value);
}

const HIDDEN_KEYS = new Set(['event', 'endEvent', 'acceptedEvent']);
const MEANING_OF_NULL: Record<string, string> = { baseline: 'missing', outcome: 'not reported' };

/** Leaves out empty values, except for the two nulls that mean something. */
function yamlReplacer(key: string, value: unknown): unknown {
  if (value === null) return Object.hasOwn(MEANING_OF_NULL, key) ? MEANING_OF_NULL[key] : undefined;
  return value === '' || HIDDEN_KEYS.has(key) ? undefined : value;
}

function describeDiagnosis({ noWork, checks, lastSeen }: Diagnosis): string[] {
  return [
    noWork ? `No work. ${noWork.reason}` : 'A request would get a lease now.',
    ...table(checks.map(({ check, state, text }) => [`${check}`, state.replace('-', ' '), text])),
    lastSeen ? `The agent was last seen at ${localTime(Date.parse(lastSeen))}.` : 'The agent has never been seen.',
  ];
}

export function operationOutput(json: unknown, { columns, name }: LedgerOperation): CommandOutput {
  if (name === 'why') return { json, lines: describeDiagnosis(json as Diagnosis) };
  const { rows, next, unlisted, ...rest } = (Array.isArray(json) ? { rows: json } : json) as Reply;
  const yaml = stringify(rest, yamlReplacer, { lineWidth: 0, aliasDuplicateObjects: false });
  const lines = Object.keys(rest).length > 0 ? [yaml.trimEnd()] : [];
  if (rows?.length && columns) {
    const cells = rows.map((row) => columns.map((column) => formatCell(row, column)));
    lines.push(...table([columns.map((column) => column.toUpperCase()), ...cells]));
  }
  const notes = [
    rows?.length === 0 && 'There is nothing to list.',
    typeof next === 'number' && `There is more: add --before ${next}.`,
    unlisted && `${count(unlisted, 'more attempt')} without a valid token: refused and counted, but not listed.`,
    rest.token && 'The token is shown only now. `cutpoint ledger profile add` keeps it on the agent’s machine.',
  ].filter((note) => typeof note === 'string');
  const noWork = name === 'lease' && rest.noWork;
  return {
    json,
    lines: noWork ? [`No work. ${noWork.reason}`] : lines,
    notes,
    status: rest.problems?.length ? EXIT.failed : EXIT.done,
  };
}
