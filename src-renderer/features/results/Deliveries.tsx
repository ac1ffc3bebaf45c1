import { useQuery } from '@tanstack/react-query';
import { ClipboardCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeShare } from '../../../src-main/model/verdict';
import { read, type ResultSummary } from '../../rpc/queries';
import { links } from '../../state/route';
import { LinkButton } from '../../ui/Button';
import { Badge, Empty, Loaded } from '../../ui/feedback';
import { Cell, type ListRow, RowList } from '../../ui/RowList';
import { describeAge } from '../../lib/time';
import { OutcomeBadge, ShareBar } from '../grading/verdicts';

function rowOf({ id, title, version, delivery, score, sandboxed, time }: ResultSummary): ListRow {
  const content = (): ReactNode => (
    <>
      <Cell width={104}>
        <OutcomeBadge score={score} />
      </Cell>
      <strong className="truncate">{title}</strong>
      <Badge>version {version}</Badge>
      {!sandboxed && <Badge tone="warn">no sandbox</Badge>}
      <span className="grow" />
      <Cell width={280}>
        <span title={delivery}>{delivery}</span>
      </Cell>
      <ShareBar score={score} />
      <Cell width={260}>{describeShare(score)}</Cell>
      <Cell width={100} end>
        {describeAge(time)}
      </Cell>
    </>
  );
  return { key: id, open: links.result(id), content };
}

function NoResults(): ReactNode {
  const action = (
    <LinkButton variant="primary" href={links.tasks()}>
      Pick a task
    </LinkButton>
  );
  return (
    <Empty icon={ClipboardCheck} title="Nothing is graded yet" actions={action}>
      Open a task and choose “Grade” to hold a delivery against its rubric. Every verdict comes with its evidence.
    </Empty>
  );
}

/** Every graded delivery, the rollouts' included. */
export function Deliveries(): ReactNode {
  return (
    <Loaded query={useQuery(read.results({}))}>
      {(results) => (results.length > 0 ? <RowList label="Results" rows={results.map(rowOf)} /> : <NoResults />)}
    </Loaded>
  );
}
