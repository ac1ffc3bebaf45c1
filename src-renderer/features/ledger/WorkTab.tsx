import { useQuery } from '@tanstack/react-query';
import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { type LedgerRecord, PACKAGE_STATES } from '../../../src-main/features/ledger/shared/records';
import { describeMoment } from '../../lib/time';
import { links, useParam } from '../../state/route';
import { Loaded } from '../../ui/feedback';
import { Section } from '../../ui/layout';
import { DetailPane } from './DetailPane';
import { SessionLink } from './evidence';
import { ActorName, FactList, formatFigure, RecordLink, RecordState, RelativeTime } from './labels';
import { findOption, useProject } from './project';
import { ledgerQueries } from './queries';
import {
  FilterBar,
  NoWorkYet,
  PagedTable,
  ParamFilter,
  type RecordColumn,
  useWorkFilters,
  WorkFilters,
} from './RecordTable';

const formatTime = (time: string | null): string | null => time && describeMoment(Date.parse(time));

const COLUMNS: RecordColumn<LedgerRecord<'package'>>[] = [
  { title: 'Package', width: 90, cell: ({ id }) => <RecordLink id={id} /> },
  { title: 'Work', cell: ({ title }) => title },
  { title: 'Agent', width: 170, spare: true, cell: ({ agent }) => <ActorName id={agent} /> },
  { title: 'Role', width: 105, cell: ({ role }) => role },
  { title: 'State', width: 95, cell: ({ state }) => <RecordState is={state} /> },
  { title: 'Made', width: 90, spare: true, cell: ({ produced }) => <RecordLink id={produced} /> },
  { title: 'Assigned', width: 120, cell: ({ created }) => <RelativeTime time={created} /> },
];

export function WorkTab(): ReactNode {
  const filters = { ...useWorkFilters(), state: findOption(PACKAGE_STATES, useParam('state')) };
  return (
    <>
      <FilterBar>
        <WorkFilters>
          <ParamFilter name="state" options={PACKAGE_STATES} />
        </WorkFilters>
      </FilterBar>
      <PagedTable
        label="Packages"
        query={(before?: number) => ledgerQueries.packages({ ...filters, before })}
        columns={COLUMNS}
        getId={({ id }) => id}
        empty={
          <NoWorkYet icon={Package} title="No work has been leased">
            Agents ask for work when they are ready. If one gets none, “Why no work?” says why.
          </NoWorkYet>
        }
      />
    </>
  );
}

export function PackagePane({ id }: { id: string }): ReactNode {
  const { project } = useProject();
  const query = useQuery({ ...ledgerQueries.package({ package: id }), refetchOnMount: 'always' });
  return (
    <DetailPane label="Package" title={`Package ${id}`} param="open">
      <Loaded query={query}>
        {({ package: pkg, snapshot: { objective, progress, tasks, ...snapshot }, renewals, session }) => (
          <div className="stack loose">
            <FactList
              facts={{
                Work: pkg.title,
                State: <RecordState is={pkg.state} />,
                Agent: (
                  <>
                    <ActorName id={pkg.agent} />, as {pkg.role}
                  </>
                ),
                Assigned: formatTime(pkg.created),
                Expires: pkg.state === 'leased' && formatTime(pkg.expires),
                Ended: formatTime(pkg.ended),
                Reason: pkg.reason,
                Made: pkg.produced && <RecordLink id={pkg.produced} />,
                History: (
                  <a className="link" href={links.project(project.id, { tab: 'history', view: 'changes', record: id })}>
                    Its public changes
                  </a>
                ),
              }}
            />
            <SessionLink session={session} />
            <Section title="Snapshot" hint="What the agent was given. It never changes.">
              <FactList
                facts={{
                  Objective: `${objective.name}, version ${objective.version}`,
                  Metric: `${objective.metric}, ${objective.direction} is better`,
                  Procedure: objective.procedure,
                  Constraints: objective.constraints.join('\n'),
                  Baseline: progress.baseline === null ? 'Missing' : formatFigure(progress.baseline, objective.unit),
                  Best: progress.best && formatFigure(progress.best.value, objective.unit),
                  Tasks: tasks.map((task) => (
                    <p key={task.id}>
                      <RecordLink id={task.subject} /> {task.hypothesis?.title ?? 'Propose a new hypothesis'}
                    </p>
                  )),
                  Reviewing: snapshot.reviewInstructions,
                  Context: snapshot.project.context,
                }}
              />
            </Section>
            <Section title="Renewals" hint={renewals.length === 0 ? 'It was never renewed.' : undefined}>
              <ol>
                {renewals.map(({ id: key, created, expires }) => (
                  <li key={key}>
                    {formatTime(created)} <span className="faint">until {formatTime(expires)}</span>
                  </li>
                ))}
              </ol>
            </Section>
          </div>
        )}
      </Loaded>
    </DetailPane>
  );
}
