import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { create } from 'zustand';
import type { Suggestion } from '../../../../src-main/model/drafts';
import { type Answer, api } from '../../../rpc/client';

export type Suggestions = Answer<typeof api.suggestions.list>;
type Naming = Pick<Suggestion, 'title' | 'stages'>;

export interface Scope {
  /** Without one, the whole library. */
  session?: string;
  limit: number;
}

/** Ranking replays many cuts, so it runs when the list is opened, and not at every line that a live log gains. */
export function useSuggestions(scope: Scope): UseQueryResult<Suggestions> {
  return useQuery({
    queryKey: ['suggestions', scope],
    queryFn: ({ signal }) => api.suggestions.list({ ...scope, model: false }, { signal }),
    placeholderData: keepPreviousData,
    refetchOnMount: 'always',
    gcTime: 10 * 60_000,
  });
}

/** What a model called each cut. A task that is cut there starts with it. */
const useNamings = create<Record<string, Naming>>(() => ({}));

export function useNaming(session: string, request: number): Naming | undefined {
  return useNamings((namings) => namings[`${session} ${request}`]);
}

export async function nameCuts(scope: Scope, call: { signal: AbortSignal }): Promise<Suggestions> {
  const named = await api.suggestions.list({ ...scope, model: true }, call);
  for (const { session, request, title, stages } of named.suggestions)
    useNamings.setState({ [`${session} ${request}`]: { title, stages } });
  return named;
}
