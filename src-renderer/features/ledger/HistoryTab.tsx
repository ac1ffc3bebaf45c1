import { GitPullRequest, History as HistoryIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { findCurrentReport } from '../../../src-main/features/ledger/shared/outcomes';
import {
  ADOPTION_OUTCOMES,
  BUILT_IN_ACTORS,
  CONTRIBUTION_STATUSES,
  EVENT_OUTCOMES,
  RECORD_KINDS,
} from '../../../src-main/features/ledger/shared/records';
import { count } from '../../../src-main/lib/words';
import { links, setParams, useParam, useRoute } from '../../state/route';
import { Button, SegmentedControl } from '../../ui/Button';
import { Badge, Callout } from '../../ui/feedback';
import { DetailPane } from './DetailPane';
import { ActorName, FactList, inWords, ObjectiveName, RecordLink, RecordState, RelativeTime } from './labels';
import { findOption, useProject } from './project';
import { ledgerQueries } from './queries';
import {
  AgentFilter,
  FilterBar,
  NO_FILTERS,
  NoWorkYet,
  PagedTable,
  ParamFilter,
  type RecordColumn,
  useWorkFilters,
  WorkFilters,
} from './RecordTable';
import { OutcomeDialog } from './research-dialogs';

const INTEGRATION_OUTCOMES = [...ADOPTION_OUTCOMES, 'not-reported'] as const;

const TIME_COLUMN: RecordColumn<{ time: string }> = {
  title: 'When',
  width: 120,
  spare: true,
  cell: ({ time }) => <RelativeTime time={time} />,
};

function Contributions(): ReactNode {
  const filters = { ...useWorkFilters(), outcome: findOption(CONTRIBUTION_STATUSES, useParam('outcome')) };
  return (
    <>
      <FilterBar>
        <WorkFilters also={[BUILT_IN_ACTORS.administrator]}>
          <ParamFilter name="outcome" options={CONTRIBUTION_STATUSES} />
        </WorkFilters>
      </FilterBar>
      <PagedTable
        label="Contributions"
        query={(before?: number) => ledgerQueries.contributions({ ...filters, before })}
        getId={({ id }) => id}
        empty={
          <NoWorkYet icon={HistoryIcon} title="No contribution yet">
            Proposals, results, reviews and change sets are listed here, failures included.
          </NoWorkYet>
        }
        columns={[
          { title: 'Record', width: 90, cell: ({ id }) => <RecordLink id={id} /> },
          { title: 'About', cell: ({ title }) => title },
          { title: 'Objective', width: 180, spare: true, cell: ({ objective }) => <ObjectiveName id={objective} /> },
          { title: 'By', width: 170, spare: true, cell: ({ author }) => <ActorName id={author} /> },
          { title: 'Role', width: 105, cell: ({ role }) => role },
          { title: 'Outcome', width: 140, cell: ({ outcome }) => <RecordState is={outcome} /> },
          TIME_COLUMN,
        ]}
      />
    </>
  );
}

function Integrations(): ReactNode {
  const { project, show } = useProject();
  const outcome = findOption(INTEGRATION_OUTCOMES, useParam('outcome'));
  return (
    <>
      <FilterBar>
        <ParamFilter name="outcome" options={INTEGRATION_OUTCOMES} />
      </FilterBar>
      <PagedTable
        label="Integrations"
        query={(before?: number) => ledgerQueries.integrations({ project: project.id, outcome, before })}
        getId={({ id }) => id}
        empty={
          <NoWorkYet icon={GitPullRequest} title="No change set yet">
            An integrator makes one from accepted results. What became of it is recorded here.
          </NoWorkYet>
        }
        columns={[
          { title: 'Change set', width: 95, cell: ({ id }) => <RecordLink id={id} /> },
          { title: 'Reference', cell: ({ reference }) => reference },
          { title: 'By', width: 150, spare: true, cell: ({ author }) => <ActorName id={author} /> },
          {
            title: 'Outcome',
            width: 210,
            cell: (row) => (
              <span className="row">
                <RecordState is={row.outcome ?? 'not-reported'} />
                {findCurrentReport(row.reports)?.corrects && <Badge>a correction</Badge>}
              </span>
            ),
          },
          {
            title: 'Actions',
            width: 370,
            spare: true,
            cell: ({ id, reports }) => (
              <span className="row">
                <Button variant="quiet" onClick={() => show(<OutcomeDialog changeSet={id} />)}>
                  Record external outcome…
                </Button>
                <Button
                  variant="quiet"
                  disabled={reports.length === 0}
                  onClick={() => show(<OutcomeDialog changeSet={id} corrects={findCurrentReport(reports)} />)}
                >
                  Append correction…
                </Button>
              </span>
            ),
          },
        ]}
      />
    </>
  );
}

/** Leads from an event to its changes, or back. */
function RequestLink({ request, view, children }: { request: string; view: string; children: ReactNode }): ReactNode {
  return (
    <a
      className="link"
      title={request}
      href={links.project(useProject().project.id, { tab: 'history', view, request })}
    >
      {children}
    </a>
  );
}

function FilterBadge({ name }: { name: string }): ReactNode {
  const value = useParam(name);
  return value && <Badge tone="accent">{`${name} ${value}`}</Badge>;
}

function Events(): ReactNode {
  const { agent, request, outcome } = useRoute(({ params }) => params);
  const filters = { project: useProject().project.id, agent, request, outcome: findOption(EVENT_OUTCOMES, outcome) };
  return (
    <>
      <FilterBar>
        <AgentFilter also={Object.values(BUILT_IN_ACTORS)} />
        <ParamFilter name="outcome" options={EVENT_OUTCOMES} />
        <FilterBadge name="request" />
      </FilterBar>
      <PagedTable
        label="Audit events"
        param="row"
        query={(before?: number) => ledgerQueries.events({ ...filters, before })}
        getId={({ seq }) => `${seq}`}
        note={({ unlisted }) =>
          unlisted > 0 && (
            <div className="banners">
              <Callout tone="warn">{`${count(unlisted, 'more attempt')} without a valid token: refused and counted, but not listed.`}</Callout>
            </div>
          )
        }
        columns={[
          { title: 'Event', width: 75, cell: ({ seq }) => seq },
          TIME_COLUMN,
          { title: 'Actor', width: 170, cell: ({ actor }) => <ActorName id={actor} /> },
          { title: 'Operation', width: 120, cell: ({ operation }) => operation },
          { title: 'Target', width: 95, spare: true, cell: ({ target }) => <RecordLink id={target} /> },
          {
            title: 'Outcome',
            cell: ({ outcome: ended, code, message }) => (
              <span className="row">
                <RecordState is={ended} /> {code} <span className="faint truncate">{message}</span>
              </span>
            ),
          },
          {
            title: 'Changes',
            width: 100,
            cell: ({ changes, request: id }) =>
              changes > 0 ? (
                <RequestLink request={id} view="changes">
                  {count(changes, 'change')}
                </RequestLink>
              ) : (
                <span className="faint">None</span>
              ),
          },
        ]}
        detail={(event) => (
          <DetailPane key={event.seq} label="Event" title={`Event ${event.seq}`} param="row">
            <FactList
              facts={{
                Time: event.time,
                Actor: <ActorName id={event.actor} />,
                Operation: event.operation,
                Target: event.target && <RecordLink id={event.target} />,
                Outcome: <RecordState is={event.outcome} />,
                Code: event.code,
                Message: event.message,
                Request: (
                  <RequestLink request={event.request} view="events">
                    {event.request}
                  </RequestLink>
                ),
              }}
            />
          </DetailPane>
        )}
      />
    </>
  );
}

function Changes(): ReactNode {
  const { request, record, kind } = useRoute(({ params }) => params);
  const filters = { project: useProject().project.id, request, id: record, kind: findOption(RECORD_KINDS, kind) };
  return (
    <>
      <FilterBar>
        <ParamFilter name="kind" options={RECORD_KINDS} />
        <FilterBadge name="request" />
        <FilterBadge name="record" />
      </FilterBar>
      <PagedTable
        label="Public changes"
        param="row"
        query={(before?: number) => ledgerQueries.changes({ ...filters, before })}
        getId={({ seq }) => `${seq}`}
        columns={[
          { title: 'Change', width: 75, cell: ({ seq }) => seq },
          TIME_COLUMN,
          { title: 'Actor', width: 170, spare: true, cell: ({ actor }) => <ActorName id={actor} /> },
          { title: 'Record', width: 95, cell: ({ id }) => <RecordLink id={id} /> },
          {
            title: 'What',
            cell: ({ action, kind: made, fields }) =>
              action === 'create'
                ? `New ${inWords(made)}`
                : Object.entries(fields)
                    .map(([name, value]) => `${name}: ${JSON.stringify(value).slice(0, 80)}`)
                    .join(', '),
          },
          {
            title: 'Request',
            width: 110,
            cell: ({ event, request: id }) => (
              <RequestLink request={id} view="events">
                Event {event}
              </RequestLink>
            ),
          },
        ]}
        detail={({ seq, id, fields }) => (
          <DetailPane key={seq} label="Change" title={`Change ${seq}, to ${id}`} param="row">
            <pre>{JSON.stringify(fields, null, 2)}</pre>
          </DetailPane>
        )}
      />
    </>
  );
}

const VIEWS = [
  { value: 'contributions', label: 'Contributions', View: Contributions },
  { value: 'integrations', label: 'Integrations', View: Integrations },
  { value: 'events', label: 'Audit events', View: Events },
  { value: 'changes', label: 'Public changes', View: Changes },
] as const;

export function HistoryTab(): ReactNode {
  const chosen = useParam('view');
  const { value, View } = VIEWS.find((view) => view.value === chosen) ?? VIEWS[0];
  return (
    <>
      <div className="bar">
        <SegmentedControl
          label="History"
          value={value}
          options={VIEWS}
          onChange={(view) => setParams({ ...NO_FILTERS, open: undefined, view })}
        />
      </div>
      <View />
    </>
  );
}
