import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { CheckReport } from '../../../../src-main/features/authoring/shared/check';
import { useDebounced } from '../../../lib/useDebounced';
import { routeQueries } from '../../../rpc/queries';
import { useSaves } from '../../../rpc/saves';
import { useParam } from '../../../state/route';
import type { OpenTask } from '../../tasks/useTask';

const DEBOUNCE_MS = 600;
const checkQueries = routeQueries('tasks', 'check', ['problems']);

export interface LiveCheck {
  query: UseQueryResult<CheckReport>;
  /** The report is about the task as it is on screen. */
  current: boolean;
}

/**
 * Checks again whenever the author pauses. A check reads the whole task, which is too much for every keystroke, and for
 * a large task too much while nobody looks at the result.
 */
export function useProblems({ id, pinned, text, isLarge }: OpenTask): LiveCheck {
  const written = JSON.stringify(text);
  const saving = useSaves(({ unsaved }) => unsaved.size > 0);
  const isShown = useParam('side') === 'check';
  const isDue = useDebounced(written, DEBOUNCE_MS) === written && !saving && (isShown || !isLarge);
  const query = useQuery({ ...checkQueries.problems({ task: id, version: pinned }), enabled: isDue });
  return { query, current: isDue && query.isSuccess && !query.isFetching };
}
