import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { api } from '../../rpc/client';
import { ErrorNote } from '../../ui/feedback';

interface MarkSeenProps {
  /** A run from a verdict table has none. */
  result?: string;
  /** Changes when other verdicts are shown. */
  shown: unknown;
}

/** Goes with whatever names a result's verdicts, since a later decision on them is not blind. */
export function MarkSeen({ result, shown }: MarkSeenProps): ReactNode {
  const { mutate, error } = useMutation({ mutationFn: (id: string) => api.review.markSeen({ result: id }) });
  useEffect(() => {
    if (result !== undefined) mutate(result);
  }, [mutate, result, shown]);
  return <ErrorNote error={error} />;
}
