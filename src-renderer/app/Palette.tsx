import { useQuery } from '@tanstack/react-query';
import { Command as Cmdk } from 'cmdk';
import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { suiteQueries } from '../features/rollouts/queries';
import { sessionQueries } from '../features/sessions/queries';
import { taskQueries } from '../features/tasks/queries';
import { matchAllWords } from '../lib/lists';
import { availableCommands, type Command } from '../state/commands';
import { links, navigate } from '../state/route';
import { KeyHint } from '../ui/Button';

const MAX_LINKS = 6;

const usePalette = create<{ commands?: Command[] }>(() => ({}));

export function openPalette(): void {
  usePalette.setState({ commands: availableCommands().filter(({ run }) => run !== openPalette) });
}

const close = (): void => usePalette.setState({ commands: undefined });

export function Palette(): ReactNode {
  const { commands } = usePalette();
  return (
    commands && (
      <Cmdk.Dialog
        open
        loop
        label="Commands"
        shouldFilter={false}
        vimBindings={false}
        overlayClassName="scrim"
        contentClassName="dialog palette"
        onOpenChange={close}
      >
        <Choices commands={commands} />
      </Cmdk.Dialog>
    )
  );
}

function Choices({ commands }: { commands: Command[] }): ReactNode {
  const [query, setQuery] = useState('');
  const isMatch = matchAllWords(query);
  const matches = ({ title }: { title: string }): boolean => isMatch(title);
  const toLinks = (things: { id: string; title: string }[] = [], linkTo: (id: string) => string): Command[] =>
    things
      .filter(matches)
      .slice(0, MAX_LINKS)
      .map(({ id, title }) => ({ title, run: () => navigate(linkTo(id)) }));
  const search = { title: `Search all sessions for “${query}”`, run: () => navigate(links.sessions({ q: query })) };
  const own = commands.filter((command) => !command.everywhere && matches(command));
  const isOwn = ({ title }: Command): boolean => own.some((command) => command.title === title);
  const groups: Record<string, Command[]> = {
    'This screen': own,
    Everywhere: commands.filter((command) => matches(command) && !isOwn(command)),
    Tasks: toLinks(useQuery(taskQueries.list()).data, links.task),
    Suites: toLinks(
      useQuery(suiteQueries.list()).data?.map(({ id, name }) => ({ id, title: name })),
      links.suite,
    ),
    Sessions: [...toLinks(useQuery(sessionQueries.list()).data, links.session), ...(query.trim() ? [search] : [])],
  };

  return (
    <>
      <Cmdk.Input placeholder="Type a command, a task or a session" value={query} onValueChange={setQuery} />
      <Cmdk.List>
        {Object.entries(groups).map(
          ([heading, choices]) =>
            choices.length > 0 && (
              <Cmdk.Group key={heading} heading={heading}>
                {choices.map(({ title, keys, run }, index) => (
                  <Cmdk.Item
                    key={`${index} ${title}`}
                    value={`${heading} ${index} ${title}`}
                    className="row"
                    onSelect={() => {
                      close();
                      // The palette holds the focus until it has gone.
                      setTimeout(run);
                    }}
                  >
                    <span className="grow truncate">{title}</span>
                    {keys && <KeyHint keys={keys} />}
                  </Cmdk.Item>
                ))}
              </Cmdk.Group>
            ),
        )}
      </Cmdk.List>
    </>
  );
}
