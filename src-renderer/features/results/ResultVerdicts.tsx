import { type ReactNode, useState } from 'react';
import type { GradedItem } from '../../../src-main/features/grading/shared/verdict';
import { useCommands, useStepCommands } from '../../state/commands';
import { setParams, useParam } from '../../state/route';
import { Warnings } from '../../ui/dialogs';
import { Callout } from '../../ui/feedback';
import { Panes } from '../../ui/layout';
import { DeliveryDiff } from '../tasks/DeliveryDiff';
import { DeliveredFile } from './DeliveredFile';
import { GradedRow } from './GradedRow';
import { MarkSeen } from './MarkSeen';
import type { ResultDetail } from './queries';
import { ScoreSummary } from './ScoreSummary';

const findMostUrgent = (items: GradedItem[]): GradedItem | undefined =>
  items.find(({ verdict }) => verdict === 'fail') ?? items.find(({ verdict }) => verdict === 'ungraded') ?? items[0];

/** A result's score, and its graded items beside the delivery's diff. */
export function ResultVerdicts({ result }: { result: ResultDetail }): ReactNode {
  const { items, changes, message } = result;
  // Chosen once, or deciding the first failure would move the screen on to the next.
  const [first] = useState(() => findMostUrgent(items)?.id);
  const selectedId = useParam('item') ?? first;
  const index = items.findIndex(({ id }) => id === selectedId);
  const selected = items[index];
  const select = (item: GradedItem | undefined): void => item && setParams({ item: item.id, file: undefined });
  const misses = items.filter(({ verdict }) => verdict === 'fail' || verdict === 'ungraded');
  const nextMiss = (): void => select(misses.find((item) => items.indexOf(item) > index) ?? misses[0]);
  useStepCommands('item', (by) => select(items[index + by]));
  useCommands([{ title: 'Next failed or ungraded item', keys: 'n', run: nextMiss }]);

  const list = (
    <ol className="scroll" aria-label="Verdicts">
      {items.map((item) => (
        <GradedRow key={item.id} result={result.id} item={item} open={item === selected} onOpen={() => select(item)} />
      ))}
    </ol>
  );
  const delivery = (
    <DeliveryDiff
      path={useParam('file') ?? selected?.file}
      onSelect={(file) => setParams({ file })}
      {...{ changes, message }}
    >
      {(path) => <DeliveredFile source result={result.id} pointed={selected} {...{ changes, path }} />}
    </DeliveryDiff>
  );
  return (
    <>
      <ScoreSummary score={result.score} />
      <div className="result-warnings banners">
        {!result.sandboxed && <Callout tone="warn">Command checks were allowed to run without a sandbox.</Callout>}
        <Warnings warnings={result.warnings} />
        <MarkSeen result={result.id} shown={items} />
      </div>
      <Panes
        name="result"
        panes={[
          { label: 'Items', share: 40, minWidth: 340, content: list },
          { label: 'Delivery', share: 60, minWidth: 400, content: delivery },
        ]}
      />
    </>
  );
}
