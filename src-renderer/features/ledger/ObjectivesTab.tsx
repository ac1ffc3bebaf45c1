import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Circle, Dot, Lightbulb, Pencil, Star, Target, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { isMetricValue, type Standings } from '../../../src-main/features/ledger/shared/records';
import { api } from '../../rpc/client';
import { useCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { Button, useCreateButton } from '../../ui/Button';
import { Callout, Empty, Loaded } from '../../ui/feedback';
import { Select } from '../../ui/fields';
import { ScrollPage, Section } from '../../ui/layout';
import { MoreMenu } from '../../ui/overlays';
import { GoneBadge } from './evidence';
import {
  ActorName,
  FactList,
  formatFigure,
  HoldBadge,
  RecordLink,
  RecordState,
  RelativeTime,
  WorkState,
} from './labels';
import { useLifecycleItems } from './lifecycle-items';
import { ProgressPlot } from './ProgressPlot';
import { useHere, useProject } from './project';
import { ledgerQueries, type Objective, type ObjectiveProgress } from './queries';
import { Pager, type RecordColumn, RecordTable, usePages } from './RecordTable';
import { BaselineDialog, ObjectiveDialog, ProposeDialog } from './research-dialogs';

const PAGE_SIZE = 100;

function describeGain(value: number, { baseline, definition }: ObjectiveProgress): string {
  const { direction, unit } = definition;
  if (baseline === null) return 'No baseline to compare with';
  if (![value, baseline].every((figure) => isMetricValue(definition, figure)))
    return 'Not comparable: a suite’s score is from 0 to 1';
  const gain = value - baseline;
  if (gain === 0) return 'Level with the baseline';
  const better = gain > 0 === (direction === 'higher');
  return `${formatFigure(Math.abs(gain), unit)} ${better ? 'better' : 'worse'} than the baseline`;
}

interface CandidateProps {
  label: string;
  candidate: Standings['best'];
  progress: ObjectiveProgress;
}

function Candidate({ label, candidate, progress }: CandidateProps): ReactNode {
  const here = useHere();
  return (
    <a className="ledger-tile card" href={candidate ? here({ open: candidate.result }) : undefined}>
      <span className="faint">{label}</span>
      <strong className="ledger-figure" data-missing={!candidate}>
        {candidate ? formatFigure(candidate.value, progress.definition.unit) : 'None yet'}
      </strong>
      <span className="faint" data-wraps>
        {candidate ? describeGain(candidate.value, progress) : 'No result is accepted'}
      </span>
    </a>
  );
}

function Legend(): ReactNode {
  const keys = [
    { Icon: Dot, words: 'Trial', tone: 'neutral' },
    { Icon: Circle, words: 'Unreviewed', tone: 'warn' },
    { Icon: X, words: 'Not accepted', tone: 'bad' },
    { Icon: Circle, words: 'Accepted', tone: 'accent', fill: 'currentColor' },
    { Icon: Star, words: 'Partially adopted', tone: 'good' },
    { Icon: Star, words: 'Adopted', tone: 'good', fill: 'currentColor' },
  ];
  return (
    <figcaption className="ledger-legend row wrap faint">
      {keys.map(({ Icon, words, tone, fill = 'none' }) => (
        <span key={words} className="row">
          <Icon className="toned" data-tone={tone} fill={fill} strokeWidth={Icon === Dot ? 7 : 2.5} />
          {words}
        </span>
      ))}
    </figcaption>
  );
}

function VersionView({ objective, progress }: { objective: Objective; progress: ObjectiveProgress }): ReactNode {
  const { show } = useProject();
  const { definition, baseline, baselineNote, rows, suite, next } = progress;
  const { unit } = definition;
  const columns: RecordColumn<ObjectiveProgress['rows'][number]>[] = [
    { title: 'Result', width: 90, cell: ({ id }) => <RecordLink id={id} /> },
    { title: 'Hypothesis', cell: ({ title }) => title },
    {
      title: 'Value',
      width: 100,
      cell: ({ value }) => (value === null ? <span className="faint">None</span> : formatFigure(value, unit)),
    },
    { title: 'Trials', width: 60, spare: true, cell: ({ trials }) => trials.length },
    { title: 'Review', width: 140, cell: ({ state }) => <WorkState is={state} /> },
    {
      title: 'Outcome',
      width: 135,
      cell: ({ changeSet, outcome }) => changeSet && <RecordState is={outcome ?? 'not-reported'} />,
    },
    { title: 'By', width: 160, spare: true, cell: ({ author }) => <ActorName id={author} /> },
    { title: 'When', width: 110, spare: true, cell: ({ created }) => <RelativeTime time={created} /> },
  ];
  const propose = (
    <Button icon={Lightbulb} onClick={() => show(<ProposeDialog objective={objective.id} />)}>
      Propose a hypothesis…
    </Button>
  );
  return (
    <>
      <ScrollPage className="ledger-page">
        {definition.version < objective.version && (
          <Callout>{`This is an earlier version. New work is leased under version ${objective.version}.`}</Callout>
        )}
        <div className="ledger-tiles" role="group" aria-label="Progress">
          <button
            type="button"
            className="ledger-tile card"
            onClick={() => show(<BaselineDialog progress={progress} />)}
          >
            <span className="faint">Canonical baseline</span>
            <strong className="ledger-figure" data-missing={baseline === null}>
              {baseline === null ? 'Missing' : formatFigure(baseline, unit)}
            </strong>
            <span className="faint truncate" title={baselineNote}>
              {baseline === null ? (
                <span className="link">Set the baseline…</span>
              ) : (
                baselineNote || 'Set by the administrator'
              )}
            </span>
          </button>
          <Candidate label="Latest accepted" candidate={progress.latest} progress={progress} />
          <Candidate label="Best accepted" candidate={progress.best} progress={progress} />
          <div className="ledger-tile card">
            <span className="faint">Measured trials</span>
            <strong className="ledger-figure">{progress.trials.toLocaleString('en')}</strong>
            <span className="faint truncate">Accepted or not</span>
          </div>
        </div>
        {rows.some(({ value }) => value !== null) && (
          <figure aria-label={`${definition.metric} of each result`}>
            <ProgressPlot progress={progress} />
            <Legend />
          </figure>
        )}
        {rows.length > 0 ? (
          <div className="card ledger-framed">
            <RecordTable label="Results" getId={({ id }) => id} {...{ rows, columns }} />
          </div>
        ) : (
          <Empty icon={Target} title="Nothing is measured under this version" actions={propose}>
            Results appear here as experimenters submit them.
          </Empty>
        )}
        <Section title={`Definition, version ${definition.version}`}>
          <FactList
            facts={{
              Metric: `${definition.metric}${unit && ` in ${unit}`}, ${definition.direction} is better`,
              Suite:
                suite &&
                (suite.gone ? (
                  <>
                    {suite.id} <GoneBadge />
                  </>
                ) : (
                  <a className="link" href={links.suite(suite.id)}>
                    {suite.title}
                  </a>
                )),
              Procedure: definition.procedure,
              Constraints: definition.constraints.join('\n'),
            }}
          />
        </Section>
      </ScrollPage>
      <Pager next={next} />
    </>
  );
}

function ObjectiveView({ objective }: { objective: Objective }): ReactNode {
  const { objectives, show } = useProject();
  const versions = Array.from({ length: objective.version }, (_, index) => objective.version - index);
  const asked = Number(useParam('version'));
  const version = versions.includes(asked) ? asked : objective.version;
  const query = useQuery({
    ...ledgerQueries.progress({ objective: objective.id, version, limit: PAGE_SIZE, before: usePages().at(-1) }),
    placeholderData: keepPreviousData,
  });
  const disabled = objective.state === 'archived';
  const edit = {
    title: 'Edit the objective…',
    icon: Pencil,
    keys: 'e',
    disabled,
    run: () => show(<ObjectiveDialog objective={objective.id} />),
  };
  const items = [
    {
      title: 'Propose a hypothesis…',
      icon: Lightbulb,
      disabled,
      run: () => show(<ProposeDialog objective={objective.id} />),
    },
    {
      title: 'Set the baseline…',
      icon: Target,
      disabled: disabled || !query.data,
      run: () => show(query.data && <BaselineDialog progress={query.data} />),
    },
    ...useLifecycleItems('objective', objective, (state) =>
      api.ledger.editObjective({ objective: objective.id, state }),
    ),
  ];
  useCommands([edit, ...items]);
  const reset = { pages: undefined, open: undefined };
  return (
    <>
      <div className="ledger-filters bar">
        <Select
          aria-label="Objective"
          data-wide
          value={objective.id}
          options={objectives.map(({ id }) => id)}
          nameOf={(id) => objectives.find((other) => other.id === id)?.name ?? id}
          onChange={(id) => setParams({ ...reset, objective: id, version: undefined })}
        />
        <Select
          aria-label="Version"
          value={`${version}`}
          options={versions.map(String)}
          nameOf={(number) => `Version ${number}`}
          onChange={(number) => setParams({ ...reset, version: number })}
        />
        {objective.state !== 'active' && <RecordState is={objective.state} />}
        <HoldBadge hold={objective.hold} />
        <span className="grow" />
        <Button icon={Pencil} disabled={disabled} onClick={edit.run}>
          Edit…
        </Button>
        <NewObjective />
        <MoreMenu label="More for the objective" items={items} />
      </div>
      <div className="fill" aria-busy={query.isPlaceholderData}>
        <Loaded query={query}>{(progress) => <VersionView {...{ objective, progress }} />}</Loaded>
      </div>
    </>
  );
}

function NewObjective(): ReactNode {
  const { show } = useProject();
  return useCreateButton('New objective…', () => show(<ObjectiveDialog />), 'plain');
}

export function ObjectivesTab(): ReactNode {
  const { objectives } = useProject();
  const id = useParam('objective');
  const objective =
    objectives.find((other) => other.id === id) ?? objectives.find(({ state }) => state === 'active') ?? objectives[0];
  if (objective) return <ObjectiveView key={objective.id} objective={objective} />;
  return (
    <Empty icon={Target} title="No objective yet" actions={<NewObjective />}>
      An objective says what to measure and which way is better. It can be a suite’s score.
    </Empty>
  );
}
