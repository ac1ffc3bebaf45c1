import { api } from '../../rpc/client';
import { defineQuery, routeQueries, withInput } from '../../rpc/queries';

export const taskQueries = {
  ...routeQueries('tasks', 'tasks', ['list', 'get']),
  file: defineQuery('task-files', 'file', withInput(api.tasks.file)),
};
