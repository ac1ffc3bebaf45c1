import { api, type CallOptions, type RouteOutput } from '../../rpc/client';
import { defineQuery, routeQueries } from '../../rpc/queries';

/** A suite stands for all its rollouts. */
async function estimateAudits(
  input: { target: string; judge: string; cheap: boolean },
  options: CallOptions,
): Promise<{ targets: string[]; warnings: string[]; estimates: RouteOutput<typeof api.audits.estimate>[] }> {
  const { targets, warnings } = await api.audits.targets({ names: [input.target] }, options);
  const estimates = [];
  for (const target of targets) estimates.push(await api.audits.estimate({ ...input, target }, options));
  return { targets, warnings, estimates };
}

export const auditQueries = {
  ...routeQueries('audits', 'audits', ['list', 'get', 'steps', 'groups']),
  ...routeQueries('system', 'audits', ['compare']),
  /** Under `system`, so that it is not worked out again at every step of an audit that is under way. */
  estimates: defineQuery('system', 'audit-estimates', estimateAudits),
};
