import { useCallback, useMemo, useState } from 'react';
import { useCommands } from '../../../state/commands';

/** A place in a transcript: a request, or one row of it. A new object scrolls there again. */
export interface Place {
  request: number;
  entry?: string;
  /** The user asked for this place, so it is marked. */
  marked?: boolean;
}

/** Where the transcript stands: at the cut or at its row `entry`, until the user jumps elsewhere or the cut moves. */
export function useReading(cut: number, total: number, entry?: string): [Place, (request: number) => void] {
  const start = useMemo(() => ({ request: cut, entry, marked: entry !== undefined }), [cut, entry]);
  const [jump, setJump] = useState<{ from: Place; to: Place }>();
  const place = jump?.from === start ? jump.to : start;
  const jumpTo = useCallback((request: number) => setJump({ from: start, to: { request, marked: true } }), [start]);
  useCommands([
    { title: 'Read the next request', keys: 'j', run: () => jumpTo(Math.min(total, place.request + 1)) },
    { title: 'Read the previous request', keys: 'k', run: () => jumpTo(Math.max(1, place.request - 1)) },
  ]);
  return [place, jumpTo];
}
