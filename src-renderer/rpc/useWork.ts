import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import type { CallOptions } from './client';

/** A mutation that is aborted when its dialog closes, so that it can neither finish nor fail unseen. */
export function useWork<Result>(
  work: (call: CallOptions) => Promise<Result>,
  onSuccess?: (result: Result) => void,
): UseMutationResult<Result, Error, void> {
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  return useMutation({
    mutationFn: () => work({ signal: (running.current = new AbortController()).signal }),
    onSuccess,
  });
}
