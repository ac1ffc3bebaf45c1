import { useQuery } from '@tanstack/react-query';
import { Brain, Scissors } from 'lucide-react';
import type { ReactNode } from 'react';
import { parseSearchTerms, toSearchPattern } from '../../../../src-main/features/sessions/shared/search-terms';
import { oneLine } from '../../../../src-main/lib/words';
import { describeMoment } from '../../../lib/time';
import { IconButton } from '../../../ui/Button';
import { Badge, Loaded } from '../../../ui/feedback';
import { type RequestRow, sessionQueries, type TranscriptRow } from '../queries';
import { highlightWords } from '../search-words';

export interface FoldableEntryProps {
  row: TranscriptRow;
  open: boolean;
  /** The search that found this row. */
  query?: string;
  onToggle: () => void;
}

const MAX_FOLDED_LENGTH = 700;
const LENGTH_BEFORE_HIT = 150;
const EXCERPT_LENGTH = 2 * LENGTH_BEFORE_HIT;

/** The start of a long text, or the part around a search hit. The longest term is the least likely to be met by chance. */
function fold(text: string, query: string, length = MAX_FOLDED_LENGTH): string {
  const longest = parseSearchTerms(query)
    .sort((a, b) => b.length - a.length)
    .slice(0, 1);
  const start = longest.length > 0 ? Math.max(0, text.search(toSearchPattern(longest)) - LENGTH_BEFORE_HIT) : 0;
  const end = start + length;
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}

/** Stands above a long text that a search found, in which the hit may lie pages down. */
export function SearchExcerpt({ text, query }: { text: string; query?: string }): ReactNode {
  if (!query || text.length <= EXCERPT_LENGTH) return null;
  return <p className="search-excerpt card">{highlightWords(fold(text, query, EXCERPT_LENGTH), query)}</p>;
}

function RequestMarks({ request }: { request: RequestRow }): ReactNode {
  return (
    <>
      {request.midTurn && <Badge hint="Typed while the agent was still working">mid-turn</Badge>}
      {request.abandoned && <Badge hint="Left behind by a rewind">abandoned</Badge>}
      {request.inherited && <Badge hint="Asked in the session that this one was forked from">before the fork</Badge>}
    </>
  );
}

function PastedImages({ session, at }: { session: string; at: number }): ReactNode {
  return (
    <Loaded query={useQuery(sessionQueries.images({ session, at }))}>
      {(urls) => urls.map((url, index) => <img key={index} src={url} alt={`Pasted image ${index + 1}`} />)}
    </Loaded>
  );
}

export function RequestEntry(
  props: FoldableEntryProps & { session: string; request?: RequestRow; onCut?: () => void },
): ReactNode {
  const { row, open, onToggle, session, request, query = '', onCut } = props;
  const long = row.text.length > MAX_FOLDED_LENGTH;
  return (
    <article className="request" aria-label={`Request ${row.request}`}>
      <header className="row">
        <h3>Request {row.request}</h3>
        {request && <RequestMarks request={request} />}
        <span className="grow faint truncate">{describeMoment(row.time)}</span>
        {onCut && <IconButton label={`Move the cut to request ${row.request}`} icon={Scissors} onClick={onCut} />}
      </header>
      <p className="verbatim">{highlightWords(long && !open ? fold(row.text, query) : row.text, query)}</p>
      {long && (
        <button type="button" className="link" onClick={onToggle}>
          {open ? 'Show less' : 'Show all'}
        </button>
      )}
      {!!request?.images && <PastedImages session={session} at={row.request} />}
    </article>
  );
}

export function ThinkingEntry({ row, open, onToggle }: FoldableEntryProps): ReactNode {
  return (
    <>
      <button type="button" className="step row" aria-expanded={open} onClick={onToggle}>
        <Brain />
        <strong>Thinking</strong>
        <span className="truncate">{!open && oneLine(row.text, 200)}</span>
      </button>
      {open && <p className="step-detail faint verbatim">{row.text}</p>}
    </>
  );
}
