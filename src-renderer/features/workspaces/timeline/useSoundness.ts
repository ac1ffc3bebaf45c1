import { useQueries } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { CutSoundness } from '../../../../src-main/features/replay/shared/file-tree';
import { queryClient } from '../../../rpc/queries';
import { workspaceQueries } from '../queries';

/** Cuts are fetched in batches of this many, so that little is lost when one is cancelled. */
const BATCH_SIZE = 4;

/** How sound the cuts in view are. Each costs the engine a replay, so the work gives way while the cut moves. */
export function useSoundness(
  session: string,
  inView: number[],
  resting: boolean,
): { cuts: Map<number, CutSoundness>; error: unknown } {
  const starts = [...new Set(inView.map((n) => n - ((n - 1) % BATCH_SIZE)))];
  const answers = useQueries({
    queries: starts.map((from) => ({
      ...workspaceQueries.soundness({ session, from, to: from + BATCH_SIZE - 1 }),
      enabled: resting,
    })),
  });
  useEffect(() => {
    if (!resting) void queryClient.cancelQueries({ queryKey: ['sessions', 'soundness'] });
  }, [resting]);
  return {
    cuts: new Map(answers.flatMap(({ data = [] }) => data.map((cut) => [cut.request, cut]))),
    error: answers.find(({ error }) => error)?.error,
  };
}
