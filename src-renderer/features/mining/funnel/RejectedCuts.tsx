import { useQuery } from '@tanstack/react-query';
import { Bot, LifeBuoy, RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  describeFinding,
  type FunnelStage,
  type RejectedUnit,
} from '../../../../src-main/features/mining/shared/mining';
import { NEEDS_AUTHOR, type RejectionKind, REJECTIONS } from '../../../../src-main/features/mining/shared/rejections';
import { count } from '../../../../src-main/lib/words';
import { links, navigate, setParams } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { withCode } from '../../../ui/feedback';
import { VirtualList } from '../../../ui/VirtualList';
import { describeProject } from '../../sessions/project-heading';
import { sessionQueries } from '../../sessions/queries';

/** The log or a person decided these, so another try would end the same way. */
const SETTLED: RejectionKind[] = ['no-change', 'context', 'duplicate', 'no-tests', 'reviewed'];

const getKey = ({ session, request }: RejectedUnit): string => `${session} ${request}`;

interface RejectedCutsProps {
  stage: FunnelStage;
  suite: string | null;
  isRunning: boolean;
}

export function RejectedCuts({ stage: { kind, rejected }, suite, isRunning }: RejectedCutsProps): ReactNode {
  const { label, remedy } = REJECTIONS[kind];
  const sessions = new Map(useQuery(sessionQueries.list()).data?.map((session) => [session.id, session]));

  // Without a suite, this stands in the form itself.
  const chooseAgent = (): void =>
    suite ? navigate(links.makeSuite({ suite, dialog: 'agents' })) : setParams({ dialog: 'agents' });

  function renderCut(unit: RejectedUnit): ReactNode {
    const { session, request, title, task } = unit;
    const found = describeFinding(unit);
    const origin = sessions.get(session);
    const href = task && suite ? links.mined(suite, { tab: 'review', task }) : links.session(session, { at: request });
    return (
      <div className="rejected-cut">
        <a className="truncate" href={href} title={title}>
          {title}
        </a>
        <p className="faint truncate">
          {origin && `${describeProject(origin.projectRoot)} · `}Request {request} of {origin?.title ?? session}
        </p>
        {found && <p className="verbatim">{withCode(found)}</p>}
      </div>
    );
  }

  return (
    <>
      <header className="rejected-header">
        <div className="row">
          <h2 className="truncate">{label}</h2>
          <span className="grow faint truncate">{count(rejected.length, 'cut')}</span>
          {NEEDS_AUTHOR.includes(kind) && (
            <Button icon={Bot} disabled={isRunning} onClick={chooseAgent}>
              Choose an agent
            </Button>
          )}
          {suite && !SETTLED.includes(kind) && (
            <Button
              icon={RotateCw}
              disabled={isRunning}
              onClick={() => navigate(links.makeSuite({ suite, retry: kind }))}
            >
              Try again
            </Button>
          )}
        </div>
        <p className="row">
          <LifeBuoy />
          <span>
            <strong>What would rescue a cut:</strong> {remedy}
          </span>
        </p>
      </header>
      <VirtualList rows={rejected} rowHeight={60} getKey={getKey}>
        {renderCut}
      </VirtualList>
    </>
  );
}
