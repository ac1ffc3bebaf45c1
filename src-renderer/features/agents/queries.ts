import { api, type RouteOutput } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';

export const setupQueries = {
  ...routeQueries('results', 'setups', ['list']),
  ...routeQueries('system', 'setups', ['presets']),
};

export type SetupDetail = RouteOutput<typeof api.setups.get>;
