import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { CheckReport } from '../../../../src-main/model/check';
import { api } from '../../../rpc/client';
import { useSaves } from '../../../rpc/saves';
import type { OpenTask } from '../../tasks/useTask';
import { useSettled } from '../../../lib/useDebounced';

const REST_MS = 600;

export interface LiveCheck {
  query: UseQueryResult<CheckReport>;
  /** The report is about the task as it is on screen. */
  current: boolean;
}

/** Checks again whenever the author pauses. A check reads the whole task, which is too much for every keystroke. */
export function useProblems({ id, pinned, text }: OpenTask): LiveCheck {
  const written = JSON.stringify(text);
  const saving = useSaves(({ unsaved }) => unsaved.size > 0);
  const resting = useSettled(written, REST_MS) === written && !saving;
  const query = useQuery({
    queryKey: ['tasks', 'problems', id, pinned],
    queryFn: ({ signal }) => api.check.problems({ task: id, version: pinned }, { signal }),
    enabled: resting,
  });
  return { query, current: resting && query.isSuccess && !query.isFetching };
}
