import type { ReactNode } from 'react';
import { LEDGER_ROLES } from '../../../src-main/features/ledger/shared/records';
import { sum } from '../../../src-main/lib/statistics';
import { links, navigate, type Params, setParams, useParam } from '../../state/route';
import { SegmentedControl } from '../../ui/Button';
import { Callout } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { AgentDialog } from './agent-dialogs';
import {
  ActorName,
  formatFigure,
  HoldBadge,
  ObjectiveName,
  RecordLink,
  RecordState,
  RelativeTime,
  WorkState,
} from './labels';
import { findOption, useProject } from './project';
import { ProjectSettingsDialog } from './project-dialogs';
import { ledgerQueries } from './queries';
import { PagedTable } from './RecordTable';
import { ObjectiveDialog } from './research-dialogs';

const QUEUES = {
  review: { label: 'Review', empty: 'Nothing waits for a review.' },
  changes: { label: 'Changes requested', empty: 'No request for changes is unanswered.' },
  integration: { label: 'Ready to integrate', empty: 'No accepted result waits for an integrator.' },
  hold: { label: 'On hold', empty: 'No hypothesis or result is on hold.' },
};
const QUEUE_NAMES = Object.keys(QUEUES) as (keyof typeof QUEUES)[];

/** The first thing that keeps every agent from work. */
function NextStep(): ReactNode {
  const { project, counts, objectives, show } = useProject();
  if (project.state === 'archived') return null;
  const suggest = (words: string, title: string, dialog: ReactNode): ReactNode => (
    <Callout tone="accent" button={{ title, run: () => show(dialog) }}>
      {words}
    </Callout>
  );
  if (project.context === '')
    return suggest(
      'Agents get no work until the project has a context.',
      'Write the context…',
      <ProjectSettingsDialog />,
    );
  if (objectives.length === 0)
    return suggest('Next, say what is to be measured.', 'New objective…', <ObjectiveDialog />);
  if (counts.authorizations > 0) return null;
  return suggest('No agent is authorized for this project.', 'New agent…', <AgentDialog />);
}

function Tiles(): ReactNode {
  const { project, counts, queued } = useProject();
  const format = (total: number): string => total.toLocaleString('en');
  const waiting = LEDGER_ROLES.filter((role) => queued[role] > 0).map((role) => `${format(queued[role])} for ${role}s`);
  const allQueued = `${format(sum(Object.values(queued)))} queued`;
  const integrable = `${format(counts.integration)} ready to integrate`;
  const unreported = `${format(counts.unreported)} not reported`;
  const tile = (label: string, total: number, note: string, params: Params, detail = note): ReactNode => (
    <a className="ledger-tile card" href={links.project(project.id, params)}>
      <span className="faint">{label}</span>
      <strong className="ledger-figure">{format(total)}</strong>
      <span className="faint truncate" title={detail}>
        {note}
      </span>
    </a>
  );
  return (
    <div className="ledger-tiles" role="group" aria-label="Totals">
      {tile('Authorized agents', counts.authorizations, 'In this project', { tab: 'agents' })}
      {tile('Live packages', counts.leases, allQueued, { tab: 'work', state: 'leased' }, waiting.join(', '))}
      {tile('Unresolved results', counts.unresolved, 'Unreviewed or unanswered', {})}
      {tile('Accepted results', counts.accepted, integrable, { tab: 'history', outcome: 'accepted' })}
      {tile('Adopted changes', counts.adopted, unreported, { tab: 'history', view: 'integrations' })}
    </div>
  );
}

function ObjectiveRows(): ReactNode {
  const { project, objectives } = useProject();
  const shown = objectives.filter(({ state }) => state !== 'archived');
  if (shown.length === 0) return null;
  return (
    <Section title="Objectives">
      <div className="card ledger-framed">
        <table className="ledger-table" aria-label="Objectives">
          <thead>
            <tr>
              <th>Objective</th>
              <th data-spare>Metric</th>
              {['Baseline', 'Latest accepted', 'Best accepted'].map((title) => (
                <th key={title} style={{ width: 125 }}>
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map(
              ({ id, name, version, state, hold, definition: { metric, unit, direction }, baseline, latest, best }) => {
                const to = links.project(project.id, { tab: 'objectives', objective: id });
                return (
                  <tr key={id} onClick={() => navigate(to)}>
                    <td>
                      <span className="row">
                        <a className="link truncate" href={to}>
                          {name}
                        </a>
                        <span className="faint">v{version}</span>
                        {state !== 'active' && <RecordState is={state} />}
                        <HoldBadge hold={hold} />
                      </span>
                    </td>
                    <td data-spare>
                      {metric}, {direction} is better
                    </td>
                    <td>{baseline === null ? <span className="faint">Missing</span> : formatFigure(baseline, unit)}</td>
                    {[latest, best].map((standing, index) => (
                      <td key={index}>
                        {standing ? formatFigure(standing.value, unit) : <span className="faint">None yet</span>}
                      </td>
                    ))}
                  </tr>
                );
              },
            )}
          </tbody>
        </table>
      </div>
    </Section>
  );
}

export function OverviewTab(): ReactNode {
  const { project, counts } = useProject();
  const waiting = findOption(QUEUE_NAMES, useParam('waiting')) ?? 'review';
  const options = QUEUE_NAMES.map((value) => ({
    value,
    label: `${QUEUES[value].label} ${counts[value === 'hold' ? 'held' : value].toLocaleString('en')}`,
  }));
  return (
    <ScrollPage className="ledger-page">
      <NextStep />
      <Tiles />
      <ObjectiveRows />
      <Section
        title="Waiting"
        tools={
          <SegmentedControl
            label="Waiting for"
            value={waiting}
            options={options}
            onChange={(value) => setParams({ waiting: value, pages: undefined })}
          />
        }
      >
        <div className="card ledger-framed">
          <PagedTable
            label="Queue"
            query={(before?: number) => ledgerQueries.queue({ project: project.id, waiting, before })}
            getId={({ id }) => id}
            empty={<p className="padded faint">{QUEUES[waiting].empty}</p>}
            columns={[
              { title: 'Record', width: 90, cell: ({ id }) => <RecordLink id={id} /> },
              { title: 'Hypothesis', cell: ({ title }) => title },
              {
                title: 'Objective',
                width: 180,
                spare: true,
                cell: ({ objective }) => <ObjectiveName id={objective} />,
              },
              { title: 'By', width: 170, spare: true, cell: ({ author }) => <ActorName id={author} /> },
              {
                title: 'State',
                width: 190,
                cell: ({ state, hold }) => (
                  <span className="row">
                    <WorkState is={state} />
                    <HoldBadge hold={hold} />
                  </span>
                ),
              },
              { title: 'Since', width: 120, cell: ({ created }) => <RelativeTime time={created} /> },
            ]}
          />
        </div>
      </Section>
    </ScrollPage>
  );
}
