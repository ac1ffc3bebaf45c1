import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import type { CallOptions } from './client';
import { refresh } from './queries';
import { isConflict } from './saves';

/**
 * A mutation that runs once at a time, and is aborted when its dialog closes, so that it can neither finish nor fail
 * unseen.
 */
export function useWork<Result, Input = void>(
  work: (call: CallOptions, input: Input) => Promise<Result>,
  onSuccess?: (result: Result) => void,
): UseMutationResult<Result, Error, Input> {
  const running = useRef<AbortController>(null);
  // `isPending` turns true only at a later render, by when a second press may have come.
  const isStarted = useRef(false);
  useEffect(() => () => running.current?.abort(), []);
  const mutation = useMutation({
    mutationFn: (input: Input) => work({ signal: (running.current = new AbortController()).signal }, input),
    onSuccess,
    // The page has missed a change, and has to show it before the user can try again.
    onError: (error) => isConflict(error) && refresh(),
    onSettled: () => void (isStarted.current = false),
  });
  const mutate: typeof mutation.mutate = (...call) => {
    if (isStarted.current) return;
    isStarted.current = true;
    mutation.mutate(...call);
  };
  return { ...mutation, mutate };
}
