// Shows any operation's reply in a terminal: rows as a table, and the rest as YAML.
import { stringify } from 'yaml';
import type { Client } from '../../../api';
import type { Operation } from '../../../api/ledger/operations';
import type { NoWork } from '../../../model/ledger';
import { count, oneLine } from '../../../model/words';
import { type Answer, EXIT } from '../perform';
import { table, when } from '../terminal';

type Diagnosis = Awaited<ReturnType<Client['ledger']['why']>>;
type Row = Record<string, unknown>;

interface Reply extends Row {
  rows?: Row[];
  next?: number | null;
  noWork?: NoWork | null;
  token?: string;
  unlisted?: number;
  problems?: string[];
}

function cellOf(row: Row, column: string): string {
  const value = row[column];
  if (value === null || value === undefined)
    return column === 'outcome' && (row.changeSet ?? row.reference) ? 'not reported' : '-';
  if (typeof value !== 'string') return JSON.stringify(value).replaceAll('"', '');
  return /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) ? when(Date.parse(value)) : oneLine(value);
}

/** What is absent is left out, but for the two absences that mean something. */
function shown(key: unknown, value: unknown): unknown {
  if (value !== null)
    return value === '' || key === 'event' || key === 'endEvent' || key === 'acceptedEvent' ? undefined : value;
  return key === 'baseline' ? 'missing' : key === 'outcome' ? 'not reported' : undefined;
}

function describeDiagnosis({ noWork, checks, lastSeen }: Diagnosis): string[] {
  return [
    noWork ? `No work. ${noWork.reason}` : 'A request would get a lease now.',
    ...table(checks.map(({ check, state, text }) => [`${check}`, state.replace('-', ' '), text])),
    lastSeen ? `The agent was last seen at ${when(Date.parse(lastSeen))}.` : 'The agent has never been seen.',
  ];
}

export function describeReply(json: unknown, { columns, name }: Operation): Answer {
  if (name === 'why') return { json, lines: describeDiagnosis(json as Diagnosis) };
  const { rows, next, unlisted, ...rest } = (Array.isArray(json) ? { rows: json } : json) as Reply;
  const lines =
    Object.keys(rest).length > 0
      ? [stringify(rest, shown, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd()]
      : [];
  if (rows?.length && columns)
    lines.push(
      ...table([
        columns.map((column) => column.toUpperCase()),
        ...rows.map((row) => columns.map((column) => cellOf(row, column))),
      ]),
    );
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
