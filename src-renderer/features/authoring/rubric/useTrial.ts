import { useQuery } from '@tanstack/react-query';
import { z } from 'zod';
import { Check, type Item, runsCommand } from '../../../../src-main/features/grading/shared/rubric';
import { createSerialQueue } from '../../../lib/serial-queue';
import { useDebounced } from '../../../lib/useDebounced';
import { api, type RouteInput, type RouteOutput } from '../../../rpc/client';
import { defineQuery } from '../../../rpc/queries';
import { useSandboxAccess } from '../../../ui/SandboxFields';
import type { RawFields } from './raw-fields';

const Checks = z.object({ when: Check.optional(), check: Check });

/** A verdict depends on the checks alone, so rewording an item does not run them again. */
const PLACEHOLDER_ITEM: Item = {
  id: 'trial',
  text: 'trial',
  source: 'contract',
  dimension: 'correctness',
  check: { kind: 'person' },
};

const commandQueue = createSerialQueue();
const checkQueue = createSerialQueue();

const queuedTrial = defineQuery('task-files', 'trial', (input: RouteInput<typeof api.tasks.tryItem>, options) => {
  const slow = [input.item.check, input.item.when].some(runsCommand);
  return (slow ? commandQueue : checkQueue)(options.signal, () => api.tasks.tryItem(input, options));
});
/** The same query for the item being edited, which does not wait behind the others. */
const immediateTrial = defineQuery('task-files', 'trial', api.tasks.tryItem);

export type CheckTrial =
  | { state: 'invalid' | 'waiting' }
  | { state: 'failed'; error: unknown; retry: () => unknown }
  | { state: 'done'; findings: RouteOutput<typeof api.tasks.tryItem> };

/** What an item's check gives on each delivery of the draft. It never shows the verdict of an older check. */
export function useTrial(id: string, fields: RawFields, open: boolean): CheckTrial {
  const checks = Checks.safeParse(fields).data;
  const written = JSON.stringify(checks);
  // A command that is half typed should not be run.
  const typing = useDebounced(written, [checks?.when, checks?.check].some(runsCommand) ? 900 : 250) !== written;
  const query = useQuery({
    ...(open ? immediateTrial : queuedTrial)({ id, item: { ...PLACEHOLDER_ITEM, ...checks }, ...useSandboxAccess() }),
    enabled: !!checks && !typing,
    gcTime: 10 * 60_000,
  });
  if (!checks) return { state: 'invalid' };
  if (query.isFetching) return { state: 'waiting' };
  if (query.error) return { state: 'failed', error: query.error, retry: query.refetch };
  return query.data && !query.isStale ? { state: 'done', findings: query.data } : { state: 'waiting' };
}
