import { useQuery } from '@tanstack/react-query';
import { ClipboardCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeShare } from '../../../src-main/features/grading/shared/verdict';
import { describeAge } from '../../lib/time';
import { links } from '../../state/route';
import { LinkButton } from '../../ui/Button';
import { Badge, Empty, Loaded } from '../../ui/feedback';
import { ListCell, type ListRow, RowList } from '../../ui/RowList';
import { OutcomeBadge, ShareBar } from '../grading/verdicts';
import { resultQueries, type ResultSummary } from './queries';

function toListRow({ id, title, version, delivery, score, sandboxed, time }: ResultSummary): ListRow {
  const content = (): ReactNode => (
    <>
      <ListCell width={104}>
        <OutcomeBadge score={score} />
      </ListCell>
      <strong className="truncate">{title}</strong>
      <Badge>version {version}</Badge>
      {!sandboxed && <Badge tone="warn">no sandbox</Badge>}
      <span className="grow" />
      <ListCell width={280}>
        <span title={delivery}>{delivery}</span>
      </ListCell>
      <ShareBar score={score} />
      <ListCell width={260}>{describeShare(score)}</ListCell>
      <ListCell width={100} end>
        {describeAge(time)}
      </ListCell>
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
export function DeliveryList(): ReactNode {
  return (
    <Loaded query={useQuery(resultQueries.list({}))}>
      {(results) => (results.length > 0 ? <RowList label="Results" rows={results.map(toListRow)} /> : <NoResults />)}
    </Loaded>
  );
}
