// Lists the runs behind a part of the report's grid.
import type { ReactNode } from 'react';
import type { LocatedRun } from '../../../src-main/features/reports/shared/report';
import { count } from '../../../src-main/lib/words';
import { links } from '../../state/route';
import { Badge, Callout } from '../../ui/feedback';
import { VirtualList } from '../../ui/VirtualList';
import { VerdictMark } from '../grading/verdicts';
import { MarkSeen } from '../results/MarkSeen';
import { RunBadge } from '../rollouts/states';
import { MaybeLink } from './lists';
import { linkToRun } from './source';

const getKey = ({ setup, task, round }: LocatedRun): string => JSON.stringify([setup, task.id, round]);

function Run({ suite, run }: { suite?: string; run: LocatedRun }): ReactNode {
  const { setup, task, round, outcome, passed, applicable, rollout, session, error } = run;
  const misses = [
    ...run.failed.map((id) => ({ id, verdict: 'fail' as const })),
    ...run.ungraded.map((id) => ({ id, verdict: 'ungraded' as const })),
  ];
  return (
    <article className="grid-run stack" aria-label={`${setup}, round ${round}`}>
      <div>
        <p className="row">
          <strong className="truncate">
            {setup}, round {round}
          </strong>
          <span className="grow" />
          {run.brokeContext && <Badge tone="bad">broke the context</Badge>}
          {!run.brokeContext && <RunBadge outcome={outcome} />}
        </p>
        <p className="row faint">
          <span className="grow truncate">{task.title}</span>
          {applicable > 0 && `${passed} of ${applicable} passed`}
        </p>
      </div>
      {error !== undefined && <Callout tone="warn">{error}</Callout>}
      <MarkSeen result={run.result} shown={run.ungraded.length} />
      {misses.map(({ id, verdict }) => {
        const item = task.items.find((other) => other.id === id);
        return (
          <p key={id} className="grid-miss">
            <VerdictMark verdict={verdict} />
            <span className="grow">
              <MaybeLink to={linkToRun(suite, run, id)}>{item?.text ?? id}</MaybeLink>{' '}
              <span className="faint">{item?.source}</span>
            </span>
          </p>
        );
      })}
      {suite !== undefined && (
        <p className="report-legend faint">
          {run.result !== undefined && (
            <MaybeLink to={links.result(run.result, { rollout })}>Verdicts and diff</MaybeLink>
          )}
          {session !== undefined && <MaybeLink to={links.session(session)}>Transcript</MaybeLink>}
          <MaybeLink to={links.suite(suite, { tab: 'rollouts', rollout })}>Output</MaybeLink>
        </p>
      )}
    </article>
  );
}

export function GridRuns({ title, suite, runs }: { title: string; suite?: string; runs: LocatedRun[] }): ReactNode {
  return (
    <>
      <header className="bar">
        <h2 className="grow truncate" title={title}>
          {title}
        </h2>
        <span className="faint">{count(runs.length, 'run')}</span>
      </header>
      {suite === undefined && (
        <div className="banners">
          <Callout>A verdict table holds no evidence, diff or transcript.</Callout>
        </div>
      )}
      <VirtualList rows={runs} getKey={getKey} rowHeight={110}>
        {(run) => <Run suite={suite} run={run} />}
      </VirtualList>
    </>
  );
}
