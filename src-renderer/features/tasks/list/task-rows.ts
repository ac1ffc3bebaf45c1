// Which tasks the list shows, and in what order.
import { baseName } from '../../../../src-main/lib/paths';
import { matchAllWords } from '../../../lib/lists';
import type { api, RouteOutput } from '../../../rpc/client';

export type TaskRow = RouteOutput<typeof api.tasks.list>[number] & {
  projectRoot: string;
  sessionTitle: string;
  isRejected: boolean;
};

export const STATUSES = ['draft', 'checked', 'approved'] as const;
export const ORDER_NAMES = { updated: 'Last edited', title: 'Title', status: 'Status', session: 'Session and request' };
export type TaskSort = keyof typeof ORDER_NAMES;

const { compare } = new Intl.Collator('en', { numeric: true });
const ORDERS: Record<TaskSort, (a: TaskRow, b: TaskRow) => number> = {
  updated: (a, b) => b.updated - a.updated,
  title: (a, b) => compare(a.title, b.title),
  status: (a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status),
  session: (a, b) =>
    compare(a.sessionTitle, b.sessionTitle) ||
    compare(a.session ?? '', b.session ?? '') ||
    (a.request ?? 0) - (b.request ?? 0),
};

export interface TaskView {
  query: string;
  /** Empty for any. */
  status: string;
  order: TaskSort;
  grouped: boolean;
}

export function arrangeTasks(tasks: TaskRow[], { query, status, order }: TaskView): TaskRow[] {
  const isMatch = matchAllWords(query);
  return tasks
    .filter(
      (task) =>
        (!status || task.status === status) &&
        isMatch(`${task.title} ${task.id} ${task.sessionTitle} ${baseName(task.projectRoot)}`),
    )
    .sort(ORDERS[order]);
}

export const describeTask = ({ title }: TaskRow): string => title || 'Untitled task';
