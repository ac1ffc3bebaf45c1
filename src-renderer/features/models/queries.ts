import { api, type RouteOutput } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';

/** Always stale: usage grows with every call to a model, and no event announces that. */
export const modelsQuery = { ...routeQueries('system', 'models', ['list']).list(), staleTime: 0 };

export type ModelListing = RouteOutput<typeof api.models.list>;
