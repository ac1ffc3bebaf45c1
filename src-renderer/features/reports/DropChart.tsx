// The top of a report: a card for each setup, with its pass rate in each scope.
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SetupScores } from '../../../src-main/features/reports/shared/report';
import { scopeChart, scopeLegend } from '../../../src-main/features/reports/shared/scope-chart';
import { describeArm } from '../../../src-main/features/rollouts/shared/arms';
import { count } from '../../../src-main/lib/words';
import { href, useRoute } from '../../state/route';
import { ChartShapes, ChartView } from '../../ui/ChartView';
import { Badge } from '../../ui/feedback';

const WIDEST_CARD = 290;

function SetupCard({ setup }: { setup: SetupScores }): ReactNode {
  const { name, estimates, runs, failures, control } = setup;
  const arm = describeArm(setup);
  const { path, params } = useRoute();
  return (
    <a className="drop-card card" href={href(path, { ...params, tab: 'grid', setup: name, task: undefined })}>
      <span className="drop-name row wrap">
        <strong className="truncate" title={name}>
          {setup.setup}
        </strong>
        {arm && <Badge>{arm}</Badge>}
        {control && <Badge>control</Badge>}
      </span>
      <span className="drop-plot faint">
        {estimates ? <ChartView chart={scopeChart(name, estimates)} /> : 'No run is scored'}
      </span>
      <span className="row faint">
        <span className="grow toned" data-tone={failures.brokeContext > 0 ? 'bad' : 'neutral'}>
          {failures.brokeContext > 0
            ? `${failures.brokeContext} of ${count(runs, 'run')} broke the context`
            : count(runs, 'scored run')}
        </span>
        <ChevronRight />
      </span>
    </a>
  );
}

/** A panel for each setup, all on one scale: lines in a single plot would hide each other wherever setups tie. */
export function DropChart({ setups }: { setups: SetupScores[] }): ReactNode {
  return (
    <figure className="stack" aria-label="The drop from request to full">
      <div className="drop-cards" style={{ maxWidth: setups.length * WIDEST_CARD }}>
        {setups.map((setup) => (
          <SetupCard key={setup.name} setup={setup} />
        ))}
      </div>
      <figcaption className="report-legend faint">
        {scopeLegend(setups).map(({ words, swatch }) => (
          <span key={words} className="row">
            <svg className="chart" width={10} height={10} aria-hidden>
              <ChartShapes shapes={[swatch]} />
            </svg>
            {words}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
