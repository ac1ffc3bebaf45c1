import { type ReactNode, useState } from 'react';
import { describeRollout } from '../../../src-main/features/rollouts/shared/suite';
import { useStepCommands } from '../../state/commands';
import { setParams, useParam } from '../../state/route';
import { Badge } from '../../ui/feedback';
import { Panes } from '../../ui/layout';
import { ListCell } from '../../ui/RowList';
import { useReveal, VirtualList } from '../../ui/VirtualList';
import type { SuiteDetail } from './queries';
import { RolloutPane } from './RolloutPane';
import { describeSeconds, isUnderWay, RolloutStateBadge } from './states';

type RolloutRow = SuiteDetail['rollouts'][number];

const getKey = ({ id }: RolloutRow): string => id;

const findMostUrgent = (rows: RolloutRow[]): RolloutRow | undefined =>
  rows.find(({ state }) => state === 'running') ??
  rows.find(({ state }) => isUnderWay(state)) ??
  rows.find(({ state }) => state === 'error') ??
  rows[0];

export function RolloutList({ suite, onAudit }: { suite: SuiteDetail; onAudit: (rollout: string) => void }): ReactNode {
  const { rollouts, tasks } = suite;
  // Chosen once, or the output would be taken away from its reader whenever a rollout ends.
  const [first] = useState(() => findMostUrgent(rollouts)?.id);
  const selected = useParam('rollout') ?? first;
  const index = rollouts.findIndex(({ id }) => id === selected);
  const reveal = useReveal(index);
  const select = (row: RolloutRow | undefined): void => row && setParams({ rollout: row.id });
  useStepCommands('rollout', (by) => select(rollouts[index + by]));
  const titles = new Map(tasks.map(({ task, title }) => [task, title]));

  const list = (
    <VirtualList rows={rollouts} rowHeight={38} {...{ getKey, reveal }}>
      {(row) => (
        <button
          type="button"
          className="list-row row"
          data-active={row.id === selected || undefined}
          aria-pressed={row.id === selected}
          onClick={() => select(row)}
        >
          <ListCell width={100}>
            <RolloutStateBadge state={row.state} score={row.score} />
          </ListCell>
          <strong className="truncate">{describeRollout(row)}</strong>
          {row.timedOut && <Badge tone="warn">timed out</Badge>}
          <span className="grow faint truncate">{titles.get(row.task)}</span>
          <ListCell width={76} end>
            {row.seconds !== undefined && describeSeconds(row.seconds)}
          </ListCell>
        </button>
      )}
    </VirtualList>
  );
  const pane = selected !== undefined && <RolloutPane key={selected} id={selected} {...{ suite, onAudit }} />;
  return (
    <Panes
      name="rollouts"
      panes={[
        { label: 'Rollouts', share: 54, minWidth: 380, content: list },
        { label: 'Rollout', share: 46, minWidth: 340, content: pane },
      ]}
    />
  );
}
