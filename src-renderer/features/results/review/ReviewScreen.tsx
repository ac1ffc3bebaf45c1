import { useQuery } from '@tanstack/react-query';
import { EyeOff, Scale } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../../rpc/client';
import { useCommands } from '../../../state/commands';
import { setParams, useParam } from '../../../state/route';
import { Loaded } from '../../../ui/feedback';
import { Screen, Tabs } from '../../../ui/layout';
import { Agreement } from './AgreementPanel';
import { type Decided, Queue } from './ReviewQueue';

export function ReviewScreen(): ReactNode {
  const queue = useQuery({
    queryKey: ['results', 'review-queue'],
    queryFn: ({ signal }) => api.review.queue({}, { signal }),
  });
  // These have left the engine's queue, but stay in the list so that a slip can be mended.
  const [decided, setDecided] = useState<Decided>(new Map());
  const show = (tab: string): void => setParams({ tab });
  useCommands([
    { title: 'Show the queue', keys: 'q', run: () => show('queue') },
    { title: 'Show agreement', keys: 'a', run: () => show('agreement') },
  ]);
  const tabs = [
    {
      value: 'queue',
      label: 'Queue',
      icon: EyeOff,
      count: queue.data?.total,
      content: (
        <Loaded query={queue}>
          {({ entries, decided: earlier }) => <Queue onDecided={setDecided} {...{ entries, earlier, decided }} />}
        </Loaded>
      ),
    },
    { value: 'agreement', label: 'Agreement', icon: Scale, content: <Agreement /> },
  ];
  return (
    <Screen title="Review" labels={<span className="faint">The queue shows neither the verdict nor the setup.</span>}>
      <Tabs label="Review" value={useParam('tab')} tabs={tabs} onChange={show} />
    </Screen>
  );
}
