import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { TaskPart } from '../../../../src-main/features/tasks/shared/task';
import type { RouteOutput } from '../../../rpc/client';
import { taskQueries } from '../queries';
import type { OpenTask } from '../useTask';

type TaskFile = RouteOutput<ReturnType<typeof taskQueries.file>['queryFn']>;

export function useTaskFile(
  { id, pinned }: OpenTask,
  part: TaskPart,
  path: string,
  whole = false,
): UseQueryResult<TaskFile> {
  return useQuery({
    ...taskQueries.file({ id, version: pinned, part, path, whole }),
    placeholderData: keepPreviousData,
  });
}

export interface PartProps {
  task: OpenTask;
  path: string | undefined;
  onSelect: (path?: string) => void;
}
