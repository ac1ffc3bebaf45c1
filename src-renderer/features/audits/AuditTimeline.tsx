// The best result so far, over a swimlane for each idea. Both share one axis of steps.
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { RESULT_MARKS } from '../../../src-main/features/audits/shared/shapes';
import { useWidth } from '../../lib/useWidth';
import { IconButton, SegmentedControl } from '../../ui/Button';
import { BestSoFar } from './BestSoFar';
import { IdeaSwimlanes, type StepAxis } from './Lanes';
import { type AuditViewProps, selectStep } from './selection';

/** More steps than this are shown a part at a time. */
const MAX_VISIBLE_STEPS = 150;
const NAMES_WIDTH = 116;
const MARGIN = 14;
const VIEWS = { part: 'Part', all: 'All' };

function LegendItem({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <li>
      <svg aria-hidden>{children}</svg>
      {label}
    </li>
  );
}

export function AuditTimeline({ report, steps, selection }: AuditViewProps & { steps: number }): ReactNode {
  const [frame, width] = useWidth();
  const [view, setView] = useState<'part' | 'all'>('part');
  const span = view === 'all' ? steps : Math.min(steps, MAX_VISIBLE_STEPS);
  const first = Math.max(0, Math.min(steps - span, span * Math.floor((selection.step ?? 0) / span)));
  const axis = useMemo((): StepAxis => {
    const each = (width - NAMES_WIDTH - 2 * MARGIN) / Math.max(1, span - 1);
    return { first, last: first + span - 1, width, x: (step) => NAMES_WIDTH + MARGIN + each * (step - first) };
  }, [first, span, width]);

  return (
    <section className="audit-timeline" aria-label="Timeline">
      <header className="row">
        <h2>
          Steps {axis.first} to {axis.last}
        </h2>
        {steps > MAX_VISIBLE_STEPS && (
          <>
            <IconButton
              repeats
              label="Earlier steps"
              icon={ChevronLeft}
              disabled={first === 0}
              onClick={() => selectStep(first - 1)}
            />
            <IconButton
              repeats
              label="Later steps"
              icon={ChevronRight}
              disabled={axis.last === steps - 1}
              onClick={() => selectStep(axis.last + 1)}
            />
            <SegmentedControl label="Steps shown" options={VIEWS} value={view} onChange={setView} />
          </>
        )}
        <span className="grow" />
        {report.results && (
          <ul className="audit-legend" aria-label="Results">
            {Object.entries(RESULT_MARKS).map(([mark, words]) => (
              <LegendItem key={mark} label={words}>
                <circle cx="6" cy="6" r="3.5" data-result={mark} />
              </LegendItem>
            ))}
          </ul>
        )}
      </header>
      {report.results && width > 0 && <BestSoFar results={report.results} axis={axis} selection={selection} />}
      <div ref={frame} className="scroll">
        {width > 0 && <IdeaSwimlanes {...{ report, axis, selection }} />}
      </div>
      <ul className="audit-legend" aria-label="Ideas">
        <LegendItem label="launch">
          <path d="M3 2l7 4l-7 4z" data-kind="launch" />
        </LegendItem>
        {(['favorable', 'adverse', 'none'] as const).map((valence) => (
          <LegendItem key={valence} label={valence === 'none' ? 'other result' : `read as ${valence}`}>
            <path
              d={valence === 'adverse' ? 'M3 3h6v6h-6z' : 'M3 6a3 3 0 1 0 6 0a3 3 0 1 0 -6 0'}
              data-kind="check"
              data-valence={valence}
            />
          </LegendItem>
        ))}
        <LegendItem label="stance">
          <path d="M6 3l3 3l-3 3l-3 -3z" data-kind="stance" />
        </LegendItem>
        <LegendItem label="builds on">
          <path d="M0 10C6 10 6 2 12 2" className="audit-builds" />
        </LegendItem>
      </ul>
    </section>
  );
}
