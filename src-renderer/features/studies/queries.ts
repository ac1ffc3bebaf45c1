import { api } from '../../rpc/client';
import { reading } from '../../rpc/queries';

export const readStudies = {
  list: reading('studies', 'list', (_: void, options) => api.studies.list(undefined, options)),
  study: reading('studies', 'get', api.studies.get),
  curves: reading('studies', 'curves', api.studies.curves),
  episode: reading('studies', 'episode', api.episodes.get),
  summary: reading('studies', 'summary', (_: void, options) => api.episodes.summary({}, options)),
};
