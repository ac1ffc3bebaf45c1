import { useQuery } from '@tanstack/react-query';
import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { PACKAGE_STATES, type Stored } from '../../../src-main/model/ledger';
import { links, useParam } from '../../state/route';
import { LinkButton } from '../../ui/Button';
import { Empty, Loaded } from '../../ui/feedback';
import { Section } from '../../ui/layout';
import { describeMoment } from '../../lib/time';
import { Aside } from './DetailPane';
import { SessionLink } from './evidence';
import { Facts, figure, Ref, State, When, Who } from './labels';
import { among, useProject } from './project';
import { read } from './queries';
import { type Column, Filter, FilterBar, Nothing, PagedTable, useWorkFilters, WorkFilters } from './RecordTable';

const moment = (time: string | null): string | null => time && describeMoment(Date.parse(time));

const COLUMNS: Column<Stored<'package'>>[] = [
  { title: 'Package', width: 90, cell: ({ id }) => <Ref id={id} /> },
  { title: 'Work', cell: ({ title }) => title },
  { title: 'Agent', width: 170, spare: true, cell: ({ agent }) => <Who id={agent} /> },
  { title: 'Role', width: 105, cell: ({ role }) => role },
  { title: 'State', width: 95, cell: ({ state }) => <State is={state} /> },
  { title: 'Made', width: 90, spare: true, cell: ({ produced }) => <Ref id={produced} /> },
  { title: 'Assigned', width: 120, cell: ({ created }) => <When time={created} /> },
];

export function Work(): ReactNode {
  const filters = { ...useWorkFilters(), state: among(PACKAGE_STATES, useParam('state')) };
  const empty = (
    <Empty
      icon={Package}
      title="No work has been leased"
      actions={<LinkButton href={links.project(filters.project, { tab: 'agents' })}>Go to the agents</LinkButton>}
    >
      Agents ask for work when they are ready. If one gets none, “Why no work?” says why.
    </Empty>
  );
  return (
    <>
      <FilterBar>
        <WorkFilters>
          <Filter name="state" options={PACKAGE_STATES} />
        </WorkFilters>
      </FilterBar>
      <PagedTable
        label="Packages"
        query={(before?: number) => read.packages({ ...filters, before })}
        columns={COLUMNS}
        idOf={({ id }) => id}
        empty={<Nothing>{empty}</Nothing>}
      />
    </>
  );
}

export function PackagePane({ id }: { id: string }): ReactNode {
  const { project } = useProject();
  const query = useQuery({ ...read.package({ package: id }), refetchOnMount: 'always' });
  return (
    <Aside label="Package" title={`Package ${id}`} param="open">
      <Loaded query={query}>
        {({ package: pkg, snapshot: { objective, progress, tasks, ...snapshot }, renewals, session }) => (
          <div className="stack loose">
            <Facts
              facts={{
                Work: pkg.title,
                State: <State is={pkg.state} />,
                Agent: (
                  <>
                    <Who id={pkg.agent} />, as {pkg.role}
                  </>
                ),
                Assigned: moment(pkg.created),
                Expires: pkg.state === 'leased' && moment(pkg.expires),
                Ended: moment(pkg.ended),
                Reason: pkg.reason,
                Made: pkg.produced && <Ref id={pkg.produced} />,
                History: (
                  <a className="link" href={links.project(project.id, { tab: 'history', view: 'changes', record: id })}>
                    Its public changes
                  </a>
                ),
              }}
            />
            <SessionLink session={session} />
            <Section title="Snapshot" hint="What the agent was given. It never changes.">
              <Facts
                facts={{
                  Objective: `${objective.name}, version ${objective.version}`,
                  Metric: `${objective.metric}, ${objective.direction} is better`,
                  Procedure: objective.procedure,
                  Constraints: objective.constraints.join('\n'),
                  Baseline: progress.baseline === null ? 'Missing' : figure(progress.baseline, objective.unit),
                  Best: progress.best && figure(progress.best.value, objective.unit),
                  Tasks: tasks.map((task) => (
                    <p key={task.id}>
                      <Ref id={task.subject} /> {task.hypothesis?.title ?? 'Propose a new hypothesis'}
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
                    {moment(created)} <span className="faint">until {moment(expires)}</span>
                  </li>
                ))}
              </ol>
            </Section>
          </div>
        )}
      </Loaded>
    </Aside>
  );
}
