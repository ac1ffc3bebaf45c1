// One idea from its proposal to its outcome, with all that the administrator can do about it.
import { useQuery } from '@tanstack/react-query';
import { CirclePause } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { findCurrentReport } from '../../../src-main/features/ledger/shared/outcomes';
import {
  BUILT_IN_ACTORS,
  type LedgerDecision,
  type LedgerRecord,
} from '../../../src-main/features/ledger/shared/records';
import { useCommands } from '../../state/commands';
import { links, useParam } from '../../state/route';
import { Button, IconButton } from '../../ui/Button';
import { Badge, Callout, Loaded } from '../../ui/feedback';
import { DetailPane } from './DetailPane';
import { EvidenceList, SessionLink, TrialsTable } from './evidence';
import { ActorName, formatFigure, HoldBadge, RecordLink, RecordState, RelativeTime, WorkState } from './labels';
import { useProject } from './project';
import { renderHoldDialog } from './project-dialogs';
import { type IdeaThread, ledgerQueries } from './queries';
import { OutcomeDialog, ReviewDialog } from './research-dialogs';

type RecordOrigin = Pick<LedgerRecord<'hypothesis'>, 'id' | 'author' | 'created' | 'package' | 'version'>;
type Reviewable = LedgerRecord<'hypothesis'> | IdeaThread['results'][number];

const DECIDED: Record<LedgerDecision, string> = {
  approve: 'Approved',
  reject: 'Rejected',
  'request-changes': 'Changes requested',
};

function describeReview({ author, decision }: IdeaThread['reviews'][number], subject: Reviewable): string {
  if (author === BUILT_IN_ACTORS.ledger) return 'Passed';
  return decision === 'approve' && 'trials' in subject ? 'Accepted' : DECIDED[decision];
}

function Byline({ of }: { of: Omit<RecordOrigin, 'version' | 'package'> & Partial<RecordOrigin> }): ReactNode {
  return (
    <p className="faint">
      <ActorName id={of.author} />, <RelativeTime time={of.created} />
      {of.package && (
        <>
          , in <RecordLink id={of.package} />
        </>
      )}
    </p>
  );
}

interface StepProps {
  kind: string;
  of: RecordOrigin;
  badges: ReactNode;
  children: ReactNode;
}

function Step({ kind, of, badges, children }: StepProps): ReactNode {
  const current = useParam('open') === of.id;
  const { project } = useProject();
  const element = useRef<HTMLElement>(null);
  useEffect(() => void (current && element.current?.scrollIntoView({ block: 'nearest' })), [current]);
  return (
    <article ref={element} className="ledger-step card stack" aria-label={`${kind} ${of.id}`} aria-current={current}>
      <header className="row">
        <h3>{kind}</h3>
        <a
          className="mono faint"
          title="Its public changes"
          href={links.project(project.id, { tab: 'history', view: 'changes', record: of.id })}
        >
          {of.id}
        </a>
        <span className="faint grow" title="The objective’s version">
          v{of.version}
        </span>
        {badges}
      </header>
      {children}
    </article>
  );
}

function ReviewButtons({ subject }: { subject: Reviewable }): ReactNode {
  const { show } = useProject();
  const current = useParam('open') === subject.id;
  const choices = (
    [
      ['approve', 'trials' in subject ? 'Accept' : 'Approve', 'a'],
      ['request-changes', 'Request changes', 'c'],
      ['reject', 'Reject', 'x'],
    ] as const
  ).map(([decision, verb, keys]) => ({
    title: `${verb}…`,
    keys,
    disabled: !current,
    run: () => show(<ReviewDialog subject={subject.id} {...{ decision, verb }} />),
  }));
  useCommands(choices);
  return (
    <div className="row wrap">
      {choices.map(({ title, keys, run }, index) => (
        <Button key={keys} variant={index === 0 ? 'primary' : 'plain'} keys={current ? keys : undefined} onClick={run}>
          {title}
        </Button>
      ))}
    </div>
  );
}

interface ReviewableStepProps {
  kind: string;
  subject: Reviewable;
  thread: IdeaThread;
  children: ReactNode;
}

function ReviewableStep({ kind, subject, thread, children }: ReviewableStepProps): ReactNode {
  const { show } = useProject();
  const review = thread.reviews.find((candidate) => candidate.subject === subject.id);
  const badges = (
    <>
      <HoldBadge hold={subject.hold} />
      <WorkState is={subject.state} />
      <IconButton
        label={subject.hold === null ? `Hold ${subject.id}` : `Lift the hold on ${subject.id}`}
        icon={CirclePause}
        onClick={() => show(renderHoldDialog(subject))}
      />
    </>
  );
  return (
    <Step of={subject} {...{ kind, badges }}>
      {children}
      {subject.revises && (
        <p className="faint">
          It answers the review of <RecordLink id={subject.revises} />.
        </p>
      )}
      <Byline of={subject} />
      {subject.hold !== null && <Callout tone="warn">{`On hold: ${subject.hold}`}</Callout>}
      {review && (
        <blockquote aria-label="Review">
          <strong>{describeReview(review, subject)}.</strong> <span className="verbatim">{review.reason}</span>
          {review.author !== BUILT_IN_ACTORS.ledger && <Byline of={review} />}
        </blockquote>
      )}
      {(subject.state === 'proposed' || subject.state === 'submitted') && <ReviewButtons subject={subject} />}
    </Step>
  );
}

interface ChangeSetStepProps {
  changeSet: LedgerRecord<'change-set'>;
  reports: LedgerRecord<'outcome'>[];
}

function ChangeSetStep({ changeSet, reports }: ChangeSetStepProps): ReactNode {
  const { show } = useProject();
  const { id, reference, summary, results, outcome } = changeSet;
  return (
    <Step kind="Change set" of={changeSet} badges={<RecordState is={outcome ?? 'not-reported'} />}>
      <p className="mono verbatim">{reference}</p>
      {summary && <p className="verbatim">{summary}</p>}
      <p className="row wrap faint">
        Holds
        {results.map((result) => (
          <RecordLink key={result} id={result} />
        ))}
      </p>
      <Byline of={changeSet} />
      {reports.map((report) => (
        <blockquote key={report.id} aria-label={`Report ${report.id}`}>
          <div className="row">
            <RecordState is={report.outcome} />
            <span className="mono faint">{report.id}</span>
            {report.corrects && <span className="faint">corrects {report.corrects}</span>}
            {reports.some(({ corrects }) => corrects === report.id) && <Badge>corrected</Badge>}
            {reports.length > 1 && report === findCurrentReport(reports) && <Badge tone="accent">current</Badge>}
          </div>
          <p className="verbatim">{report.reason}</p>
          <Byline of={report} />
          <button
            type="button"
            className="link"
            onClick={() => show(<OutcomeDialog changeSet={id} corrects={report} />)}
          >
            Append correction…
          </button>
        </blockquote>
      ))}
      <div className="row">
        <Button onClick={() => show(<OutcomeDialog changeSet={id} />)}>Record external outcome…</Button>
      </div>
    </Step>
  );
}

export function ThreadPane({ id }: { id: string }): ReactNode {
  // What it links to can be removed without a ledger event.
  const query = useQuery({ ...ledgerQueries.thread({ id }), refetchOnMount: 'always' });
  return (
    <DetailPane label="Idea" title={query.data?.hypotheses.at(-1)?.title ?? id} param="open">
      <Loaded query={query}>
        {(thread) => (
          <>
            {thread.hypotheses.map((hypothesis) => (
              <ReviewableStep key={hypothesis.id} kind="Hypothesis" subject={hypothesis} thread={thread}>
                <strong className="verbatim">{hypothesis.title}</strong>
                {hypothesis.rationale && <p className="verbatim">{hypothesis.rationale}</p>}
              </ReviewableStep>
            ))}
            {thread.results.map((result) => (
              <ReviewableStep key={result.id} kind="Result" subject={result} thread={thread}>
                {result.value !== null && (
                  <p>
                    <strong className="ledger-figure">{formatFigure(result.value, result.unit)}</strong>
                    {result.trials.length > 1 && <span className="faint"> mean of {result.trials.length} trials</span>}
                  </p>
                )}
                <p className="verbatim">{result.summary}</p>
                {result.failure && <Callout tone="warn">{result.failure}</Callout>}
                <TrialsTable result={result} />
                <EvidenceList result={result} />
                <SessionLink session={result.session} />
                {result.state === 'accepted' && result.changeSet === null && (
                  <p className="faint">It is in no change set, and so not adopted.</p>
                )}
              </ReviewableStep>
            ))}
            {thread.changeSets.map((changeSet) => (
              <ChangeSetStep
                key={changeSet.id}
                changeSet={changeSet}
                reports={thread.outcomes.filter((report) => report.changeSet === changeSet.id)}
              />
            ))}
          </>
        )}
      </Loaded>
    </DetailPane>
  );
}
