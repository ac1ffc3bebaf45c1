import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { TaskText } from '../../../src-main/features/tasks/shared/task';
import { api, type RouteOutput } from '../../rpc/client';
import { queryClient } from '../../rpc/queries';
import { type ConflictChoice, getEditBase, saveNow, saveSoon, setEditBase, useSaves } from '../../rpc/saves';
import { taskQueries } from './queries';

type TaskDetail = RouteOutput<typeof api.tasks.get>;

/** A task on screen: its draft, or one of its versions. */
export interface OpenTask extends TaskDetail {
  /** Set while a version is shown, which cannot be edited. */
  pinned?: number;
  edit: (fields: Partial<TaskText>) => void;
}

/** What any edit does to the task. Applied optimistically, before the engine confirms it. */
const EDITED = { version: undefined, status: 'draft', stamp: '' } as const;

const getSaveKey = (id: string): string => `task ${id}`;

/** `shown` is the text that the person changed. */
function editTask(id: string, shown: TaskText, changed: Partial<TaskText>): void {
  const fields = { ...(useSaves.getState().unsaved.get(getSaveKey(id))?.value as Partial<TaskText>), ...changed };
  const getBase = (): Partial<TaskText> | undefined => getEditBase(getSaveKey(id)) as Partial<TaskText> | undefined;
  const before = Object.fromEntries(Object.keys(changed).map((name) => [name, shown[name as keyof TaskText]]));
  async function send(keep?: ConflictChoice): Promise<void> {
    await api.tasks.edit({ id, fields, base: getBase(), keep });
    setEditBase(getSaveKey(id), { ...getBase(), ...fields });
    // The screen goes back to the fetched text now, so that text must not be from before this save.
    const { queryKey } = taskQueries.get({ id });
    await queryClient.cancelQueries({ queryKey, exact: true });
    queryClient.setQueryData(queryKey, (task) => task && { ...task, ...EDITED, text: { ...task.text, ...fields } });
    void queryClient.invalidateQueries({ queryKey, exact: true });
  }
  saveSoon(getSaveKey(id), { value: fields, base: { ...before, ...getBase() }, send });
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
  const typed = useSaves(({ unsaved }) => unsaved.get(getSaveKey(id))?.value) as Partial<TaskText> | undefined;
  if (!query.data) return [undefined, query];
  const edits = typed && pinned === undefined && { text: { ...query.data.text, ...typed }, ...EDITED };
  const shown = { ...query.data, ...edits };
  return [{ ...shown, pinned, edit: (fields) => editTask(id, shown.text, fields) }, query];
}
