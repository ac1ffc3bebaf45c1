import { useQuery } from '@tanstack/react-query';
import { Bot } from 'lucide-react';
import type { ReactNode } from 'react';
import { predictionsChart } from '../../../src-main/features/studies/shared/charts';
import { toMask } from '../../../src-main/features/studies/shared/configurations';
import type { Episode, EpisodeState, Study, StudyReport } from '../../../src-main/features/studies/shared/study';
import { episodeScoreTable, episodesTable, groupsTable } from '../../../src-main/features/studies/shared/tables';
import { count } from '../../../src-main/lib/words';
import { useStepCommands } from '../../state/commands';
import { links, setParams, useParam } from '../../state/route';
import { ChartView } from '../../ui/ChartView';
import { DataTable } from '../../ui/DataTable';
import { Warnings } from '../../ui/dialogs';
import { Badge, Callout, Empty, Loaded, type Tone } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { OptionMask, StudyValue, TableSection } from './parts';
import { episodeQueries } from './queries';

const POLL_MS = 700;
const TONES: Record<EpisodeState, Tone> = {
  running: 'accent',
  valid: 'good',
  invalid: 'bad',
  error: 'warn',
  cancelled: 'neutral',
};

function Purchases({ study, episode: { bought, values, budget } }: { study: Study; episode: Episode }): ReactNode {
  return (
    <Section title="What it measured" hint={`${bought.length} of ${count(budget, 'credit')} spent, in this order.`}>
      <ol className="study-purchases">
        {bought.map((mask) => (
          <li key={mask} className="row">
            <OptionMask study={study} mask={mask} />
            <StudyValue figure={{ value: values[parseInt(mask, 2)] ?? NaN, basis: 'measured' }} />
          </li>
        ))}
      </ol>
    </Section>
  );
}

function Inferences({ study, episode: { table = [], values, bought } }: { study: Study; episode: Episode }): ReactNode {
  const all = table.map((predicted, cell) => ({
    mask: toMask(cell, study.options.length),
    predicted,
    measured: values[cell] ?? NaN,
  }));
  const unseen = all.slice(1, -1).filter(({ mask }) => !bought.includes(mask));
  if (unseen.length === 0) return null;
  return (
    <Section title="What it inferred" hint="Its value for each configuration that it did not buy.">
      <ChartView chart={predictionsChart(unseen, 'Predicted by the agent')} />
    </Section>
  );
}

function EpisodeView({ id, report: { study, running } }: { id: string; report: StudyReport }): ReactNode {
  const query = useQuery({ ...episodeQueries.get({ id }), refetchInterval: running && POLL_MS });
  return (
    <Loaded query={query}>
      {(episode) => (
        <article className="stack loose" aria-label="Episode">
          {episode.error && <Callout tone="bad">{episode.error}</Callout>}
          {episode.state === 'invalid' && (
            <Callout tone="warn">No table was accepted, so this attempt counts as 0.</Callout>
          )}
          <Warnings
            warnings={[...episode.warnings, ...episode.refusals.map((refusal) => `A call was refused: ${refusal}`)]}
          />
          <TableSection table={episodeScoreTable(episode.score ?? {})} />
          <div className="study-columns">
            <Purchases study={study} episode={episode} />
            <Inferences study={study} episode={episode} />
          </div>
          <Section title="Output" tools={episode.session && <a href={links.session(episode.session)}>Open its log</a>}>
            <pre className="output" role="log" tabIndex={0}>
              {episode.output || 'It has printed nothing.'}
            </pre>
          </Section>
        </article>
      )}
    </Loaded>
  );
}

/** `start` is the next step: to play, or first to complete the grid. */
export function Episodes({ report, start }: { report: StudyReport; start: ReactNode }): ReactNode {
  const { episodes, groups, measured, cells } = report;
  const wanted = useParam('episode');
  const chosen = episodes.find(({ id }) => id === wanted) ?? episodes.at(-1);
  const step = (by: number): void =>
    chosen && setParams({ episode: (episodes[episodes.indexOf(chosen) + by] ?? chosen).id });
  useStepCommands('episode', step);
  if (!chosen) {
    return (
      <Empty icon={Bot} title="No agent has played yet" actions={start}>
        An agent buys a few measurements and predicts the rest, which shows whether it understands what worked.
        {measured < cells.length &&
          ` To score it, the whole grid has to be measured first: ${cells.length - measured} to go.`}
      </Empty>
    );
  }
  const { title, note, header, rows } = episodesTable(episodes);
  return (
    <ScrollPage className="study-page">
      <TableSection table={groupsTable(groups)} words={2} />
      <Section title={title} hint={note}>
        <DataTable
          label={title}
          header={header}
          words={3}
          rows={[...episodes.entries()]}
          cells={([index, { id, setup, state }]) => [
            <button
              key="id"
              type="button"
              className="study-choice mono"
              aria-pressed={id === chosen.id}
              onClick={() => setParams({ episode: id })}
            >
              {id}
            </button>,
            setup.name,
            <Badge key="state" tone={TONES[state]}>
              {state}
            </Badge>,
            ...(rows[index]?.slice(3) ?? []),
          ]}
        />
      </Section>
      <EpisodeView id={chosen.id} report={report} />
    </ScrollPage>
  );
}
