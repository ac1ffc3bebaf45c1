import { type ReactNode, useMemo, useState } from 'react';
import { describeRollout } from '../../../src-main/model/suite';
import type { SuiteDetail } from '../../rpc/queries';
import { useCommands } from '../../state/commands';
import { setParams, useParam } from '../../state/route';
import { Badge } from '../../ui/feedback';
import { Panes } from '../../ui/layout';
import { Cell } from '../../ui/RowList';
import { VirtualList } from '../../ui/VirtualList';
import { RolloutPane } from './RolloutPane';
import { describeSeconds, isUnderWay, StateBadge } from './states';

type Row = SuiteDetail['rollouts'][number];

const keyOf = ({ id }: Row): string => id;

const mostUrgent = (rows: Row[]): Row | undefined =>
  rows.find(({ state }) => state === 'running') ??
  rows.find(({ state }) => isUnderWay(state)) ??
  rows.find(({ state }) => state === 'error') ??
  rows[0];

export function Rollouts({ suite }: { suite: SuiteDetail }): ReactNode {
  const { rollouts, tasks } = suite;
  // Chosen once, or the output would be taken away from its reader whenever a rollout ends.
  const [first] = useState(() => mostUrgent(rollouts)?.id);
  const selected = useParam('rollout') ?? first;
  const index = rollouts.findIndex(({ id }) => id === selected);
  const reveal = useMemo(() => ({ index, align: 'auto' as const }), [index]);
  const select = (row: Row | undefined): void => row && setParams({ rollout: row.id });
  useCommands([
    { title: 'Next rollout', keys: 'j', run: () => select(rollouts[index + 1]) },
    { title: 'Previous rollout', keys: 'k', run: () => select(rollouts[index - 1]) },
  ]);
  const titles = new Map(tasks.map(({ task, title }) => [task, title]));

  const list = (
    <VirtualList rows={rollouts} rowHeight={38} {...{ keyOf, reveal }}>
      {(row) => (
        <button
          type="button"
          className="list-row row"
          data-active={row.id === selected || undefined}
          aria-pressed={row.id === selected}
          onClick={() => select(row)}
        >
          <Cell width={100}>
            <StateBadge state={row.state} score={row.score} />
          </Cell>
          <strong className="truncate">{describeRollout(row)}</strong>
          {row.timedOut && <Badge tone="warn">timed out</Badge>}
          <span className="grow faint truncate">{titles.get(row.task)}</span>
          <Cell width={76} end>
            {row.seconds !== undefined && describeSeconds(row.seconds)}
          </Cell>
        </button>
      )}
    </VirtualList>
  );
  const pane = selected !== undefined && <RolloutPane key={selected} id={selected} suite={suite} />;
  return (
    <Panes
      name="rollouts"
      panes={[
        { label: 'Rollouts', share: 54, least: 380, content: list },
        { label: 'Rollout', share: 46, least: 340, content: pane },
      ]}
    />
  );
}
