// The library's tasks, to filter, sort, group and choose from. The address holds all of that but the choice.
import { SearchX } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { groupBy } from '../../../../src-main/lib/collections';
import { baseName } from '../../../../src-main/lib/paths';
import { count } from '../../../../src-main/lib/words';
import { describeAge } from '../../../lib/time';
import { useCommands } from '../../../state/commands';
import { useEntered } from '../../../state/entered';
import { links, setParams, useRoute } from '../../../state/route';
import { ActionButton, Button, type UserAction } from '../../../ui/Button';
import { Badge, Empty } from '../../../ui/feedback';
import { SearchBox, Select } from '../../../ui/fields';
import { ListCell, type ListRow, type RowChoice, RowList } from '../../../ui/RowList';
import { describeProject, projectHeading } from '../../sessions/project-heading';
import { StatusBadge } from '../StatusBadge';
import {
  arrangeTasks,
  describeTask,
  ORDER_NAMES,
  STATUSES,
  type TaskSort,
  type TaskRow,
  type TaskView,
} from './task-rows';

function useTaskView(): TaskView {
  const { q = '', status, sort = '', group } = useRoute(({ params }) => params);
  return {
    query: q,
    status: STATUSES.find((known) => known === status) ?? '',
    order: Object.hasOwn(ORDER_NAMES, sort) ? (sort as TaskSort) : 'updated',
    grouped: group !== 'none',
  };
}

function ViewControls({ view: { query, status, order, grouped } }: { view: TaskView }): ReactNode {
  const search = useRef<HTMLInputElement>(null);
  const toggleGroups = (): void => setParams({ group: grouped ? 'none' : undefined });
  useCommands([
    { title: 'Find a task', keys: '/', run: () => search.current?.select() },
    { title: grouped ? 'Show the tasks as one list' : 'Group the tasks by project', keys: 'g', run: toggleGroups },
  ]);
  return (
    <div className="task-tools bar">
      <SearchBox
        ref={search}
        label="Find a task"
        keys="/"
        value={query}
        onChange={(text) => setParams({ q: text || undefined })}
        onKeyDown={({ key, currentTarget }) => (key === 'Enter' || key === 'ArrowDown') && currentTarget.blur()}
      />
      <Select
        aria-label="Status"
        value={status}
        options={['', ...STATUSES]}
        nameOf={(name) => name || 'Any status'}
        onChange={(name) => setParams({ status: name || undefined })}
      />
      <Select
        aria-label="Sort by"
        value={order}
        options={Object.keys(ORDER_NAMES) as TaskSort[]}
        nameOf={(name) => ORDER_NAMES[name]}
        onChange={(sort) => setParams({ sort })}
      />
      <label className="row">
        <input type="checkbox" checked={grouped} onChange={toggleGroups} />
        Group by project
      </label>
    </div>
  );
}

function TaskCells({ task, grouped }: { task: TaskRow; grouped: boolean }): ReactNode {
  const { version, request, updated, status, sessionTitle, projectRoot, isRejected } = task;
  return (
    <>
      <strong className="truncate">{describeTask(task)}</strong>
      <Badge>version {version}</Badge>
      {isRejected && <Badge tone="bad">rejected in review</Badge>}
      <span className="grow" />
      <ListCell width={90}>
        <StatusBadge status={status} />
      </ListCell>
      {!grouped && <ListCell width={130}>{baseName(projectRoot)}</ListCell>}
      <ListCell width={220}>{sessionTitle}</ListCell>
      <ListCell width={90} end>
        {request !== undefined && `request ${request}`}
      </ListCell>
      <ListCell width={110} end>
        {describeAge(updated)}
      </ListCell>
    </>
  );
}

interface TaskListProps {
  tasks: TaskRow[];
  /** What can be done with several tasks. Each is given those that are chosen and in view. */
  actions: (Pick<UserAction, 'title' | 'icon'> & { run: (chosen: TaskRow[]) => void })[];
}

export function TaskList({ tasks, actions }: TaskListProps): ReactNode {
  const view = useTaskView();
  const [marked, setMarked] = useEntered<string[]>('chosen tasks', []);
  const shown = arrangeTasks(tasks, view);
  const chosen = shown.filter(({ id }) => marked.includes(id));
  function choiceFor(label: string, some: TaskRow[]): RowChoice {
    const ids = some.map(({ id }) => id);
    const checked = ids.length > 0 && ids.every((id) => marked.includes(id));
    const toggle = (): void => setMarked(checked ? marked.filter((id) => !ids.includes(id)) : [...marked, ...ids]);
    return { label, checked, toggle };
  }
  const all = choiceFor('Choose all in view', shown);
  const buttons = actions.map(({ run, ...action }) => ({
    ...action,
    disabled: chosen.length === 0,
    run: () => run(chosen),
  }));
  useCommands([{ title: 'Choose all tasks in view, or none', keys: 'a', run: all.toggle }, ...buttons]);

  const toRow = (task: TaskRow): ListRow => ({
    key: task.id,
    open: links.task(task.id),
    choice: choiceFor(`Choose ${describeTask(task)}`, [task]),
    content: () => <TaskCells task={task} grouped={view.grouped} />,
  });
  const rows = view.grouped
    ? [...groupBy(shown, ({ projectRoot }) => projectRoot)].flatMap(([root, some]) => [
        {
          ...projectHeading(root, count(some.length, 'task')),
          choice: choiceFor(`Choose all of ${describeProject(root)}`, some),
        },
        ...some.map(toRow),
      ])
    : shown.map(toRow);
  const total =
    shown.length < tasks.length ? `${shown.length} of ${count(tasks.length, 'task')}` : count(tasks.length, 'task');
  const clear = <Button onClick={() => setParams({ q: undefined, status: undefined })}>Clear the filters</Button>;
  return (
    <>
      <ViewControls view={view} />
      <div className="task-tools bar">
        <input type="checkbox" aria-label={all.label} checked={all.checked} onChange={all.toggle} />
        <span className="grow faint" role="status">
          {chosen.length > 0 ? `${total}, ${chosen.length} chosen` : total}
        </span>
        {buttons.map((button) => (
          <ActionButton key={button.title} {...button} />
        ))}
      </div>
      {shown.length > 0 ? (
        <RowList label="Tasks" rows={rows} />
      ) : (
        <Empty icon={SearchX} title="No task matches" actions={clear} />
      )}
    </>
  );
}
