import { api } from '../../rpc/client';
import { reading } from '../../rpc/queries';

export const readAudits = {
  list: reading('audits', 'list', (_: void, options) => api.audits.list(undefined, options)),
  one: reading('audits', 'get', api.audits.get),
  steps: reading('audits', 'steps', api.audits.steps),
  groups: reading('audits', 'groups', (_: void, options) => api.audits.groups({}, options)),
  table: reading('system', 'runs', api.audits.compare),
  /** Under `system`, so that it is not worked out again at every step of an audit that is under way. */
  estimates: reading(
    'system',
    'audit-estimates',
    async (order: { target: string; judge: string; cheap: boolean }, options) => {
      const isSuite = order.target.startsWith('u-');
      const { targets, warnings } = isSuite
        ? await api.audits.targets({ suite: order.target }, options)
        : { targets: [order.target], warnings: [] };
      const estimates = [];
      for (const target of targets) estimates.push(await api.audits.estimate({ ...order, target }, options));
      return { targets, warnings, estimates };
    },
  ),
};
