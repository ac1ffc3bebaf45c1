import { useQuery } from '@tanstack/react-query';
import { Lightbulb } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { CutSuggestion } from '../../../../src-main/features/authoring/shared/drafts';
import { links } from '../../../state/route';
import { LinkButton } from '../../../ui/Button';
import { Warnings } from '../../../ui/dialogs';
import { Empty, Loaded } from '../../../ui/feedback';
import { type ListRow, RowList } from '../../../ui/RowList';
import { sessionQueries } from '../../sessions/queries';
import { SuggestionBar, SuggestionBody, SUGGESTIONS_PER_PAGE } from './parts';
import { useSuggestions } from './useSuggestions';

export function LibrarySuggestions(): ReactNode {
  const [limit, setLimit] = useState(SUGGESTIONS_PER_PAGE);
  const query = useSuggestions({ limit });
  const titles = new Map(useQuery(sessionQueries.list()).data?.map(({ id, title }) => [id, title]));
  const toListRow = (suggestion: CutSuggestion, index: number): ListRow => ({
    key: `${suggestion.session} ${suggestion.request}`,
    open: links.session(suggestion.session, { at: suggestion.request }),
    content: () => (
      <>
        <span className="rank faint">{index + 1}</span>
        <SuggestionBody suggestion={suggestion} where={titles.get(suggestion.session)} />
      </>
    ),
  });
  const back = (
    <LinkButton variant="primary" href={links.sessions()}>
      Import a session
    </LinkButton>
  );

  return (
    <Loaded query={query} waiting="Ranking the requests of every session…">
      {(listed) =>
        listed.suggestions.length === 0 ? (
          <>
            <div className="banners">
              <Warnings warnings={listed.warnings} />
            </div>
            <Empty icon={Lightbulb} title="No cut to suggest" actions={back}>
              Suggestions come from the imported sessions: requests that real work followed, under rules that bind.
            </Empty>
          </>
        ) : (
          <div className="fill" aria-busy={query.isFetching}>
            <SuggestionBar scope={{ limit }} listed={listed} onLimit={setLimit} />
            <RowList label="Suggested cuts" rows={listed.suggestions.map(toListRow)} />
          </div>
        )
      }
    </Loaded>
  );
}
