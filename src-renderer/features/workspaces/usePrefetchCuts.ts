// Prefetches the tree and draft of the neighbouring cuts, since the next move is most often one step.
import { useQueries } from '@tanstack/react-query';
import { useState } from 'react';
import { type CutRef, workspaceQueries } from './queries';

/** Trees are large, and a held arrow key leaves many behind. */
export const TREE_KEPT_MS = 5000;

const ignore = (): null => null;

/** How far `value` moved when it last changed. */
function useLastStep(value: number): number {
  const [last, setLast] = useState({ value, step: 0 });
  if (last.value !== value) setLast({ value, step: value - last.value });
  return last.step;
}

export function usePrefetchCuts(cut: CutRef, total: number, state: 'loading' | 'shown' | 'resting'): void {
  const step = useLastStep(cut.at);
  const neighbours = [cut.at + 1, cut.at - 1].filter((at) => at >= 1 && at <= total);
  useQueries({
    queries: neighbours.flatMap((at) => {
      // While a key is held, the engine replays the next step as the page draws this one.
      const enabled = state === 'resting' || (state === 'shown' && at === cut.at + step);
      return [
        { ...workspaceQueries.tree({ ...cut, at }), enabled, gcTime: TREE_KEPT_MS },
        { ...workspaceQueries.draft({ ...cut, at }), enabled },
      ];
    }),
    // Nothing shows them yet, so their arrival is no reason to draw.
    combine: ignore,
  });
}
