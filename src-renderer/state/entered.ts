// What was entered in a form and not sent yet. It is kept outside React, so another tab or screen does not lose it.
import { create } from 'zustand';

export const useEnteredValues = create<Record<string, unknown>>(() => ({}));

/** Like `useState`, under a key that names the form and what it is about. Setting undefined forgets it. */
export function useEntered<Value>(key: string, initial: Value): [Value, (value: Value | undefined) => void] {
  const entered = useEnteredValues((values) => values[key]) as Value | undefined;
  return [entered ?? initial, (value) => useEnteredValues.setState({ [key]: value })];
}
