import { type ReactNode, useState } from 'react';
import { Button } from './Button';

interface DataTableProps<Row> {
  label: string;
  header: ReactNode[];
  rows: Row[];
  cells: (row: Row) => ReactNode[];
  /** How many columns, from the left, hold words. The rest hold numbers. */
  words?: number;
  /** How many rows are shown at first. */
  initialRows?: number;
}

const MORE_ROWS = 200;

/** The header row of a hand-written table. A column has a name, a name with a tooltip, or no header. */
export function TableHead({ columns }: { columns: (string | { name: string; title: string } | null)[] }): ReactNode {
  const cells = columns.map((column, at) => {
    if (column === null) return <td key={at} />;
    const { name, title } = typeof column === 'string' ? { name: column, title: undefined } : column;
    return (
      <th key={at} title={title}>
        {name}
      </th>
    );
  });
  return (
    <thead>
      <tr>{cells}</tr>
    </thead>
  );
}

/** A table that says how many rows it holds back, and shows them on request. */
export function DataTable<Row>({
  label,
  header,
  rows,
  cells,
  words = 1,
  initialRows = 40,
}: DataTableProps<Row>): ReactNode {
  const [shown, setShown] = useState(initialRows);
  const isNumber = (column: number): true | undefined => column >= words || undefined;
  return (
    <div className="data-table card">
      <table aria-label={label}>
        <thead>
          <tr>
            {header.map((name, column) => (
              <th key={column} scope="col" data-number={isNumber(column)}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            <tr key={index}>
              {cells(row).map((cell, column) => (
                <td key={column} data-number={isNumber(column)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <p className="row faint">
          {shown} of {rows.length.toLocaleString('en')} rows
          <Button variant="quiet" onClick={() => setShown(shown + MORE_ROWS)}>
            Show more
          </Button>
        </p>
      )}
    </div>
  );
}
