import { Layers, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeStates, type SuiteSummary } from '../../../../src-main/features/rollouts/shared/suite';
import { count } from '../../../../src-main/lib/words';
import { describeAge } from '../../../lib/time';
import { links } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { Badge, Empty } from '../../../ui/feedback';
import { ListCell, type ListRow, RowList } from '../../../ui/RowList';
import { SampleButton } from '../../sessions/SampleButton';

function toListRow({ id, name, tasks, setups, rollouts, created }: SuiteSummary): ListRow {
  const content = (): ReactNode => (
    <>
      <Layers />
      <strong className="truncate">{name}</strong>
      <Badge>{count(tasks, 'task')}</Badge>
      <span className="grow" />
      <ListCell width={340}>{setups.join(', ')}</ListCell>
      <ListCell width={240}>{describeStates(rollouts) || 'not run yet'}</ListCell>
      <ListCell width={100} end>
        {describeAge(created)}
      </ListCell>
    </>
  );
  return { key: id, open: links.suite(id), content };
}

interface SuiteListProps {
  suites: SuiteSummary[];
  /** A better way to a first suite than an empty one. */
  offer?: ReactNode;
  onNew: () => void;
}

export function SuiteList({ suites, offer, onNew }: SuiteListProps): ReactNode {
  if (suites.length > 0) return <RowList label="Suites" rows={suites.map(toListRow)} />;
  const actions = (
    <>
      {offer}
      <Button variant={offer ? 'plain' : 'primary'} icon={Plus} onClick={onNew}>
        New suite…
      </Button>
      <SampleButton />
    </>
  );
  return (
    <Empty icon={Layers} title="No suites yet" actions={actions}>
      A suite is a set of task versions to run agents on. The sample comes with one that has results.
    </Empty>
  );
}
