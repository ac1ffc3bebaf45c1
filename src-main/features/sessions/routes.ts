import { z } from 'zod';
import { RemoveInput } from '../../platform/library/shared/trash';
import { IdInput, mutation, procedure, type RouteCall, runAsJob } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { listOldSessions } from './store/numbering';
import { searchSessions } from './store/search';
import { deleteSession, getSession, listSessions, type StoredSession } from './store/store';
import { correctRequest, listUpgradedSessions } from './store/upgrade';

/** Reading every session again takes a while, and is then a job. */
export async function upgradeSessions(call: RouteCall): Promise<StoredSession[]> {
  const { library } = call.context.engine;
  if (listOldSessions(library).length === 0) return listSessions(library);
  return runAsJob(call, 'Upgrading the library’s sessions', (progress) => listUpgradedSessions(library, progress));
}

export const sessionRoutes = {
  search: procedure
    .input(z.object({ query: z.string(), limit: z.int().positive().default(50) }))
    .handler(async (call) => {
      const { library } = call.context.engine;
      await upgradeSessions(call);
      const hits = searchSessions(library, call.input.query, call.input.limit);
      return Promise.all(hits.map((hit) => correctRequest(library, hit.session, hit)));
    }),

  remove: mutation('sessions')
    .input(IdInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title } = getSession(library, call.input.id);
      return removeItem(call, { kind: 'session', id, title }, () => deleteSession(library, id));
    }),
};
