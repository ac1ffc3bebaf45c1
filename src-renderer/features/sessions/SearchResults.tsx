import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { count, escapeRegExp } from '../../../src-main/model/words';
import { read } from '../../rpc/queries';
import { links, setParams } from '../../state/route';
import { Button } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { Cell, type ListRow, RowList } from '../../ui/RowList';
import { useSettled } from '../../lib/useDebounced';

const LIMIT = 200;

function withMarks(text: string, query: string): ReactNode {
  const words = query.split(/[\s"]+/).filter(Boolean);
  if (words.length === 0) return text;
  const parts = text.split(new RegExp(`(${words.map(escapeRegExp).join('|')})`, 'i'));
  return parts.map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}

export function SearchResults({ query }: { query: string }): ReactNode {
  const settled = useSettled(query, 120);
  const search = useQuery({ ...read.search({ query: settled, limit: LIMIT }), placeholderData: keepPreviousData });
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
          hits.length === LIMIT
            ? `The best ${LIMIT} matches. Add a word to narrow them.`
            : count(hits.length, 'match', 'matches');
        const rows = hits.map(({ session, title, request, key, kind, excerpt }): ListRow => ({
          key: `${session} ${key}`,
          open: links.session(session, { at: Math.max(1, request), entry: key }),
          content: () => (
            <>
              <Cell width={56}>{kind}</Cell>
              <span className="grow truncate">{withMarks(excerpt, asked.query)}</span>
              <Cell width={220}>{title}</Cell>
              <Cell width={84} end>
                request {Math.max(1, request)}
              </Cell>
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
