import { routeQueries } from '../../rpc/queries';

export const studyQueries = routeQueries('studies', 'studies', ['list', 'get', 'curves']);
export const episodeQueries = routeQueries('studies', 'episodes', ['get', 'summary']);
