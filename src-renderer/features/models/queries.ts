import { queryOptions } from '@tanstack/react-query';
import { type Answer, api } from '../../rpc/client';

/** Usage grows with every call to a model, of which no event tells. */
export const modelsQuery = queryOptions({
  queryKey: ['system', 'models'],
  queryFn: ({ signal }) => api.models.list(undefined, { signal }),
  staleTime: 0,
});

/** The hooks run outside the engine, so no event tells of their work either. */
export const recorderQuery = queryOptions({
  queryKey: ['system', 'recorder'],
  queryFn: ({ signal }) => api.recorder.status(undefined, { signal }),
  staleTime: 0,
});

export type Models = Answer<typeof api.models.list>;
export type ListedModel = Models['models'][number];
export type RecorderStatus = Answer<typeof api.recorder.status>;
