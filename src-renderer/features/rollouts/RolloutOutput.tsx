import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { api } from '../../rpc/client';
import { ErrorNote } from '../../ui/feedback';

/** How far from the end, in pixels, still counts as reading the end. */
const NEAR_END = 24;

/** Follows the output's end, unless the reader has scrolled up. */
export function RolloutOutput({ text, empty }: { text: string; empty: string }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <pre
      ref={box}
      className="rollout-output scroll"
      role="log"
      aria-label="Output"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < NEAR_END;
      }}
    >
      {text || <span className="faint">{empty}</span>}
    </pre>
  );
}

export function LiveOutput({ id, known }: { id: string; known: string }): ReactNode {
  const [latest, setLatest] = useState<{ output?: string; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const watching = new AbortController();
    const watch = async (): Promise<void> => {
      for await (const { output } of await api.rollouts.watch({ id }, { signal: watching.signal }))
        setLatest({ output });
    };
    watch().catch((error: unknown) => watching.signal.aborted || setLatest((last) => ({ ...last, error })));
    return () => watching.abort();
  }, [id, attempt]);
  return (
    <>
      <div className="banners">
        <ErrorNote error={latest.error} retry={() => setAttempt(attempt + 1)} />
      </div>
      <RolloutOutput text={latest.output ?? known} empty="No output yet." />
    </>
  );
}
