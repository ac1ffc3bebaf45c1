import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { BuiltInDelivery } from '../../../src-main/features/tasks/shared/task';
import { describeEstimate } from '../../../src-main/platform/llm/shared/settings';
import { api } from '../../rpc/client';
import { saveNow } from '../../rpc/saves';
import { links } from '../../state/route';
import { LinkButton } from '../../ui/Button';
import { Callout, ErrorNote } from '../../ui/feedback';
import { ModelOffer } from '../models/ModelOffer';
import { modelsQuery } from '../models/queries';
import type { FolderDelivery } from '../tasks/FolderDeliveryFields';
import type { OpenTask } from '../tasks/useTask';

interface JudgeEstimateProps {
  task: OpenTask;
  delivery: BuiltInDelivery | FolderDelivery;
}

/** For a rubric with judged items: who judges them, and how much that would send. */
export function JudgeEstimate({ task, delivery }: JudgeEstimateProps): ReactNode {
  const judges = useQuery(modelsQuery).data?.roles.judge;
  const input = { task: task.id, version: task.pinned, delivery };
  // Only when asked, since it reads the whole delivery, and a folder's path may be half typed.
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['judge-estimate', input, task.stamp],
    queryFn: ({ signal }) => saveNow().then(() => api.results.estimate(input, { signal })),
    enabled: false,
    gcTime: 0,
  });
  if (!judges) return null;
  if (judges.length === 0) {
    return (
      <>
        <Callout action={<LinkButton href={links.settings()}>Set up a judge</LinkButton>}>
          With no judge, the judged items stay ungraded until you decide them.
        </Callout>
        <ModelOffer />
      </>
    );
  }
  const disabled = typeof delivery !== 'string' && !delivery.folder;
  return (
    <>
      <Callout button={data ? undefined : { title: 'Estimate', busy: isFetching, disabled, run: refetch }}>
        {data ? describeEstimate(data) : `The judged items go to ${judges.join(', ')}.`}
      </Callout>
      <ErrorNote error={error} />
    </>
  );
}
