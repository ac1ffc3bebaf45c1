import { useState } from 'react';
import { alignLists, isSameValue, type Resemblance } from '../../src-main/lib/align';

/** A key for each row of a list whose rows have no ids. It stays with its row, so that the focus and the caret do. */
export function useRowKeys<Row>(rows: Row[], resemblance: Resemblance<Row>): number[] {
  const [last, setLast] = useState({ rows, keys: [...rows.keys()], unused: rows.length });
  if (isSameValue(last.rows, rows)) return last.keys;
  const keys = alignLists(last.rows, rows, resemblance).map(
    (origin, index) => last.keys[origin ?? -1] ?? last.unused + index,
  );
  setLast({ rows, keys, unused: last.unused + rows.length });
  return keys;
}
