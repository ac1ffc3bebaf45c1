import { useQuery } from '@tanstack/react-query';
import { MINING_JOB } from '../../../src-main/features/mining/shared/mining';
import { api, type CallOptions, type RouteInput, type RouteOutput } from '../../rpc/client';
import { defineQuery, jobQueries, routeQueries } from '../../rpc/queries';
import { sessionQueries } from '../sessions/queries';

/** `askedAt` tells which of the reviewer's decisions the report already knows. */
export type SuiteReport = NonNullable<RouteOutput<typeof api.mining.report>> & { suite: string; askedAt: number };

async function fetchReport(
  input: RouteInput<typeof api.mining.report>,
  options: CallOptions,
): Promise<SuiteReport | null> {
  const askedAt = performance.now();
  const report = await api.mining.report(input, options);
  return report?.suite ? { ...report, suite: report.suite, askedAt } : null;
}

export const miningQueries = {
  ...routeQueries('tasks', 'mining', ['card', 'rejected']),
  ...routeQueries('tasks', 'environments', ['defaults']),
  // Planning announces `sessions`, and must not set itself off again.
  ...routeQueries('system', 'mining', ['plan']),
  report: defineQuery('tasks', 'mining.report', fetchReport),
};

/** The id of the job that mines the library, whichever process runs it. There is at most one. */
export const useMiningJob = (): number | undefined =>
  useQuery({ ...jobQueries.list(), select: (jobs) => jobs.find(({ title }) => title === MINING_JOB)?.id }).data;

/** Logs that were found on this machine count too. */
export function useHasSessions(): boolean {
  const imported = useQuery(sessionQueries.list()).data;
  const found = useQuery(sessionQueries.found()).data;
  return !!imported?.length || !!found?.sessions.length;
}
