// What the list of one session and the list of the library share.
import { useQuery } from '@tanstack/react-query';
import { ListChecks, Minus, Plus, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CutSuggestion } from '../../../../src-main/features/authoring/shared/drafts';
import { count } from '../../../../src-main/lib/words';
import { describeUsage } from '../../../../src-main/platform/llm/shared/settings';
import { useWork } from '../../../rpc/useWork';
import { Button } from '../../../ui/Button';
import { Warnings } from '../../../ui/dialogs';
import { Badge, Callout, ErrorNote } from '../../../ui/feedback';
import { modelsQuery } from '../../models/queries';
import { useTasksCutAt } from '../../tasks/queries';
import { nameCuts, type SuggestionListing, type SuggestionScope, useSuggestedName } from './useSuggestions';

export const SUGGESTIONS_PER_PAGE = 10;

export function SuggestionBody({ suggestion, where }: { suggestion: CutSuggestion; where?: string }): ReactNode {
  const { session, request, reasons } = suggestion;
  const { title, stages } = useSuggestedName(session, request) ?? suggestion;
  const tasks = useTasksCutAt(session, request);
  return (
    <span className="suggestion grow">
      <span className="row wrap">
        <Badge tone="accent">request {request}</Badge>
        {stages.map((stage) => (
          <Badge key={stage}>{stage}</Badge>
        ))}
        {!!tasks?.length && <Badge icon={ListChecks}>{count(tasks.length, 'task')} cut</Badge>}
        {where && <span className="faint truncate">{where}</span>}
      </span>
      <strong>{title}</strong>
      <span className="cut-reasons">
        {reasons.map(({ text, points }) => (
          <span key={text} data-tone={points < 0 ? 'warn' : 'good'}>
            {points < 0 ? <Minus role="img" aria-label="Against:" /> : <Plus role="img" aria-label="For:" />}
            {text}
          </span>
        ))}
      </span>
    </span>
  );
}

interface SuggestionBarProps {
  scope: SuggestionScope;
  listed: SuggestionListing;
  onLimit: (limit: number) => void;
}

export function SuggestionBar({
  scope,
  listed: { suggestions, total, warnings },
  onLimit,
}: SuggestionBarProps): ReactNode {
  const drafter = useQuery(modelsQuery).data?.roles.draft;
  const naming = useWork((call) => nameCuts(scope, call));
  return (
    <>
      <div className="bar">
        <span className="faint grow truncate">
          Best {suggestions.length.toLocaleString('en')} of {total.toLocaleString('en')}
        </span>
        {suggestions.length < total && (
          <Button variant="quiet" onClick={() => onLimit(scope.limit + SUGGESTIONS_PER_PAGE)}>
            More
          </Button>
        )}
        {drafter && (
          <Button
            icon={Sparkles}
            title={`Sends each of these requests to ${drafter}, for a title and stages`}
            busy={naming.isPending}
            onClick={() => naming.mutate()}
          >
            Name them
          </Button>
        )}
      </div>
      <div className="banners">
        <ErrorNote error={naming.error} />
        <Warnings warnings={[...new Set([...warnings, ...(naming.data?.warnings ?? [])])]} />
        {naming.data?.usage && <Callout>{`Naming took ${describeUsage(naming.data.usage)}.`}</Callout>}
      </div>
    </>
  );
}
