import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { count } from '../../../src-main/lib/words';
import { useDebounced } from '../../lib/useDebounced';
import { links, setParams } from '../../state/route';
import { Button } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { ListCell, type ListRow, RowList } from '../../ui/RowList';
import { sessionQueries } from './queries';
import { highlightWords } from './search-words';

const MAX_HITS = 200;

export function SearchResults({ query }: { query: string }): ReactNode {
  const settled = useDebounced(query, 120);
  const search = useQuery({
    ...sessionQueries.search({ query: settled, limit: MAX_HITS }),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={search}>
      {({ hits, asked }) => {
        if (hits.length === 0) {
          const clear = <Button onClick={() => setParams({ q: undefined })}>Clear the search</Button>;
          return (
            <Empty icon={SearchX} title="Nothing matches" actions={clear}>
              Search covers imported sessions, and leaves out tool output. Every word must be in the same passage.
            </Empty>
          );
        }
        const total =
          hits.length === MAX_HITS
            ? `The best ${MAX_HITS} matches. Add a word to narrow them.`
            : count(hits.length, 'match', 'matches');
        const rows = hits.map(({ session, title, request, key, kind, excerpt }): ListRow => ({
          key: `${session} ${key}`,
          open: links.session(session, { at: Math.max(1, request), entry: key, find: asked.query }),
          content: () => (
            <>
              <ListCell width={56}>{kind}</ListCell>
              <span className="grow truncate">{highlightWords(excerpt, asked.query)}</span>
              <ListCell width={220}>{title}</ListCell>
              <ListCell width={84} end>
                request {Math.max(1, request)}
              </ListCell>
            </>
          ),
        }));
        return (
          <RowList
            label="Matches"
            rows={[{ key: '', content: () => <span className="faint">{total}</span> }, ...rows]}
          />
        );
      }}
    </Loaded>
  );
}
