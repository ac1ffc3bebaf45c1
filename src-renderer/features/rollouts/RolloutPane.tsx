import { useMutation, useQuery } from '@tanstack/react-query';
import { Ban, ClipboardCheck, MessagesSquare, Microscope, Play, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RunFacts } from '../../../src-main/features/agents/shared/setup';
import { describeShare } from '../../../src-main/features/grading/shared/verdict';
import { describeRollout } from '../../../src-main/features/rollouts/shared/suite';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { links } from '../../state/route';
import { Button, LinkButton } from '../../ui/Button';
import { Warnings } from '../../ui/dialogs';
import { Callout, ErrorNote, Loaded } from '../../ui/feedback';
import { type RolloutDetail, rolloutQueries, type SuiteDetail } from './queries';
import { type RestartAction, RestartDialog } from './RestartDialog';
import { LiveOutput, RolloutOutput } from './RolloutOutput';
import { describeSeconds, isUnderWay, RolloutStateBadge } from './states';

function describeFacts({ seconds, exitCode, tokens, cost }: RunFacts): (string | false)[] {
  return [
    seconds !== undefined && describeSeconds(seconds),
    exitCode !== undefined && `exit code ${exitCode}`,
    tokens !== undefined && `${count(tokens.input, 'token')} in and ${tokens.output.toLocaleString('en')} out`,
    cost !== undefined && `$${cost.toFixed(3)}`,
  ];
}

interface RolloutProps {
  suite: SuiteDetail;
  onAudit: (rollout: string) => void;
}

function Rollout({ rollout, suite, onAudit }: RolloutProps & { rollout: RolloutDetail }): ReactNode {
  const { id, state, score, result, session, output, error } = rollout;
  const [restart, setRestart] = useState<RestartAction>();
  const cancel = useMutation({ mutationFn: () => api.rollouts.cancel({ target: id }) });
  const live = suite.running && isUnderWay(state);
  const facts = [score && describeShare(score), ...describeFacts(rollout)].filter(Boolean);
  return (
    <>
      <div className="rollout-head stack">
        <div>
          <div className="row">
            <h2 className="truncate">{describeRollout(rollout)}</h2>
            <RolloutStateBadge {...{ state, score }} />
          </div>
          <p className="faint truncate">{suite.tasks.find(({ task }) => task === rollout.task)?.title}</p>
          <p className="faint">{facts.join(' · ')}</p>
        </div>
        <div className="row wrap">
          {state === 'done' && result !== undefined && (
            <LinkButton icon={ClipboardCheck} href={links.result(result, { rollout: id })}>
              Verdicts and diff
            </LinkButton>
          )}
          {session !== undefined && (
            <LinkButton icon={MessagesSquare} href={links.session(session)}>
              Transcript
            </LinkButton>
          )}
          {(state === 'done' || session !== undefined) && (
            <Button icon={Microscope} onClick={() => onAudit(id)}>
              Audit…
            </Button>
          )}
          {live && (
            <Button icon={Ban} busy={cancel.isPending} onClick={() => cancel.mutate()}>
              Cancel this rollout
            </Button>
          )}
          {!live && (state === 'cancelled' || isUnderWay(state)) && (
            <Button icon={Play} onClick={() => setRestart('resume')}>
              Resume this rollout…
            </Button>
          )}
          {state === 'error' && (
            <Button icon={RotateCw} onClick={() => setRestart('retry')}>
              Retry this rollout…
            </Button>
          )}
        </div>
      </div>
      <div className="rollout-notes banners">
        <ErrorNote error={cancel.error} />
        {state === 'error' && <Callout tone="bad">{error}</Callout>}
        {rollout.sandboxed === false && (
          <Callout tone="warn">It ran without a sandbox, and so could have seen the answers.</Callout>
        )}
        <Warnings warnings={rollout.warnings} />
      </div>
      {live ? <LiveOutput id={id} known={output} /> : <RolloutOutput text={output} empty="It has printed nothing." />}
      {restart && (
        <RestartDialog action={restart} target={id} what="this rollout" onClose={() => setRestart(undefined)} />
      )}
    </>
  );
}

export function RolloutPane({ id, ...props }: RolloutProps & { id: string }): ReactNode {
  return (
    <Loaded query={useQuery(rolloutQueries.get({ id }))}>
      {(rollout) => <Rollout rollout={rollout} {...props} />}
    </Loaded>
  );
}
