import { useMutation, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { Check, Pencil, Sparkles, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AdviceProposal, Proposal } from '../../../../src-main/features/authoring/shared/drafts';
import { count } from '../../../../src-main/lib/words';
import { describeUsage } from '../../../../src-main/platform/llm/shared/settings';
import { api, type RouteOutput } from '../../../rpc/client';
import { routeQueries } from '../../../rpc/queries';
import { useCommands } from '../../../state/commands';
import { setParams } from '../../../state/route';
import { Button } from '../../../ui/Button';
import { Warnings } from '../../../ui/dialogs';
import { Callout, Empty, ErrorNote, Loaded } from '../../../ui/feedback';
import { Audience } from '../../../ui/layout';
import { Citations } from '../../sessions/Citations';
import { changeDraft } from '../../tasks/useTask';
import { formatRawValue } from '../rubric/raw-fields';
import { AdviceCard } from './AdviceCard';
import { DraftDialog } from './DraftDialog';
import { ProposalDialog } from './ProposalDialog';

export const proposalQueries = routeQueries('tasks', 'proposals', ['list', 'advice']);

interface NavigationProps {
  onJump?: (request: number) => void;
  onOpenFile: (path: string) => void;
}

const describeCheck = ({ kind, ...fields }: Proposal['item']['check']): string =>
  [kind, ...Object.entries(fields).map(([name, value]) => `${name}: ${formatRawValue(value)}`)].join('  ');

function ProposalCard(props: NavigationProps & { proposal: Proposal; children: ReactNode }): ReactNode {
  const { proposal, onJump, onOpenFile, children } = props;
  const { text, source, dimension, basis, when, check } = proposal.item;
  const file = basis && 'file' in basis ? basis.file : undefined;
  const request = basis && 'request' in basis ? basis.request : undefined;
  return (
    <li className="proposal card stack">
      <p className="verbatim">
        <strong>{text}</strong>
      </p>
      <dl className="facts">
        {when && <dt>When</dt>}
        {when && <dd className="mono verbatim">{describeCheck(when)}</dd>}
        <dt>Check</dt>
        <dd className="mono verbatim">{describeCheck(check)}</dd>
        {basis && <dt>Basis</dt>}
        {basis && (
          <dd>
            {basis.quote && `“${basis.quote}” `}
            {request !== undefined && <Citations requests={[request]} onJump={onJump} />}
            {file !== undefined && (
              <button type="button" className="link mono" onClick={() => onOpenFile(file)}>
                {file}
              </button>
            )}
          </dd>
        )}
      </dl>
      <Warnings warnings={proposal.flags} />
      <div className="row">
        <span className="faint grow truncate">
          {source} · {dimension} · {proposal.model ? `by ${proposal.model}` : 'no model'}
        </span>
        {children}
      </div>
    </li>
  );
}

export function ProposalsPanel({
  id,
  query,
  ...navigation
}: NavigationProps & { id: string; query: UseQueryResult<Proposal[]> }): ReactNode {
  const [opened, setOpened] = useState<'draft' | Proposal>();
  const [drafted, setDrafted] = useState<RouteOutput<typeof api.proposals.draft>>();
  const onClose = (): void => setOpened(undefined);
  const advice = useQuery(proposalQueries.advice({ id }));
  const decide = useMutation({
    mutationFn: (work: () => Promise<unknown>) =>
      changeDraft(id, work).then(() => Promise.all([query.refetch(), advice.refetch()])),
  });
  function accept(...chosen: Proposal[]): void {
    decide.mutate(() => api.proposals.accept({ id, proposals: chosen.map((proposal) => ({ id: proposal.id })) }));
    setParams({ tab: 'rubric' });
  }
  useCommands([{ title: 'Propose items…', run: () => setOpened('draft') }]);
  const all = [...(advice.data ?? []), ...(query.data ?? [])];
  const open = all.filter(({ state }) => state === 'open');
  const rejected = all.filter(({ state }) => state === 'rejected');
  const sound = open.filter((proposal) => 'item' in proposal).filter(({ flags }) => flags.length === 0);
  const disabled = decide.isPending;

  const renderReject = (proposal: Proposal | AdviceProposal, verb = 'Reject'): ReactNode =>
    proposal.state === 'open' && (
      <Button
        variant="quiet"
        icon={X}
        disabled={disabled}
        onClick={() => decide.mutate(() => api.proposals.reject({ id, proposals: [proposal.id] }))}
      >
        {verb}
      </Button>
    );
  const renderAdvice = (proposal: AdviceProposal): ReactNode => (
    <AdviceCard key={proposal.id} proposal={proposal}>
      {proposal.advice.kind === 'concern' ? (
        renderReject(proposal, 'Dismiss')
      ) : (
        <>
          {renderReject(proposal)}
          <Button
            icon={Check}
            disabled={disabled}
            onClick={() => decide.mutate(() => api.proposals.accept({ id, proposals: [{ id: proposal.id }] }))}
          >
            Accept
          </Button>
        </>
      )}
    </AdviceCard>
  );
  const renderItem = (proposal: Proposal): ReactNode => (
    <ProposalCard key={proposal.id} proposal={proposal} {...navigation}>
      {renderReject(proposal)}
      <Button variant="quiet" icon={Pencil} disabled={disabled} onClick={() => setOpened(proposal)}>
        Edit…
      </Button>
      <Button icon={Check} disabled={disabled} onClick={() => accept(proposal)}>
        Accept
      </Button>
    </ProposalCard>
  );
  const renderCard = (proposal: Proposal | AdviceProposal): ReactNode =>
    'item' in proposal ? renderItem(proposal) : renderAdvice(proposal);
  const propose = (
    <Button variant={query.data?.length ? 'plain' : 'primary'} icon={Sparkles} onClick={() => setOpened('draft')}>
      Propose items…
    </Button>
  );
  const next = (
    <Button variant="primary" keys="c" onClick={() => setParams({ side: 'check' })}>
      Check the task
    </Button>
  );

  return (
    <Audience is="hidden">
      {open.length > 0 && (
        <div className="bar">
          {propose}
          <span className="grow" />
          <Button disabled={disabled || sound.length === 0} title="Takes items only" onClick={() => accept(...sound)}>
            Accept all without a flag
          </Button>
        </div>
      )}
      <div className="banners">
        <ErrorNote error={decide.error ?? advice.error} />
        {drafted && (
          <Callout>
            {`${count(drafted.added, 'new proposal')}. ${drafted.usage ? `It took ${describeUsage(drafted.usage)}.` : 'No model was asked.'}`}
          </Callout>
        )}
        <Warnings warnings={drafted?.warnings ?? []} />
      </div>
      <Loaded query={query}>
        {() => (
          <div className="scroll padded stack">
            {open.length > 0 ? (
              <ul className="stack" aria-label="Open proposals">
                {open.map(renderCard)}
              </ul>
            ) : (
              <Empty
                icon={Sparkles}
                title={all.length > 0 ? 'Every proposal is decided' : 'No proposals yet'}
                actions={
                  <>
                    {all.length > 0 && next}
                    {propose}
                  </>
                }
              >
                Cutpoint drafts items, with or without a model, and checks their quotes. You accept, edit or reject
                each.
              </Empty>
            )}
            {rejected.length > 0 && (
              <details className="left-out">
                <summary>{rejected.length} rejected, and not proposed again</summary>
                <ul className="stack">{rejected.map(renderCard)}</ul>
              </details>
            )}
          </div>
        )}
      </Loaded>
      {opened === 'draft' ? (
        <DraftDialog
          subject={{ id, of: 'items' }}
          work={api.proposals.draft}
          onDrafted={(outcome) => {
            setDrafted(outcome);
            onClose();
          }}
          onClose={onClose}
        />
      ) : (
        opened && <ProposalDialog task={id} proposal={opened} onClose={onClose} />
      )}
    </Audience>
  );
}
