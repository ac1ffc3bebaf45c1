import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { TaskPart } from '../../../../src-main/model/task';
import type { Answer } from '../../../rpc/client';
import { read } from '../../../rpc/queries';
import type { OpenTask } from '../useTask';

type TaskFile = Answer<ReturnType<typeof read.taskFile>['queryFn']>;

export function useTaskFile(
  { id, pinned }: OpenTask,
  part: TaskPart,
  path: string,
  whole = false,
): UseQueryResult<TaskFile> {
  return useQuery({ ...read.taskFile({ id, version: pinned, part, path, whole }), placeholderData: keepPreviousData });
}

export interface PartProps {
  task: OpenTask;
  path: string | undefined;
  onSelect: (path?: string) => void;
}
