// Audits grouped by suite and judge: a card for each model, rankings, and the variance split between model and task.
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { AuditSummary } from '../../../src-main/features/audits/shared/audit';
import {
  type AuditGroup,
  describePooledFindings,
  type ModelCard,
} from '../../../src-main/features/audits/shared/comparison';
import {
  AXES,
  AXIS_WORDS,
  describeMeasure,
  describeMeasureInterval,
  SCORES,
} from '../../../src-main/features/audits/shared/measures';
import { count } from '../../../src-main/lib/words';
import { links, navigate } from '../../state/route';
import { DataTable } from '../../ui/DataTable';
import { Warnings } from '../../ui/dialogs';
import { Loaded } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { Dialog } from '../../ui/overlays';
import { JudgeBadges } from './badges';
import { CountList, toFindingRows } from './Counts';
import { AuditProfile } from './Profile';
import { auditQueries } from './queries';
import { SplitTable } from './Split';

/** Opens the runs behind a number. `list` is what each of their audits then opens on. */
type OpenRuns = (ids: string[], list: string) => void;

interface CardProps {
  card: ModelCard;
  openRuns: OpenRuns;
}

function Card({ card: { model, audits, tasks, values, type }, openRuns }: CardProps): ReactNode {
  return (
    <article className="audit-card card stack" aria-label={model}>
      <header className="row">
        <h3 className="grow truncate">{model}</h3>
        <span className="faint">
          {count(audits.length, 'run')} on {count(tasks, 'task')}
        </span>
      </header>
      <AuditProfile values={(axis) => values[axis]} onOpen={(axis) => openRuns(audits, axis)} />
      <footer>
        {type && (
          <p>
            Works like <strong>{type.scientist}</strong>, who {type.manner}.
          </p>
        )}
        <p className="faint">{type?.because ?? 'Too few habits have a value to give it a type.'}</p>
      </footer>
    </article>
  );
}

function Rankings({ group: { rankings, cards }, openRuns }: { group: AuditGroup; openRuns: OpenRuns }): ReactNode {
  if (!rankings) return null;
  return (
    <Section
      title="Ranking"
      hint="Within this suite, by this judge. There is no overall score. Where intervals overlap, the order may be chance."
    >
      <div className="audit-rankings">
        {SCORES.map((score) => {
          const ranked = rankings[score].flatMap(({ model, rank }) =>
            cards
              .filter((card) => card.model === model)
              .map(({ values: { [score]: own } }) => ({
                key: model,
                label: rank === null ? model : `${rank}. ${model}`,
                remark: own.interval ? describeMeasureInterval(own.interval) : count(own.runs, 'run'),
                figure: describeMeasure(own.value),
              })),
          );
          return (
            <div key={score} className="card" role="group" aria-label={`Ranking by ${AXIS_WORDS[score].label}`}>
              <h3>{AXIS_WORDS[score].label}</h3>
              <CountList
                rows={ranked}
                onOpen={(model) => openRuns(cards.find((card) => card.model === model)?.audits ?? [], score)}
              />
            </div>
          );
        })}
      </div>
    </Section>
  );
}

function Group({ group, openRuns }: { group: AuditGroup; openRuns: OpenRuns }): ReactNode {
  const { suite, cards, split, findings, warnings } = group;
  const name = suite ? `Suite ${suite.name}` : 'Sessions outside any suite';
  const openAll = (list: string): void =>
    openRuns(
      cards.flatMap(({ audits }) => audits),
      list,
    );
  return (
    <section className="stack loose" aria-label={name}>
      <header className="row">
        <h2>{suite ? <a href={links.suite(suite.id)}>{name}</a> : name}</h2>
        <JudgeBadges {...group} />
      </header>
      <Warnings warnings={warnings} />
      <div className="audit-cards">
        {cards.map((card) => (
          <Card key={card.model} {...{ card, openRuns }} />
        ))}
      </div>
      <Rankings {...{ group, openRuns }} />
      <div className="audit-summed">
        <SplitTable split={split} onOpen={openAll} />
        <Section title="Claims against results" hint="Summed over the runs.">
          <CountList rows={toFindingRows(findings)} onOpen={openAll}>
            {describePooledFindings(findings).map((line) => (
              <p key={line}>{line}</p>
            ))}
          </CountList>
        </Section>
      </div>
    </section>
  );
}

function RunsDialog({ runs, list, onClose }: { runs: AuditSummary[]; list: string; onClose: () => void }): ReactNode {
  const axis = AXES.find((name) => name === list);
  const cells = ({ id, title, model, values }: AuditSummary): ReactNode[] => [
    <a key={id} href={links.audit(id, { list })}>
      {title}
    </a>,
    model,
    axis && describeMeasure(values?.[axis] ?? null),
  ];
  return (
    <Dialog
      title={axis ? AXIS_WORDS[axis].label : 'Runs'}
      description="Each run opens on its own list."
      wide
      onClose={onClose}
    >
      <DataTable label="Runs" header={['Run', 'Model', axis ? 'Value' : '']} words={2} rows={runs} cells={cells} />
    </Dialog>
  );
}

export function AuditGroups({ audits, empty }: { audits: AuditSummary[]; empty: ReactNode }): ReactNode {
  const [opened, setOpened] = useState<{ runs: AuditSummary[]; list: string }>();
  const openRuns: OpenRuns = ([only, ...more], list) => {
    if (only !== undefined && more.length === 0) navigate(links.audit(only, { list }));
    else setOpened({ runs: audits.filter(({ id }) => id === only || more.includes(id)), list });
  };
  const page = (groups: AuditGroup[]): ReactNode => (
    <ScrollPage className="audit-page">
      {groups.map((group) => (
        <Group key={`${group.suite?.id} ${group.judge} ${group.cheap}`} {...{ group, openRuns }} />
      ))}
      {opened && <RunsDialog {...opened} onClose={() => setOpened(undefined)} />}
    </ScrollPage>
  );
  return (
    <Loaded query={useQuery(auditQueries.groups({}))}>{(groups) => (groups.length > 0 ? page(groups) : empty)}</Loaded>
  );
}
