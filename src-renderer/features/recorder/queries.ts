import { api, type RouteOutput } from '../../rpc/client';
import { routeQueries } from '../../rpc/queries';

export const recorderQueries = routeQueries('system', 'recorder', ['status']);

export type RecorderStatus = RouteOutput<typeof api.recorder.status>;
