import { useQuery } from '@tanstack/react-query';
import { EyeOff, Scale } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommands } from '../../../state/commands';
import { setParams } from '../../../state/route';
import { Loaded } from '../../../ui/feedback';
import { Screen, Tabs } from '../../../ui/layout';
import { reviewQueries } from '../queries';
import { AgreementPanel } from './AgreementPanel';
import { type DecidedEntries, ReviewQueue } from './ReviewQueue';

export function ReviewScreen(): ReactNode {
  const queue = useQuery(reviewQueries.queue({}));
  // These have left the engine's queue, but stay in the list so that a mistake can be corrected.
  const [decided, setDecided] = useState<DecidedEntries>(new Map());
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
          {({ entries, decided: earlier }) => <ReviewQueue onDecided={setDecided} {...{ entries, earlier, decided }} />}
        </Loaded>
      ),
    },
    { value: 'agreement', label: 'Agreement', icon: Scale, content: <AgreementPanel /> },
  ];
  return (
    <Screen title="Review" labels={<span className="faint">The queue shows neither the verdict nor the setup.</span>}>
      <Tabs label="Review" tabs={tabs} />
    </Screen>
  );
}
