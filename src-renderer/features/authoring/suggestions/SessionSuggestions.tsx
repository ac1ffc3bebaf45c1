import { Lightbulb } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommands } from '../../../state/commands';
import { links } from '../../../state/route';
import { LinkButton } from '../../../ui/Button';
import { Empty, Loaded } from '../../../ui/feedback';
import { scrollIntoView } from '../../../ui/VirtualList';
import { SuggestionBar, SuggestionBody, SUGGESTIONS_PER_PAGE } from './parts';
import { useSuggestions } from './useSuggestions';

interface SessionSuggestionsProps {
  session: string;
  at: number;
  onMove: (request: number) => void;
}

/** Choosing one moves the cut, so that every other pane shows what its task would be. */
export function SessionSuggestions({ session, at, onMove }: SessionSuggestionsProps): ReactNode {
  const [limit, setLimit] = useState(SUGGESTIONS_PER_PAGE);
  const scope = { session, limit };
  const query = useSuggestions(scope);
  const requests = query.data?.suggestions.map(({ request }) => request) ?? [];
  const step = (by: number) => () => onMove(requests[requests.indexOf(at) + by] ?? at);
  useCommands([
    { title: 'Move the cut to the next suggestion', keys: 'ArrowDown', run: step(1) },
    { title: 'Move the cut to the previous suggestion', keys: 'ArrowUp', run: step(-1) },
  ]);
  const elsewhere = <LinkButton href={links.sessions({ view: 'suggestions' })}>Look in all sessions</LinkButton>;

  return (
    <Loaded query={query} waiting="Ranking the requests…">
      {(listed) =>
        listed.suggestions.length === 0 ? (
          <Empty icon={Lightbulb} title="No cut to suggest" actions={elsewhere}>
            No request of this session stands out as a task. You can still cut at any of them.
          </Empty>
        ) : (
          <>
            <SuggestionBar onLimit={setLimit} {...{ scope, listed }} />
            <ol className="scroll" aria-label="Suggested cuts" aria-busy={query.isFetching}>
              {listed.suggestions.map((suggestion) => (
                <li key={suggestion.request} ref={suggestion.request === at ? scrollIntoView : undefined}>
                  <button
                    type="button"
                    className="list-row row"
                    data-active={suggestion.request === at || undefined}
                    onClick={() => onMove(suggestion.request)}
                  >
                    <SuggestionBody suggestion={suggestion} />
                  </button>
                </li>
              ))}
            </ol>
          </>
        )
      }
    </Loaded>
  );
}
