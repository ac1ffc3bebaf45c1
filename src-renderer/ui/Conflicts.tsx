import type { ReactNode } from 'react';
import { type Conflict, MERGE_SIDES, type MergeSide } from '../../src-main/lib/merge';
import { Button } from './Button';

const HEADINGS = { mine: 'Mine', theirs: 'Theirs' };

interface ConflictsProps {
  conflicts: Conflict[];
  onKeep: (side: MergeSide) => void;
}

/** Shows both versions of each place that two editors changed, and asks which to keep. */
export function Conflicts({ conflicts, onKeep }: ConflictsProps): ReactNode {
  return (
    <>
      <div className="conflicts stack">
        {conflicts.map((conflict, index) => (
          <div key={index} className="conflict" role="group" aria-label={`Conflict in ${conflict.place}`}>
            {MERGE_SIDES.map((side) => (
              <div key={side}>
                <strong>{HEADINGS[side]}</strong> <span className="faint">in {conflict.place}</span>
                <pre tabIndex={0}>{conflict[side] ?? <em>Removed</em>}</pre>
              </div>
            ))}
          </div>
        ))}
      </div>
      <div className="row wrap">
        {MERGE_SIDES.map((side) => (
          <Button key={side} onClick={() => onKeep(side)}>
            Keep {side}
          </Button>
        ))}
        The choice holds only for what is shown here. All other changes are kept.
      </div>
    </>
  );
}
