import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { CheckReport } from '../../../../src-main/features/authoring/shared/check';
import { useDebounced } from '../../../lib/useDebounced';
import { routeQueries } from '../../../rpc/queries';
import { useSaves } from '../../../rpc/saves';
import type { OpenTask } from '../../tasks/useTask';

const DEBOUNCE_MS = 600;
const checkQueries = routeQueries('tasks', 'check', ['problems']);

export interface LiveCheck {
  query: UseQueryResult<CheckReport>;
  /** The report is about the task as it is on screen. */
  current: boolean;
}

/** Checks again whenever the author pauses. A check reads the whole task, which is too much for every keystroke. */
export function useProblems({ id, pinned, text }: OpenTask): LiveCheck {
  const written = JSON.stringify(text);
  const saving = useSaves(({ unsaved }) => unsaved.size > 0);
  const isIdle = useDebounced(written, DEBOUNCE_MS) === written && !saving;
  const query = useQuery({ ...checkQueries.problems({ task: id, version: pinned }), enabled: isIdle });
  return { query, current: isIdle && query.isSuccess && !query.isFetching };
}
