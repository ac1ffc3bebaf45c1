import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { TaskText } from '../../../src-main/model/task';
import { api } from '../../rpc/client';
import { queryClient, read, type TaskDetail } from '../../rpc/queries';
import { baseOf, type Keep, rebase, saveNow, saveSoon, useSaves } from '../../rpc/saves';

/** A task on screen: its draft, or one of its versions. */
export interface OpenTask extends TaskDetail {
  /** Set while a version is shown, which cannot be edited. */
  pinned?: number;
  edit: (fields: Partial<TaskText>) => void;
}

/** What any edit does, before the engine has said so. */
const EDITED = { version: undefined, status: 'draft', stamp: '' } as const;

const keyOf = (id: string): string => `task ${id}`;

/** `shown` is the text that the person changed. */
function editTask(id: string, shown: TaskText, changed: Partial<TaskText>): void {
  const fields = { ...(useSaves.getState().unsaved.get(keyOf(id))?.value as Partial<TaskText>), ...changed };
  const began = (): Partial<TaskText> | undefined => baseOf(keyOf(id)) as Partial<TaskText> | undefined;
  const before = Object.fromEntries(Object.keys(changed).map((name) => [name, shown[name as keyof TaskText]]));
  async function send(keep?: Keep): Promise<void> {
    await api.tasks.edit({ id, fields, base: began(), keep });
    rebase(keyOf(id), { ...began(), ...fields });
    // The screen goes back to the fetched text now, so that text must not be from before this save.
    const { queryKey } = read.task({ id });
    await queryClient.cancelQueries({ queryKey, exact: true });
    queryClient.setQueryData(queryKey, (task) => task && { ...task, ...EDITED, text: { ...task.text, ...fields } });
    void queryClient.invalidateQueries({ queryKey, exact: true });
  }
  saveSoon(keyOf(id), { value: fields, base: { ...before, ...began() }, send });
}

/** For work in which the engine edits the draft. It starts from all that was typed, and ends with the screen up to date. */
export async function changeDraft<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
  await saveNow();
  const result = await work();
  await queryClient.invalidateQueries({ queryKey: read.task({ id }).queryKey, exact: true });
  return result;
}

/** The task with every edit that was typed, saved yet or not. */
export function useTask(id: string, pinned: number | undefined): [OpenTask | undefined, UseQueryResult<TaskDetail>] {
  const query = useQuery(read.task({ id, version: pinned }));
  const typed = useSaves(({ unsaved }) => unsaved.get(keyOf(id))?.value) as Partial<TaskText> | undefined;
  if (!query.data) return [undefined, query];
  const edits = typed && pinned === undefined && { text: { ...query.data.text, ...typed }, ...EDITED };
  const shown = { ...query.data, ...edits };
  return [{ ...shown, pinned, edit: (fields) => editTask(id, shown.text, fields) }, query];
}
