import { z } from 'zod';
import { RemoveInput } from '../../platform/library/shared/trash';
import { IdInput, mutation, procedure } from '../../rpc/procedure';
import { removeItem } from '../../rpc/remove-item';
import { searchSessions } from './store/search';
import { deleteSession, getSession } from './store/store';

export const sessionRoutes = {
  search: procedure
    .input(z.object({ query: z.string(), limit: z.int().positive().default(50) }))
    .handler(({ context, input }) => searchSessions(context.engine.library, input.query, input.limit)),

  remove: mutation('sessions')
    .input(IdInput.extend(RemoveInput.shape))
    .handler((call) => {
      const { library } = call.context.engine;
      const { id, title } = getSession(library, call.input.id);
      return removeItem(call, { kind: 'session', id, title }, () => deleteSession(library, id));
    }),
};
