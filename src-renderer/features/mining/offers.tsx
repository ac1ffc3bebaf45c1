// How other screens lead to mining, and back to it.
import { useQuery } from '@tanstack/react-query';
import { ArrowLeft, Pickaxe } from 'lucide-react';
import type { ReactNode } from 'react';
import { count } from '../../../src-main/lib/words';
import { useCommands } from '../../state/commands';
import { links, navigate, useParam } from '../../state/route';
import { LinkButton } from '../../ui/Button';
import { Callout } from '../../ui/feedback';
import { miningQueries, type SuiteReport, useHasSessions, useMiningJob } from './queries';

const countAwaiting = ({ tasks }: SuiteReport): number => tasks.filter(({ status }) => status !== 'approved').length;

export function MakeSuiteButton(): ReactNode {
  return (
    useHasSessions() && (
      <LinkButton variant="primary" icon={Pickaxe} href={links.makeSuite()}>
        Make a suite
      </LinkButton>
    )
  );
}

/** Leads back to the last run, for as long as it goes on or its tasks await review. */
export function MiningOffer(): ReactNode {
  const report = useQuery(miningQueries.report({})).data;
  const isRunning = useMiningJob() !== undefined;
  const awaiting = report ? countAwaiting(report) : 0;
  if (!report || (!isRunning && awaiting === 0)) return null;
  const open = <LinkButton href={links.mined(report.suite)}>{isRunning ? 'Show the run' : 'Review'}</LinkButton>;
  return (
    <Callout tone="accent" action={open}>
      {isRunning
        ? 'A suite is being made.'
        : `${count(awaiting, 'task')} of the last mined suite ${awaiting === 1 ? 'awaits' : 'await'} your review.`}
    </Callout>
  );
}

/** Shows nothing for a suite that was not mined. */
export function MinedSuiteLink({ suite }: { suite: string }): ReactNode {
  const report = useQuery(miningQueries.report({ suite })).data;
  if (!report) return null;
  const awaiting = countAwaiting(report);
  return (
    <LinkButton icon={Pickaxe} href={links.mined(suite)}>
      {awaiting > 0 ? `Review ${count(awaiting, 'task')}` : 'How it was mined'}
    </LinkButton>
  );
}

/** Stands on a task's screen if the review led there. */
export function BackToReview({ task }: { task: string }): ReactNode {
  const suite = useParam('review');
  const back = {
    title: 'Back to the review',
    icon: ArrowLeft,
    keys: 'b',
    disabled: suite === undefined,
    run: () => navigate(links.mined(suite ?? '', { tab: 'review', task })),
  };
  useCommands([back]);
  if (suite === undefined) return null;
  return (
    <div className="banners">
      <Callout tone="accent" button={back}>
        Your edits are saved as you type. Approving an edited task checks it and grades its controls again.
      </Callout>
    </div>
  );
}
