import { routeQueries } from '../../rpc/queries';

export const reportQueries = routeQueries('results', 'reports', ['get']);
