import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { create } from 'zustand';
import type { CutSuggestion } from '../../../../src-main/features/authoring/shared/drafts';
import { api, type CallOptions, type RouteOutput } from '../../../rpc/client';

export type SuggestionListing = RouteOutput<typeof api.suggestions.list>;
type SuggestedName = Pick<CutSuggestion, 'title' | 'stages'>;

export interface SuggestionScope {
  /** Without one, the whole library. */
  session?: string;
  limit: number;
}

/** Ranking replays many cuts, so it runs when the list is opened, and not at every line that a live log gains. */
export function useSuggestions(scope: SuggestionScope): UseQueryResult<SuggestionListing> {
  return useQuery({
    queryKey: ['suggestions', scope],
    queryFn: ({ signal }) => api.suggestions.list({ ...scope, model: false }, { signal }),
    placeholderData: keepPreviousData,
    refetchOnMount: 'always',
    gcTime: 10 * 60_000,
  });
}

/** What a model called each cut. A task that is cut there starts with it. */
const useSuggestedNames = create<Record<string, SuggestedName>>(() => ({}));

export function useSuggestedName(session: string, request: number): SuggestedName | undefined {
  return useSuggestedNames((namings) => namings[`${session} ${request}`]);
}

export async function nameCuts(scope: SuggestionScope, call: CallOptions): Promise<SuggestionListing> {
  const named = await api.suggestions.list({ ...scope, model: true }, call);
  for (const { session, request, title, stages } of named.suggestions)
    useSuggestedNames.setState({ [`${session} ${request}`]: { title, stages } });
  return named;
}
