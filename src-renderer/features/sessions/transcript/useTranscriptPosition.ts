import { useCallback, useMemo, useState } from 'react';
import { useCommands } from '../../../state/commands';

/** A place in a transcript: a request, or one row of it. A new object scrolls there again. */
export interface TranscriptPosition {
  request: number;
  entry?: string;
  /** The search that found `entry`. */
  query?: string;
  /** The user asked for this place, so it is marked. */
  marked?: boolean;
}

/** The transcript's scroll position: the cut or its row `entry`, until the user jumps elsewhere or the cut moves. */
export function useTranscriptPosition(
  cut: number,
  total: number,
  entry?: string,
  query?: string,
): [TranscriptPosition, (request: number) => void] {
  const start = useMemo(() => ({ request: cut, entry, query, marked: entry !== undefined }), [cut, entry, query]);
  const [jump, setJump] = useState<{ from: TranscriptPosition; to: TranscriptPosition }>();
  const place = jump?.from === start ? jump.to : start;
  const jumpTo = useCallback((request: number) => setJump({ from: start, to: { request, marked: true } }), [start]);
  useCommands([
    { title: 'Read the next request', keys: 'j', run: () => jumpTo(Math.min(total, place.request + 1)) },
    { title: 'Read the previous request', keys: 'k', run: () => jumpTo(Math.max(1, place.request - 1)) },
  ]);
  return [place, jumpTo];
}

export function compareToCut(position: number, cut: number): 'before' | 'at' | 'after' {
  if (position === cut) return 'at';
  return position < cut ? 'before' : 'after';
}
