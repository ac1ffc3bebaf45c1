import { Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Callout } from './feedback';

interface Undo<Value> {
  change: (next: Value, what: string) => void;
  /** The offer to undo. It goes at the next edit, which undoing would throw away. */
  offer: ReactNode;
}

export function useUndo<Value>(value: Value, onChange: (value: Value) => void): Undo<Value> {
  const [last, setLast] = useState<{ before: Value; after: string; what: string }>();
  return {
    change(next, what) {
      setLast({ before: value, after: JSON.stringify(next), what });
      onChange(next);
    },
    offer: last && last.after === JSON.stringify(value) && (
      <Callout button={{ title: 'Undo', icon: Undo2, run: () => onChange(last.before) }}>{last.what}</Callout>
    ),
  };
}
