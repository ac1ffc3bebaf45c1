import { useQuery } from '@tanstack/react-query';
import { Brain, Scissors } from 'lucide-react';
import type { ReactNode } from 'react';
import { oneLine } from '../../../../src-main/model/words';
import { read, type RequestRow, type TranscriptRow } from '../../../rpc/queries';
import { IconButton } from '../../../ui/Button';
import { Badge, Loaded } from '../../../ui/feedback';
import { Markdown } from '../../../ui/Markdown';
import { describeMoment } from '../../../lib/time';

export interface Folding {
  row: TranscriptRow;
  open: boolean;
  onToggle: () => void;
}

const SHORT = 700;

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
    <Loaded query={useQuery(read.images({ session, at }))}>
      {(urls) => urls.map((url, index) => <img key={index} src={url} alt={`Pasted image ${index + 1}`} />)}
    </Loaded>
  );
}

export function RequestEntry(
  props: Folding & { session: string; request?: RequestRow; onCut?: () => void },
): ReactNode {
  const { row, open, onToggle, session, request, onCut } = props;
  const long = row.text.length > SHORT;
  return (
    <article className="request" aria-label={`Request ${row.request}`}>
      <header className="row">
        <h3>Request {row.request}</h3>
        {request && <RequestMarks request={request} />}
        <span className="grow faint truncate">{describeMoment(row.time)}</span>
        {onCut && <IconButton label={`Move the cut to request ${row.request}`} icon={Scissors} onClick={onCut} />}
      </header>
      <p className="verbatim">{long && !open ? `${row.text.slice(0, SHORT)}…` : row.text}</p>
      {long && (
        <button type="button" className="link" onClick={onToggle}>
          {open ? 'Show less' : 'Show all'}
        </button>
      )}
      {!!request?.images && <PastedImages session={session} at={row.request} />}
    </article>
  );
}

export function ReplyEntry({ row }: { row: TranscriptRow }): ReactNode {
  return <Markdown text={row.text} />;
}

export function ThinkingEntry({ row, open, onToggle }: Folding): ReactNode {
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
