import type { ReactNode } from 'react';
import { ROLES } from '../../../src-main/model/ledger';
import { links, navigate, type Params, setParams, useParam } from '../../state/route';
import { Button, Segments } from '../../ui/Button';
import { Callout } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { AgentDialog } from './agent-dialogs';
import {
  ActorName,
  figure,
  HoldBadge,
  ObjectiveName,
  RecordLink,
  RecordState,
  RelativeTime,
  WorkState,
} from './labels';
import { findOneOf, useProject } from './project';
import { ProjectSettingsDialog } from './project-dialogs';
import { ledgerQueries } from './queries';
import { PagedTable } from './RecordTable';
import { ObjectiveDialog } from './research-dialogs';

const QUEUES = {
  review: ['Review', 'Nothing waits for a review.'],
  changes: ['Changes requested', 'No request for changes is unanswered.'],
  integration: ['Ready to integrate', 'No accepted result waits for an integrator.'],
  hold: ['On hold', 'No hypothesis or result is on hold.'],
} as const;
const QUEUE_NAMES = Object.keys(QUEUES) as (keyof typeof QUEUES)[];

/** The first thing that keeps every agent from work. */
function NextStep(): ReactNode {
  const { project, counts, objectives, show } = useProject();
  if (project.state === 'archived') return null;
  const steps = [
    [
      project.context === '',
      'Agents get no work until the project has a context.',
      'Write the context…',
      ProjectSettingsDialog,
    ],
    [objectives.length === 0, 'Next, say what is to be measured.', 'New objective…', ObjectiveDialog],
    [counts.authorizations === 0, 'No agent is authorized for this project.', 'New agent…', AgentDialog],
  ] as const;
  const step = steps.find(([due]) => due);
  if (!step) return null;
  const [, words, verb, Dialog] = step;
  return (
    <Callout tone="accent" action={<Button onClick={() => show(<Dialog />)}>{verb}</Button>}>
      {words}
    </Callout>
  );
}

function Tiles(): ReactNode {
  const { project, counts, queued } = useProject();
  const waiting = ROLES.filter((role) => queued[role] > 0).map(
    (role) => `${queued[role].toLocaleString('en')} for ${role}s`,
  );
  const tiles: [string, number, string, Params, string?][] = [
    ['Authorized agents', counts.authorizations, 'In this project', { tab: 'agents' }],
    [
      'Live packages',
      counts.leases,
      `${ROLES.reduce((sum, role) => sum + queued[role], 0).toLocaleString('en')} queued`,
      { tab: 'work', state: 'leased' },
      waiting.join(', '),
    ],
    ['Unresolved results', counts.unresolved, 'Unreviewed or unanswered', {}],
    [
      'Accepted results',
      counts.accepted,
      `${counts.integration.toLocaleString('en')} ready to integrate`,
      { tab: 'history', outcome: 'accepted' },
    ],
    [
      'Adopted changes',
      counts.adopted,
      `${counts.unreported.toLocaleString('en')} not reported`,
      { tab: 'history', view: 'integrations' },
    ],
  ];
  return (
    <div className="ledger-tiles" role="group" aria-label="Totals">
      {tiles.map(([label, total, note, params, detail = note]) => (
        <a key={label} className="ledger-tile card" href={links.project(project.id, params)}>
          <span className="faint">{label}</span>
          <strong className="ledger-figure">{total.toLocaleString('en')}</strong>
          <span className="faint truncate" title={detail}>
            {note}
          </span>
        </a>
      ))}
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
                    <td>{baseline === null ? <span className="faint">Missing</span> : figure(baseline, unit)}</td>
                    {[latest, best].map((one, index) => (
                      <td key={index}>{one ? figure(one.value, unit) : <span className="faint">None yet</span>}</td>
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
  const waiting = findOneOf(QUEUE_NAMES, useParam('waiting')) ?? 'review';
  const options = QUEUE_NAMES.map((value) => ({
    value,
    label: `${QUEUES[value][0]} ${counts[value === 'hold' ? 'held' : value].toLocaleString('en')}`,
  }));
  return (
    <ScrollPage className="ledger-page">
      <NextStep />
      <Tiles />
      <ObjectiveRows />
      <Section
        title="Waiting"
        tools={
          <Segments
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
            idOf={({ id }) => id}
            empty={<p className="padded faint">{QUEUES[waiting][1]}</p>}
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
