import { ChevronRight } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { SCOPES, type SetupScores } from '../../../src-main/model/report';
import { count } from '../../../src-main/model/words';
import { href, useRoute } from '../../state/route';
import { Badge } from '../../ui/feedback';

const WIDEST_CARD = 290;

const DropPlot = lazy(() => import('./DropPlot'));

function SetupCard({ setup }: { setup: SetupScores }): ReactNode {
  const { name, estimates, runs, failures, control, withheld } = setup;
  const { path, params } = useRoute();
  return (
    <a className="drop-card card" href={href(path, { ...params, tab: 'grid', setup: name, task: undefined })}>
      <span className="row">
        <strong className="truncate" title={name}>
          {setup.setup}
        </strong>
        {withheld && <Badge>no Background</Badge>}
        {control && <Badge>control</Badge>}
      </span>
      {estimates ? (
        <Suspense fallback={<div className="drop-plot" />}>
          <DropPlot name={name} estimates={estimates} />
        </Suspense>
      ) : (
        <span className="drop-plot faint">No run is scored</span>
      )}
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
  const all = setups.flatMap(({ estimates }) => (estimates ? SCOPES.map((scope) => estimates[scope]) : []));
  const keys = {
    passes: 'Passes',
    lost: 'Lost since the scope before',
    open: all.some(({ value, upTo }) => upTo > value) && 'Undecided',
    interval: all.some(({ interval }) => interval) && '95% interval over tasks',
  };
  return (
    <figure className="stack" aria-label="The drop from request to full">
      <div className="drop-cards" style={{ maxWidth: setups.length * WIDEST_CARD }}>
        {setups.map((setup) => (
          <SetupCard key={setup.name} setup={setup} />
        ))}
      </div>
      <figcaption className="report-legend faint">
        {Object.entries(keys).map(
          ([key, words]) =>
            words && (
              <span key={key} className="row">
                <i data-key={key} /> {words}
              </span>
            ),
        )}
      </figcaption>
    </figure>
  );
}
