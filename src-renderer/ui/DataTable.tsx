import { type ReactNode, useState } from 'react';
import { Button } from './Button';

interface FiguresProps<Row> {
  label: string;
  header: ReactNode[];
  rows: Row[];
  cells: (row: Row) => ReactNode[];
  /** How many columns, from the left, hold words. The rest hold numbers. */
  words?: number;
  /** How many rows are shown at first. */
  most?: number;
}

const MORE = 200;

/** A table that says how many rows it holds back, and shows them on request. */
export function Figures<Row>({ label, header, rows, cells, words = 1, most = 40 }: FiguresProps<Row>): ReactNode {
  const [shown, setShown] = useState(most);
  const isNumber = (column: number): true | undefined => column >= words || undefined;
  return (
    <div className="report-table card">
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
          <Button variant="quiet" onClick={() => setShown(shown + MORE)}>
            Show more
          </Button>
        </p>
      )}
    </div>
  );
}
