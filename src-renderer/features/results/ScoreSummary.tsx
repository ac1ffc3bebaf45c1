import type { ReactNode } from 'react';
import { describeOutcome, describeShare, type Score } from '../../../src-main/features/grading/shared/verdict';
import { getScoreStyle, ShareBar } from '../grading/verdicts';

function Misses({ by, misses }: { by: string; misses: Record<string, number> }): ReactNode {
  return (
    <div role="group" aria-label={`Misses by ${by}`}>
      <h2 className="faint">Misses by {by}</h2>
      <dl className="misses">
        {Object.entries(misses).map(([name, total]) => (
          <div key={name} className="badge" data-tone={total > 0 ? 'bad' : 'neutral'}>
            <dt>{name}</dt>
            <dd>{total}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

export function ScoreSummary({ score }: { score: Score }): ReactNode {
  return (
    <section className="summary" aria-label="Score">
      <div>
        <h2 className="faint">Outcome</h2>
        <p className="outcome toned" data-tone={getScoreStyle(score).tone}>
          {describeOutcome(score)}
        </p>
      </div>
      <div>
        <h2 className="faint">Share</h2>
        <p className="row">
          <ShareBar score={score} />
          {describeShare(score)}
          {score.notApplicable > 0 && <span className="faint">· {score.notApplicable} not-applicable</span>}
        </p>
      </div>
      <Misses by="source" misses={score.misses.source} />
      <Misses by="dimension" misses={score.misses.dimension} />
    </section>
  );
}
