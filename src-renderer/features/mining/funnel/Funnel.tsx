// How many work units got past each gate, and the cuts that did not.
import { ArrowRight, BadgeCheck, Filter, Hourglass, Layers, Pickaxe } from 'lucide-react';
import type { ReactNode } from 'react';
import { buildFunnel, type FunnelStage, type MiningReport } from '../../../../src-main/features/mining/shared/mining';
import { REJECTIONS } from '../../../../src-main/features/mining/shared/rejections';
import { count } from '../../../../src-main/lib/words';
import { useStepCommands } from '../../../state/commands';
import { links, setParams, useParam } from '../../../state/route';
import { Button, LinkButton } from '../../../ui/Button';
import { Callout, Empty } from '../../../ui/feedback';
import { Panes } from '../../../ui/layout';
import { RejectedCuts } from './RejectedCuts';

interface StepProps {
  label: ReactNode;
  total: number;
  left: number;
  lost?: number;
}

/** The bar is decorative: its numbers stand beside it. */
function Step({ label, total, left, lost = 0 }: StepProps): ReactNode {
  const share = (units: number): { width: string } => ({ width: `${(100 * units) / total}%` });
  return (
    <>
      <span className="row">{label}</span>
      <span className="faint">{lost > 0 && `−${lost.toLocaleString('en')}`}</span>
      <strong>{left.toLocaleString('en')}</strong>
      <span className="funnel-bar" aria-hidden>
        {left > 0 && <span data-part="left" style={share(left)} />}
        {lost > 0 && <span data-part="lost" style={share(lost)} />}
      </span>
    </>
  );
}

function NoTask({ furthest }: { furthest: FunnelStage }): ReactNode {
  const { label, remedy } = REJECTIONS[furthest.kind];
  return (
    <Callout tone="warn">
      <strong>No task was found.</strong> The work that got furthest stopped at “{label}”. {remedy}
    </Callout>
  );
}

export function Funnel({ report, isRunning }: { report: MiningReport; isRunning: boolean }): ReactNode {
  const { suite, tasks, rejected, untried } = report;
  const total = tasks.length + rejected.length + untried;
  const stages = buildFunnel(report);
  const furthest = stages.at(-1);
  const reason = useParam('reason');
  const chosen = stages.find(({ kind }) => kind === reason) ?? furthest;
  useStepCommands('reason', (by) => {
    const next = chosen && stages[stages.indexOf(chosen) + by];
    if (next) setParams({ reason: next.kind });
  });
  if (total === 0) {
    const back = <LinkButton href={links.sessions()}>Import other logs</LinkButton>;
    return (
      <Empty icon={Pickaxe} title="No task was found" actions={back}>
        No agent did any work in these sessions.
      </Empty>
    );
  }

  const label = (Icon: typeof Layers, text: string): ReactNode => (
    <>
      <Icon />
      {text}
    </>
  );
  const isOver = !isRunning && untried === 0;
  const steps = (
    <div className="funnel scroll">
      {isOver && tasks.length === 0 && furthest && <NoTask furthest={furthest} />}
      <div className="funnel-step" data-step="start">
        <Step label={label(Layers, 'Work units')} total={total} left={total} />
      </div>
      {stages.map(({ kind, rejected: own, left }) => (
        <button
          key={kind}
          type="button"
          className="funnel-step"
          aria-pressed={kind === chosen?.kind}
          onClick={() => setParams({ reason: kind })}
        >
          <Step label={REJECTIONS[kind].label} total={total} left={left + untried} lost={own.length} />
        </button>
      ))}
      {untried > 0 && (
        <div className="funnel-step" data-step="waiting">
          <Step label={label(Hourglass, 'Not tried yet')} total={total} left={tasks.length} lost={untried} />
        </div>
      )}
      <div className="funnel-step" data-step="end">
        <Step label={label(BadgeCheck, 'Validated tasks')} total={total} left={tasks.length} />
      </div>
      {tasks.length > 0 && (
        <Button variant="primary" onClick={() => setParams({ tab: 'review' })}>
          {`Review ${count(tasks.length, 'task')}`}
          <ArrowRight />
        </Button>
      )}
    </div>
  );
  const cuts = chosen ? (
    <RejectedCuts key={chosen.kind} stage={chosen} {...{ suite, isRunning }} />
  ) : (
    <Empty icon={Filter} title="Nothing was rejected" />
  );
  return (
    <Panes
      name="funnel"
      panes={[
        { label: 'Funnel', share: 42, minWidth: 320, content: steps },
        { label: 'Rejected cuts', share: 58, minWidth: 360, content: cuts },
      ]}
    />
  );
}
