import { api, type RouteOutput } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';

const queries = routeQueries('system', 'models', ['list', 'offers']);

/** Always stale: usage grows with every call to a model, and no event announces that. */
export const modelsQuery = { ...queries.list(), staleTime: 0 };

/** Always stale too: a program can be installed at any time. */
export const offersQuery = { ...queries.offers(), staleTime: 0 };

export type ModelListing = RouteOutput<typeof api.models.list>;
