// The ledger's lists: a page at a time, with the filters and the page in the address.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight, type LucideIcon, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { LEDGER_ROLES, type LedgerPage, type LedgerRole } from '../../../src-main/features/ledger/shared/records';
import type { QuerySpec } from '../../rpc/queries';
import { useCommands, useStepCommands } from '../../state/commands';
import { links, setParams, useParam, useRoute } from '../../state/route';
import { ActionButton, Button, LinkButton } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { Select } from '../../ui/fields';
import { inWords } from './labels';
import { findOption, useProject } from './project';

export interface RecordColumn<Row> {
  title: string;
  /** In pixels. Columns without one share the rest. */
  width?: number;
  /** The column is hidden while a record is open beside the list. */
  spare?: boolean;
  cell: (row: Row) => ReactNode;
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  columns: RecordColumn<Row>[];
  /** What selecting the row puts in the address. */
  getId: (row: Row) => string;
  param?: string;
}

export function RecordTable<Row>({ label, rows, columns, getId, param = 'open' }: TableProps<Row>): ReactNode {
  const selected = useParam(param);
  const index = rows.findIndex((row) => getId(row) === selected);
  const select = (row: Row | undefined): void => row && setParams({ [param]: getId(row) });
  const current = useRef<HTMLTableRowElement>(null);
  useEffect(() => void current.current?.scrollIntoView({ block: 'nearest' }), [selected]);
  useStepCommands('row', (by) => select(rows[Math.max(index + by, 0)]));
  return (
    <table className="ledger-table" aria-label={label}>
      <thead>
        <tr>
          {columns.map(({ title, width, spare }) => (
            <th key={title} style={{ width }} data-spare={spare}>
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <tr
            key={getId(row)}
            ref={at === index ? current : undefined}
            aria-current={at === index}
            onClick={({ target }) => (target as Element).closest('a, button, [role=menu]') ?? select(row)}
          >
            {columns.map(({ title, cell, spare }) => (
              <td key={title} data-spare={spare}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Where each of the pages so far began. */
export function usePages(): number[] {
  return (useParam('pages') ?? '')
    .split('.')
    .map(Number)
    .filter((place) => Number.isSafeInteger(place) && place > 0);
}

export function Pager({ next }: { next: number | null }): ReactNode {
  const pages = usePages();
  const go = (to: number[]): void => setParams({ pages: to.join('.') || undefined });
  const newer = { title: 'Newer rows', keys: '[', disabled: pages.length === 0, run: () => go(pages.slice(0, -1)) };
  const older = { title: 'Older rows', keys: ']', disabled: next === null, run: () => go([...pages, next ?? 0]) };
  useCommands([newer, older]);
  if (newer.disabled && older.disabled) return null;
  return (
    <nav className="ledger-pager row" aria-label="Pages">
      <span className="faint grow">Page {pages.length + 1}, newest first</span>
      <ActionButton {...newer} title="Newer" icon={ChevronLeft} />
      <ActionButton {...older} title="Older" icon={ChevronRight} />
    </nav>
  );
}

interface PagedProps<Data extends LedgerPage<unknown>> extends Omit<TableProps<Data['rows'][number]>, 'rows'> {
  query: (before: number | undefined) => QuerySpec<Data>;
  /** Shown in place of no rows. By default it only offers to clear the filters, if any are set. */
  empty?: ReactNode;
  note?: (data: Data) => ReactNode;
  /** What is shown beside the list for the selected row. */
  detail?: (row: Data['rows'][number]) => ReactNode;
}

export function PagedTable<Data extends LedgerPage<unknown>>(props: PagedProps<Data>): ReactNode {
  const { query, empty = <EmptyList />, note, detail, ...table } = props;
  const selected = useParam(table.param ?? 'open');
  const before = usePages().at(-1);
  const result = useQuery<Data>({ ...query(before), placeholderData: keepPreviousData });
  return (
    <Loaded query={result}>
      {(data) => (
        <div className="ledger-split">
          <div className="fill" aria-busy={result.isPlaceholderData}>
            {note?.(data)}
            {data.rows.length === 0 ? (
              empty
            ) : (
              <div className="scroll" key={before} tabIndex={0}>
                <RecordTable rows={data.rows} {...table} />
              </div>
            )}
            <Pager next={data.next} />
          </div>
          {detail && data.rows.filter((row) => table.getId(row) === selected).map(detail)}
        </div>
      )}
    </Loaded>
  );
}

const FILTERS = ['objective', 'agent', 'role', 'outcome', 'state', 'kind', 'since', 'until', 'request', 'record'];
export const NO_FILTERS = Object.fromEntries([...FILTERS, 'pages', 'row'].map((name) => [name, undefined]));
const useFiltered = (): boolean => useRoute(({ params }) => FILTERS.some((name) => params[name] !== undefined));

const filterBy = (name: string, value: string): void => setParams({ [name]: value || undefined, pages: undefined });

interface ParamFilterProps {
  name: string;
  options: readonly string[];
  nameOf?: (value: string) => string;
}

export function ParamFilter({ name, options, nameOf = inWords }: ParamFilterProps): ReactNode {
  const value = useParam(name) ?? '';
  return (
    <Select
      aria-label={`Filter by ${name}`}
      onChange={(choice) => filterBy(name, choice)}
      {...{ value, options, nameOf }}
    >
      <option value="">Any {name}</option>
    </Select>
  );
}

export function AgentFilter({ also = [] }: { also?: string[] }): ReactNode {
  const { names } = useProject();
  return <ParamFilter name="agent" options={[...Object.keys(names), ...also]} nameOf={(id) => names[id] ?? id} />;
}

function DayFilter({ name, label }: { name: string; label: string }): ReactNode {
  return (
    <label className="row faint">
      {label}
      <input
        className="control"
        type="date"
        max="9999-12-31"
        value={useParam(name) ?? ''}
        onChange={({ target }) => filterBy(name, target.value)}
      />
    </label>
  );
}

/** The filters that work and contributions share. */
export function WorkFilters({ children, also }: { children: ReactNode; also?: string[] }): ReactNode {
  const { objectives } = useProject();
  return (
    <>
      <ParamFilter
        name="objective"
        options={objectives.map(({ id }) => id)}
        nameOf={(id) => objectives.find((objective) => objective.id === id)?.name ?? id}
      />
      <AgentFilter also={also} />
      <ParamFilter name="role" options={LEDGER_ROLES} />
      {children}
      <span className="row">
        <DayFilter name="since" label="From" />
        <DayFilter name="until" label="to" />
      </span>
    </>
  );
}

/** Reads the day in the user's time zone. */
function toIsoTime(day: string | undefined, clock: string): string | undefined {
  const time = new Date(`${day}T${clock}`);
  return Number.isNaN(time.getTime()) || time.getUTCFullYear() < 1 ? undefined : time.toISOString();
}

export function useWorkFilters(): {
  project: string;
  objective?: string;
  agent?: string;
  role?: LedgerRole;
  since?: string;
  until?: string;
} {
  const { objective, agent, role, since, until } = useRoute(({ params }) => params);
  const period = { since: toIsoTime(since, '00:00:00'), until: toIsoTime(until, '23:59:59.999') };
  return { project: useProject().project.id, objective, agent, role: findOption(LEDGER_ROLES, role), ...period };
}

export function FilterBar({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="ledger-filters bar wrap">
      {children}
      {useFiltered() && (
        <Button variant="quiet" icon={X} onClick={() => setParams(NO_FILTERS)}>
          Clear
        </Button>
      )}
    </div>
  );
}

/** Shows `children` for a list that is empty, and another message for one that the filters emptied. */
function EmptyList({ children }: { children?: ReactNode }): ReactNode {
  if (!useFiltered()) return children;
  return (
    <div className="empty-state">
      <p>Nothing matches these filters.</p>
      <Button onClick={() => setParams(NO_FILTERS)}>Clear the filters</Button>
    </div>
  );
}

export function NoWorkYet({ children, ...empty }: { title: string; icon: LucideIcon; children: string }): ReactNode {
  const agents = links.project(useProject().project.id, { tab: 'agents' });
  return (
    <EmptyList>
      <Empty {...empty} actions={<LinkButton href={agents}>Go to the agents</LinkButton>}>
        {children}
      </Empty>
    </EmptyList>
  );
}
