import { useQuery } from '@tanstack/react-query';
import { z } from 'zod';
import { Check, type Item, runsCommand } from '../../../../src-main/model/rubric';
import type { Answer, api } from '../../../rpc/client';
import { read } from '../../../rpc/queries';
import { useSandbox } from '../../../ui/SandboxFields';
import { useSettled } from '../../../lib/useDebounced';
import type { Loose } from './raw-fields';

const Checks = z.object({ when: Check.optional(), check: Check });

/** A verdict depends on the checks alone, so rewording an item does not run them again. */
const STAND_IN: Item = {
  id: 'trial',
  text: 'trial',
  source: 'contract',
  dimension: 'correctness',
  check: { kind: 'person' },
};

export type Trial =
  | { state: 'invalid' | 'waiting' }
  | { state: 'failed'; error: unknown; retry: () => unknown }
  | { state: 'done'; findings: Answer<typeof api.tasks.tryItem> };

/** What an item's check gives on each delivery of the draft. It never shows the verdict of an older check. */
export function useTrial(id: string, fields: Loose, open: boolean): Trial {
  const checks = Checks.safeParse(fields).data;
  const written = JSON.stringify(checks);
  // A command that is half typed should not be run.
  const typing = useSettled(written, [checks?.when, checks?.check].some(runsCommand) ? 900 : 250) !== written;
  const query = useQuery({
    ...read[open ? 'trialNow' : 'trial']({ id, item: { ...STAND_IN, ...checks }, ...useSandbox() }),
    enabled: !!checks && !typing,
    gcTime: 10 * 60_000,
  });
  if (!checks) return { state: 'invalid' };
  if (query.isFetching) return { state: 'waiting' };
  if (query.error) return { state: 'failed', error: query.error, retry: query.refetch };
  return query.data && !query.isStale ? { state: 'done', findings: query.data } : { state: 'waiting' };
}
