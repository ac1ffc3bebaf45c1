import { Circle, ClipboardCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Decision } from '../../../../src-main/features/grading/shared/verdict';
import type { ReviewEntry } from '../../../../src-main/features/results/shared/agreement';
import { count } from '../../../../src-main/lib/words';
import { useStepCommands } from '../../../state/commands';
import { links, setParams } from '../../../state/route';
import { Button, LinkButton } from '../../../ui/Button';
import { Empty } from '../../../ui/feedback';
import { Panes } from '../../../ui/layout';
import { useReveal, VirtualList } from '../../../ui/VirtualList';
import { VerdictMark } from '../../grading/verdicts';
import { ReviewItem } from './ReviewItem';

export type DecidedEntries = ReadonlyMap<string, ReviewEntry & Pick<Decision, 'verdict'>>;

const getKey = ({ result, item }: ReviewEntry): string => `${result} ${item}`;

function EmptyQueue({ earlier }: { earlier: number }): ReactNode {
  const action =
    earlier > 0 ? (
      <Button variant="primary" keys="a" onClick={() => setParams({ tab: 'agreement' })}>
        Show agreement
      </Button>
    ) : (
      <LinkButton variant="primary" href={links.tasks()}>
        Pick a task
      </LinkButton>
    );
  return (
    <Empty icon={ClipboardCheck} title="No graded item waits for you" actions={action}>
      {earlier > 0
        ? `${count(earlier, 'item has', 'items have')} a person’s verdict.`
        : 'Grade a delivery. Its items for a judge or a person then come here, for you to decide blind.'}
    </Empty>
  );
}

interface ReviewQueueProps {
  entries: ReviewEntry[];
  /** How many items in the library a person has decided. */
  earlier: number;
  decided: DecidedEntries;
  onDecided: (change: (decided: DecidedEntries) => DecidedEntries) => void;
}

export function ReviewQueue({ entries, earlier, decided, onDecided }: ReviewQueueProps): ReactNode {
  const waiting = entries.filter((entry) => !decided.has(getKey(entry)));
  const rows: ReviewEntry[] = [...decided.values(), ...waiting];
  const [chosen, setChosen] = useState<string>();
  const current = rows.find((entry) => getKey(entry) === chosen) ?? waiting[0];
  const index = current ? rows.indexOf(current) : rows.length;
  const reveal = useReveal(Math.min(index, rows.length - 1));
  const move = (to: ReviewEntry | undefined): void => to && setChosen(getKey(to));
  useStepCommands('item', (by) => move(rows[index + by]));
  if (rows.length === 0) return <EmptyQueue earlier={earlier} />;

  function record(entry: ReviewEntry, verdict: Decision['verdict']): void {
    const next = waiting[waiting.indexOf(entry) + 1];
    onDecided((before) => new Map(before).set(getKey(entry), { ...entry, verdict }));
    setChosen(next && getKey(next));
  }
  const list = (
    <>
      <h2 className="bar faint" role="status">
        {waiting.length.toLocaleString('en')} waiting · {earlier.toLocaleString('en')} decided
      </h2>
      <VirtualList rowHeight={54} {...{ rows, getKey, reveal }}>
        {(entry) => {
          const verdict = decided.get(getKey(entry))?.verdict;
          return (
            <button
              type="button"
              className="queued list-row row"
              data-active={entry === current || undefined}
              onClick={() => move(entry)}
            >
              {verdict ? <VerdictMark verdict={verdict} on="Your verdict" /> : <Circle />}
              <span className="grow">
                <span className="truncate">{entry.text}</span>
                <span className="faint truncate">{entry.title}</span>
              </span>
            </button>
          );
        }}
      </VirtualList>
    </>
  );
  const detail = current ? (
    <ReviewItem
      key={getKey(current)}
      entry={current}
      given={decided.get(getKey(current))?.verdict}
      onDecided={(verdict) => record(current, verdict)}
    />
  ) : (
    <EmptyQueue earlier={earlier} />
  );
  return (
    <Panes
      name="review"
      panes={[
        { label: 'Queue', share: 24, minWidth: 200, content: list },
        { label: 'Item', share: 76, minWidth: 600, content: detail },
      ]}
    />
  );
}
