import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { TaskText } from '../../../src-main/features/tasks/shared/task';
import type { api, RouteOutput } from '../../rpc/client';
import { queryClient } from '../../rpc/queries';
import { saveNow, useSaves } from '../../rpc/saves';
import { EDITED, taskTextSaves } from './autosave';
import { taskQueries } from './queries';

type TaskDetail = RouteOutput<typeof api.tasks.get>;

/** A task on screen: its draft, or one of its versions. */
export interface OpenTask extends TaskDetail {
  /** Set while a version is shown, which cannot be edited. */
  pinned?: number;
  edit: (fields: Partial<TaskText>) => void;
}

/** Runs work in which the engine edits the draft: saves what was typed first, and refetches the task after. */
export async function changeDraft<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
  await saveNow();
  const result = await work();
  await queryClient.invalidateQueries({ queryKey: taskQueries.get({ id }).queryKey, exact: true });
  return result;
}

/** The task with every edit that was typed, saved yet or not. */
export function useTask(id: string, pinned: number | undefined): [OpenTask | undefined, UseQueryResult<TaskDetail>] {
  const query = useQuery(taskQueries.get({ id, version: pinned }));
  const typed = useSaves(taskTextSaves.selectUnsaved(id));
  if (!query.data) return [undefined, query];
  const shown = { ...query.data, ...(typed && pinned === undefined && { text: typed, ...EDITED }) };
  const edit: OpenTask['edit'] = (fields) => taskTextSaves.edit(id, shown.text, (text) => ({ ...text, ...fields }));
  return [{ ...shown, pinned, edit }, query];
}
