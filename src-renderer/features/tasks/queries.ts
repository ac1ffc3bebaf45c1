import { useQuery } from '@tanstack/react-query';
import { api, type RouteOutput } from '../../rpc/client';
import { defineQuery, routeQueries, withInput } from '../../rpc/queries';

export const taskQueries = {
  ...routeQueries('tasks', 'tasks', ['list', 'get']),
  file: defineQuery('task-files', 'file', withInput(api.tasks.file)),
};

export const useTasksCutAt = (session: string, request: number): RouteOutput<typeof api.tasks.list> | undefined =>
  useQuery(taskQueries.list()).data?.filter((task) => task.session === session && task.request === request);
