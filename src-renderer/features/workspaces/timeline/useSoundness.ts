import { useQueries } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { Soundness } from '../../../../src-main/model/tree';
import { queryClient, read } from '../../../rpc/queries';

/** Cuts are asked for in runs of this many, so that little is lost when one is cancelled. */
const RUN = 4;

/** How sound the cuts in view are. Each costs the engine a replay, so the work gives way while the cut moves. */
export function useSoundness(
  session: string,
  inView: number[],
  resting: boolean,
): { cuts: Map<number, Soundness>; error: unknown } {
  const starts = [...new Set(inView.map((n) => n - ((n - 1) % RUN)))];
  const answers = useQueries({
    queries: starts.map((from) => ({ ...read.soundness({ session, from, to: from + RUN - 1 }), enabled: resting })),
  });
  useEffect(() => {
    if (!resting) void queryClient.cancelQueries({ queryKey: ['sessions', 'soundness'] });
  }, [resting]);
  return {
    cuts: new Map(answers.flatMap(({ data = [] }) => data.map((cut) => [cut.request, cut]))),
    error: answers.find(({ error }) => error)?.error,
  };
}
