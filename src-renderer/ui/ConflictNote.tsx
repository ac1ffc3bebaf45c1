import { createContext, type ReactNode, useContext, useEffect } from 'react';
import { Conflicts } from './Conflicts';
import { Callout } from './feedback';
import type { FieldConflict } from './useForm';

/** Changes the count of open conflicts in the dialog around a field. */
export const CountConflicts = createContext<((change: number) => void) | undefined>(undefined);

interface ConflictNoteProps<Value> {
  label: string;
  conflict: FieldConflict<Value>;
  describe?: (value: Value) => string;
}

/** Shows both values of a field, and keeps its dialog from saving until one is chosen. */
export function ConflictNote<Value>({ label, conflict, describe = String }: ConflictNoteProps<Value>): ReactNode {
  const count = useContext(CountConflicts);
  useEffect(() => {
    count?.(1);
    return () => count?.(-1);
  }, [count]);
  const mine = describe(conflict.mine) || null;
  const theirs = describe(conflict.theirs) || null;
  return (
    <Callout tone="bad">
      Another window or command has changed this too.
      <Conflicts conflicts={[{ place: label, mine, theirs }]} onKeep={conflict.keep} />
    </Callout>
  );
}
