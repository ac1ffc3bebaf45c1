import { useQuery } from '@tanstack/react-query';
import { ListChecks } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { toggleItem } from '../../../lib/lists';
import { links } from '../../../state/route';
import { Button, LinkButton } from '../../../ui/Button';
import { Choice } from '../../../ui/Choice';
import { Empty, Loaded } from '../../../ui/feedback';
import { SearchBox } from '../../../ui/fields';
import { taskQueries } from '../../tasks/queries';

interface TaskChoicesProps {
  chosen: string[];
  /** Tasks that are not offered. */
  except?: string[];
  onChange: (chosen: string[]) => void;
}

export function TaskChoices({ chosen, except = [], onChange }: TaskChoicesProps): ReactNode {
  const [sought, setSought] = useState('');
  return (
    <Loaded query={useQuery(taskQueries.list())}>
      {(tasks) => {
        const offered = tasks.filter(({ id }) => !except.includes(id));
        if (offered.length === 0) {
          const action = <LinkButton href={links.sessions()}>Pick a session</LinkButton>;
          return (
            <Empty
              icon={ListChecks}
              title={tasks.length > 0 ? 'The suite has every task' : 'No tasks yet'}
              actions={action}
            >
              Open a session, move the cut to a request, and choose “Cut task”.
            </Empty>
          );
        }
        const shown = offered.filter(({ title }) => title.toLowerCase().includes(sought.trim().toLowerCase()));
        return (
          <div className="stack" role="group" aria-label="Tasks">
            <div className="row">
              <div className="grow">
                <SearchBox label="Find a task" value={sought} onChange={setSought} />
              </div>
              <span className="faint">
                {chosen.length} of {offered.length} chosen
              </span>
              <Button onClick={() => onChange([...new Set([...chosen, ...shown.map(({ id }) => id)])])}>All</Button>
              <Button onClick={() => onChange([])}>None</Button>
            </div>
            <div className="option-rows card">
              {shown.map(({ id, title, request }) => (
                <Choice
                  key={id}
                  label={title || 'Untitled task'}
                  hint={request === undefined ? id : `${id} · request ${request}`}
                  checked={chosen.includes(id)}
                  onChange={() => onChange(toggleItem(chosen, id))}
                />
              ))}
              {shown.length === 0 && <p className="faint padded">No task has that in its title.</p>}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}
