import Papa from 'papaparse';
import { type ReactNode, useMemo } from 'react';
import { Callout } from '../feedback';

const MAX_ROWS = 500;
const MAX_COLUMNS = 60;

export function CsvPreview({ text }: { text: string }): ReactNode {
  const { data, errors } = useMemo(
    () => Papa.parse<string[]>(text, { preview: MAX_ROWS + 2, skipEmptyLines: true }),
    [text],
  );
  const [header = [], ...rows] = data.map((row) => row.slice(0, MAX_COLUMNS));
  const isTruncated = rows.length > MAX_ROWS || data.some((row) => row.length > MAX_COLUMNS);
  const quoteError = errors.find(({ type }) => type === 'Quotes');
  return (
    <>
      <div className="banners">
        {quoteError && (
          <Callout tone="warn">{quoteError.message}. The table may be misread, so check the source.</Callout>
        )}
        {isTruncated && (
          <Callout>
            The preview stops at {MAX_ROWS} rows and {MAX_COLUMNS} columns. The source has the rest.
          </Callout>
        )}
      </div>
      <div className="scroll" tabIndex={0}>
        <table className="csv">
          <thead>
            <tr>
              {header.map((cell, column) => (
                <th key={column}>{cell}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, MAX_ROWS).map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
