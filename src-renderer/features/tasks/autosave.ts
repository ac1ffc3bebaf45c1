// How a task's text and its check scripts are saved as they are typed.
import { mergeTaskText } from '../../../src-main/features/tasks/shared/merge-task';
import { NO_SETUP, type TaskText } from '../../../src-main/features/tasks/shared/task';
import { isSameValue } from '../../../src-main/lib/align';
import { createFileMerge } from '../../../src-main/lib/merge';
import { api, type RouteInput } from '../../rpc/client';
import { queryClient, type QuerySpec } from '../../rpc/queries';
import { defineAutosave } from '../../rpc/saves';
import { taskQueries } from './queries';

/** What any edit does to the task. Applied optimistically, before the engine confirms it. */
export const EDITED = { version: undefined, status: 'draft', stamp: '' } as const;

/** The screen goes back to the fetched data after a save, so that must not be from before it. */
async function updateFetched<Data>({ queryKey }: QuerySpec<Data>, update: (data: Data) => Data): Promise<void> {
  await queryClient.cancelQueries({ queryKey, exact: true });
  queryClient.setQueryData<Data>(queryKey, (data) => data && update(data));
  void queryClient.invalidateQueries({ queryKey, exact: true });
}

export const taskTextSaves = defineAutosave<string, TaskText>('task', {
  merge: () => mergeTaskText,
  async send({ target: id, base, value }) {
    const changed = (Object.keys(value) as (keyof TaskText)[]).filter((name) => !isSameValue(base[name], value[name]));
    const pick = (text: TaskText): Partial<TaskText> => Object.fromEntries(changed.map((name) => [name, text[name]]));
    const text = await api.tasks.edit({
      id,
      fields: pick(value),
      base: pick({ ...base, setup: base.setup ?? NO_SETUP }),
    });
    await updateFetched(taskQueries.get({ id }), (task) => ({ ...task, ...EDITED, text }));
  },
});

type FileTarget = Pick<RouteInput<typeof api.tasks.setFile>, 'id' | 'part' | 'path'>;

/** The value is null once the person has agreed to another editor's removal of the file. */
export const taskFileSaves = defineAutosave<FileTarget, string | null>('task-file', {
  merge: ({ path }) => createFileMerge(path),
  async send({ target, base, value: text }) {
    if (text === null) return;
    await api.tasks.setFile({ ...target, choose: { choice: 'text', text }, base });
    await updateFetched(taskQueries.file({ ...target, whole: false }), (file) =>
      file.view.form === 'text' ? { ...file, view: { ...file.view, text } } : file,
    );
  },
});
