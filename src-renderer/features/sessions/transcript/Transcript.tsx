import { useQuery } from '@tanstack/react-query';
import { Scissors } from 'lucide-react';
import { memo, type ReactNode, useMemo, useState } from 'react';
import { toggleItem } from '../../../lib/lists';
import { Loaded } from '../../../ui/feedback';
import { Markdown } from '../../../ui/Markdown';
import { VirtualList } from '../../../ui/VirtualList';
import { type RequestRow, sessionQueries, type TranscriptRow } from '../queries';
import { RequestEntry, SearchExcerpt, ThinkingEntry } from './entries';
import { ToolEntry } from './ToolEntry';
import { compareToCut, type TranscriptPosition } from './useTranscriptPosition';

interface TranscriptProps {
  session: string;
  /** The project folder on the recording machine. */
  root: string;
  requests: RequestRow[];
  cut: number;
  place: TranscriptPosition;
  /** Absent where the cut is fixed. */
  onCut?: (request: number) => void;
  onOpenFile: (path: string) => void;
}

const getKey = (row: TranscriptRow): string => row.key;

export const Transcript = memo(function Transcript(props: TranscriptProps): ReactNode {
  const transcript = useQuery(sessionQueries.transcript({ session: props.session }));
  return (
    <Loaded query={transcript} waiting="Reading the log…">
      {(rows) => <TranscriptRows {...props} rows={rows} />}
    </Loaded>
  );
});

function TranscriptRows({
  rows,
  requests,
  cut,
  place,
  onCut,
  ...context
}: TranscriptProps & { rows: TranscriptRow[] }): ReactNode {
  // Kept here, since a row forgets its state when it scrolls out of view.
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const starts = useMemo(
    () => new Map(rows.flatMap((row, index) => (row.kind === 'request' ? [[row.request, index]] : []))),
    [rows],
  );
  const index = useMemo(() => {
    const found = place.entry === undefined ? -1 : rows.findIndex(({ key }) => key === place.entry);
    return found >= 0 ? found : (starts.get(place.request) ?? -1);
  }, [rows, starts, place]);
  const reveal = useMemo(() => ({ ...place, index, align: 'start' as const }), [place, index]);
  const cutIndex = starts.get(cut) ?? Infinity;

  function renderEntry(row: TranscriptRow): ReactNode {
    const query = row.key === place.entry ? place.query : undefined;
    // A search hit starts open, except in a request, which may be pages long and is folded around the hit.
    const open = toggled.has(row.key) !== (query !== undefined && row.kind !== 'request');
    const onToggle = (): void => setToggled(new Set(toggleItem([...toggled], row.key)));
    const folding = { row, open, query, onToggle };
    switch (row.kind) {
      case 'request': {
        const cutHere = onCut && row.request !== cut ? () => onCut(row.request) : undefined;
        return (
          <RequestEntry {...folding} session={context.session} request={requests[row.request - 1]} onCut={cutHere} />
        );
      }
      case 'reply':
        return (
          <>
            <SearchExcerpt text={row.text} query={query} />
            <Markdown text={row.text} />
          </>
        );
      case 'thinking':
        return <ThinkingEntry {...folding} />;
      case 'tool':
        return <ToolEntry {...folding} {...context} />;
      case 'note':
        return <p className="note faint verbatim">{row.text}</p>;
    }
  }

  return (
    <VirtualList className="transcript" tabIndex={0} rowHeight={48} headroom={96} {...{ rows, getKey, reveal }}>
      {(row, at) => (
        <>
          {at === cutIndex && (
            <div className="cut-line row">
              <Scissors /> Cut at request {cut}
            </div>
          )}
          <div
            className="entry"
            data-kind={row.kind}
            data-side={compareToCut(at, cutIndex)}
            data-sub-agent={row.agent !== undefined || undefined}
            aria-current={(at === index && place.marked) || undefined}
          >
            {row.agent !== undefined && rows[at - 1]?.agent !== row.agent && (
              <p className="faint truncate">Sub-agent: {row.agent}</p>
            )}
            {renderEntry(row)}
          </div>
        </>
      )}
    </VirtualList>
  );
}
