import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';

/** A dialog's work. Closing the dialog cancels it, so it can neither end unseen nor fail unseen. */
export function useWork<Result>(
  work: (call: { signal: AbortSignal }) => Promise<Result>,
  onSuccess?: (result: Result) => void,
): UseMutationResult<Result, Error, void> {
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  return useMutation({
    mutationFn: () => work({ signal: (running.current = new AbortController()).signal }),
    onSuccess,
  });
}
