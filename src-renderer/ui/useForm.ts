import { useState } from 'react';
import { isSameValue } from '../../src-main/lib/align';
import type { MergeSide } from '../../src-main/lib/merge';

type Bind<Values> = <Name extends keyof Values>(name: Name) => FieldProps<Values[Name]>;

/** An edited field that was changed elsewhere too. */
export type FieldConflict<Value> = Record<MergeSide, Value> & { keep: (side: MergeSide) => void };

export interface FieldProps<Value> {
  value: Value;
  problem?: string;
  conflict?: FieldConflict<Value>;
  onChange: (value: Value) => void;
}

/** `base` is the saved value that the user knows an edit to replace. */
type Edits<Values> = { [Name in keyof Values]?: { mine: Values[Name]; base: Values[Name] } };

/**
 * A form's values, and a function that gives the props for one of its fields. A field follows `saved` until it is
 * edited, and has a conflict if `saved` changes after that, so saving the form undoes nothing unseen.
 */
export function useForm<Values extends object>(saved: Values): [Values, Bind<Values>] {
  const [edits, setEdits] = useState<Edits<Values>>({});
  const values = { ...saved };
  for (const name in edits) if (edits[name]) values[name] = edits[name].mine;

  const bind: Bind<Values> = (name) => {
    const value = values[name];
    const theirs = saved[name];
    const edit = edits[name];
    const base = edit && !isSameValue(value, theirs) ? edit.base : theirs;
    const set = (mine: typeof value, known: typeof value): void =>
      setEdits((old) => ({ ...old, [name]: isSameValue(mine, theirs) ? undefined : { mine, base: known } }));
    const keep = (side: MergeSide): void => set(side === 'mine' ? value : theirs, theirs);
    const conflict = isSameValue(base, theirs) ? undefined : { mine: value, theirs, keep };
    return { value, conflict, onChange: (mine) => set(mine, base) };
  };
  return [values, bind];
}
